// Keeps the part of a page with data-refresh up to date, by fetching the page again.
const live = document.querySelector("[data-refresh]");

function isBeingUsed() {
  const selection = getSelection();
  const isSelecting = !selection.isCollapsed && live.contains(selection.anchorNode);
  return isSelecting || live.querySelector(":focus-visible, :active, details[open]") !== null;
}

async function refresh() {
  if (!document.hidden && !isBeingUsed()) {
    const part = { source: live, target: live, select: `#${live.id} > *`, swap: "innerHTML" };
    await htmx.ajax("GET", location.pathname + location.search, part).catch(() => {});
  }
  setTimeout(refresh, 1000 * Number.parseFloat(live.dataset.refresh));
}

if (live) setTimeout(refresh, 1000 * Number.parseFloat(live.dataset.refresh));
