// Replaces one drawing of a board with the next, so that pieces slide, appear and fade away.
import { svg } from "./elements.js";
import { centreIn, isMeasurable, matrixTo, placesOf } from "./places.js";

export const SLIDE_MS = 240;
// Anything quicker is only a flicker.
const SHORTEST_MS = 50;

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function reversed(motions) {
  return motions.map(({ from, to, via = [] }) => ({ from: to, to: from, via: via.toReversed() }));
}

const piecesOf = (drawing) => [...drawing.querySelectorAll("[data-at]")];

// Takes the piece at a place out of a list, and returns it.
function take(pieces, place) {
  const index = pieces.findLastIndex((piece) => piece.dataset.at === place);
  return index < 0 ? null : pieces.splice(index, 1)[0];
}

// `motions` lead from the drawing that is in `holder` to the new one.
export function replaceDrawing(holder, drawing, motions, duration) {
  const old = holder.firstElementChild;
  if (duration < SHORTEST_MS || prefersStillness() || !isMeasurable(old)) return holder.replaceChildren(drawing);
  for (const running of old.getAnimations({ subtree: true })) running.cancel();
  const leaving = piecesOf(old);
  const matrices = new Map(leaving.map((piece) => [piece, matrixTo(old, piece.parentNode)]));
  holder.replaceChildren(drawing);
  if (!isMeasurable(drawing)) return;

  const [arriving, places] = [piecesOf(drawing), placesOf(drawing)];
  const timing = { duration, easing: "ease-in-out" };
  for (const { from, to, via = [] } of motions) {
    const path = [from, ...via, to].map((place) => places.get(place));
    const piece = path.every(Boolean) && take(arriving, to);
    if (!piece) continue;
    take(leaving, from);
    const points = path.map((square) => centreIn(piece.parentNode, square));
    const end = points.at(-1);
    piece.animate(points.map(({ x, y }) => ({ translate: `${x - end.x}px ${y - end.y}px` })), timing);
  }
  for (const piece of arriving) {
    if (!take(leaving, piece.dataset.at)) piece.animate({ opacity: [0, 1] }, timing);
  }
  for (const piece of leaving) fadeOut(piece, matrices.get(piece), drawing, timing);
}

function fadeOut(piece, matrix, drawing, timing) {
  // It goes under the other pieces, so that one which takes its square covers it.
  const first = drawing.querySelector("[data-at]");
  const parent = first?.parentNode ?? drawing;
  const transform = matrixTo(parent, drawing).multiply(matrix).toString();
  piece.removeAttribute("data-at");
  const copy = parent.insertBefore(svg("g", { transform, "pointer-events": "none" }, piece), first);
  copy.animate({ opacity: [1, 0] }, timing).onfinish = () => copy.remove();
}
