// Draws a PebblesObservation.

export const scoreLabel = "Pebbles taken";

export const legend = ["Each circle is a pebble that is still in the heap."];

export function score(observation) {
  return observation.taken;
}

export function draw({ observation }, svg) {
  const pebbles = Array.from({ length: observation.heap }, (_, n) =>
    svg("circle", { cx: 15 + (n % 10) * 30, cy: 15 + Math.floor(n / 10) * 30, r: 12, fill: "var(--ink)" }),
  );
  return svg("svg", { viewBox: "0 0 300 90", role: "img", "aria-label": `${observation.heap} pebbles` }, pebbles);
}
