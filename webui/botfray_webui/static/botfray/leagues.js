// data-when="field=one two" shows an element only while that field has one of those values.
function showWhatApplies(form) {
  for (const element of form.querySelectorAll("[data-when]")) {
    const [name, values] = element.dataset.when.split("=");
    const field = form.elements[name];
    element.hidden = !field || !!field.closest("[hidden]") || !values.split(" ").includes(field.value);
  }
}

const form = document.querySelector(".league-form");
if (form) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = form.elements.timezone;
  if ("guessZone" in form.dataset && [...zones.options].some(({ value }) => value === zone)) {
    zones.value = zone;
  }
  // This runs twice, since a stage's fields depend on whether the next stage is shown.
  const update = () => [1, 2].forEach(() => showWhatApplies(form));
  form.addEventListener("change", update);
  update();
}

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
