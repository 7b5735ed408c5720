// Keeps the part of a page with data-refresh up to date, and the notices, by fetching the page again.
// Only what differs is changed, so an open log, a scrolled table, a selection and the focus all stay.
const live = document.querySelector("[data-refresh]");

// Nodes with the same key stand for the same thing. A link or a form thus never gets a new target.
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("li, tr") ? node.querySelector("a") : node;
  const target = link?.getAttribute("href") ?? node.getAttribute("action");
  // A form's `id` property could be one of its fields.
  return node.getAttribute("id") ?? [node.nodeName, node.getAttribute("class"), target].join();
}

// A form that is being filled in must send what its user saw, and keep what they typed.
function isFormInUse(node) {
  return node instanceof HTMLFormElement && node.matches(":focus-within, details[open] form");
}

function updateAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function updateChildren(old, fresh) {
  const unmatched = new Map();
  for (const child of old.childNodes) {
    const key = keyOf(child);
    if (!unmatched.has(key)) unmatched.set(key, []);
    unmatched.get(key).push(child);
  }
  const children = [...fresh.childNodes].map((child) => {
    const match = unmatched.get(keyOf(child))?.shift();
    if (match) update(match, child);
    return match ?? child;
  });
  for (const child of [...unmatched.values()].flat()) child.remove();
  // An element that is moved loses its focus and its scrolling, so the text moves around them.
  const elements = children.filter((child) => child instanceof Element);
  let next = old.firstElementChild;
  for (const element of elements) {
    if (element === next) next = next.nextElementSibling;
    else old.insertBefore(element, next);
  }
  let following = null;
  for (const child of children.reverse()) {
    const isInPlace = child.parentNode === old && child.nextSibling === following;
    if (!(child instanceof Element || isInPlace)) old.insertBefore(child, following);
    following = child;
  }
}

function update(old, fresh) {
  if (old.isEqualNode(fresh) || isFormInUse(old)) return;
  if (old instanceof Element) {
    updateAttributes(old, fresh);
    updateChildren(old, fresh);
  } else {
    old.data = fresh.data;
  }
}

async function refresh() {
  const response = await fetch(location.pathname + location.search, { headers: { "Botfray-Refresh": "1" } });
  // A busy site answers with no content.
  if (response.status !== 200) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById(live.id);
  // What was being waited for has come, and the whole page is now a different one.
  if (!fresh?.dataset.refresh) return location.reload();
  // Nothing moves in the middle of a click.
  if (document.querySelector("main :active")) return;
  const focused = document.activeElement;
  const notices = document.getElementById("notices");
  if (notices) update(notices, page.getElementById("notices"));
  update(live, fresh);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

while (live) {
  await new Promise((wake) => setTimeout(wake, 1000 * Number.parseFloat(live.dataset.refresh)));
  // While the site is out of reach, the page stays as it is, and tries again.
  if (!document.hidden) await refresh().catch(() => {});
}
