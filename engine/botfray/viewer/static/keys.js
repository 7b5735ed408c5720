// Gives the viewer its keys wherever the focus is, apart from the widgets that need them.

const TYPED_IN = "input:not([type=range], [type=checkbox]), textarea, [contenteditable], select";
const PRESSED = "button, summary, input[type=checkbox]";

// `actions` maps a key to what it does. They stop working once `anchor` has left the page.
export function listenForKeys(actions, { root, anchor, panel }) {
  // A click leaves the focus on a widget by the way. Only one that was reached by Tab keeps its own keys.
  let cameByTab = false;
  document.addEventListener("pointerdown", () => (cameByTab = false), { capture: true });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab") cameByTab = true;
    if (!actions[key] || event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented) return;
    if (!anchor.isConnected || panel?.contains(target)) return;
    const needsKey = target.closest(TYPED_IN) || (key === " " && target.closest(PRESSED));
    if (needsKey && (cameByTab || !(root.contains(target) || target.closest("summary")))) return;
    event.preventDefault();
    if (!(key === " " && event.repeat)) actions[key]();
  });
}
