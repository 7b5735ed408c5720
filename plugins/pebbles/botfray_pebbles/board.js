// Draws a PebblesObservation.

export const scoreLabel = "Pebbles taken";

export const legend = ["Each circle is a pebble that is still in the heap."];

export function score(observation) {
  return observation.taken;
}

export function ending(view, { ranks, reason }) {
  if (ranks[0] === ranks[1]) return "It is a draw: both seats left the match.";
  const winner = ranks.indexOf(1);
  return `Seat ${winner} wins: ${reason === "last pebble" ? "it took the last pebble" : `Seat ${1 - winner} left the match`}.`;
}

// Each pebble is a place, named by its number from 1.
export function draw({ observation }, svg) {
  const pebbles = Array.from({ length: observation.heap }, (_, n) =>
    svg("circle", { "data-place": n + 1, cx: 15 + (n % 10) * 30, cy: 15 + Math.floor(n / 10) * 30, r: 12, fill: "var(--ink)" }),
  );
  return svg("svg", { viewBox: "0 0 300 90", role: "img", "aria-label": `${observation.heap} pebbles` }, pebbles);
}
