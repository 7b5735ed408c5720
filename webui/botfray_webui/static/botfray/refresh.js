// Keeps the part of a page with data-refresh up to date, by fetching the page again.
const live = document.querySelector("[data-refresh]");
let shown = live?.innerHTML;

function isBeingUsed() {
  const selection = getSelection();
  const isSelecting = !selection.isCollapsed && live.contains(selection.anchorNode);
  return isSelecting || live.querySelector(":focus-visible, :active, details[open]") !== null;
}

// The parts that scroll, such as a wide table or a bracket, are the ones that take the focus.
const scrollers = () => [...live.querySelectorAll("[tabindex]")];

async function refresh() {
  const response = await fetch(location.pathname + location.search, { headers: { "Botfray-Refresh": "1" } });
  // A busy site answers with no content.
  if (response.status !== 200) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(live.id);
  // What was being waited for has come, and the whole page is now a different one.
  if (!fresh?.dataset.refresh) return location.reload();
  if (fresh.innerHTML === shown || isBeingUsed()) return;
  const positions = scrollers().map((part) => [part.scrollLeft, part.scrollTop]);
  shown = fresh.innerHTML;
  live.replaceChildren(...fresh.childNodes);
  scrollers().forEach((part, at) => part.scrollTo(...(positions[at] ?? [0, 0])));
}

while (live) {
  await new Promise((wake) => setTimeout(wake, 1000 * Number.parseFloat(live.dataset.refresh)));
  // While the site is out of reach, the page stays as it is, and tries again.
  if (!document.hidden) await refresh().catch(() => {});
}
