// Draws a bot's marks on the squares of a board.
import { svg } from "./elements.js";
import { boxIn, isMeasurable, matrixTo, placesOf } from "./places.js";

const COLOURS = new Map([
  ["red", "light-dark(#d21f1f, #ff6b6b)"],
  ["orange", "light-dark(#e06c00, #ffa040)"],
  ["yellow", "light-dark(#c9a400, #ffe14d)"],
  ["green", "light-dark(#168a36, #55d977)"],
  ["blue", "light-dark(#1668dc, #62a8ff)"],
  ["purple", "light-dark(#8a35d6, #c58cff)"],
  ["grey", "light-dark(#6b7280, #a8b0bb)"],
]);
// The height of a label's letters on the screen, at the least and at the most.
const [SMALLEST_PX, LARGEST_PX] = [9, 12];
const LETTER_WIDTH = 0.6;

export function colourOf({ colour }) {
  return /^#[0-9a-f]{6}$/i.test(colour) ? colour : (COLOURS.get(colour) ?? COLOURS.get("grey"));
}

// Returns the marks that the board could not show in full: those off it, and those whose labels were cut.
export function drawMarks(drawing, marks) {
  if (marks.length === 0 || !isMeasurable(drawing)) return marks;
  const places = placesOf(drawing);
  const unshown = marks.filter(({ place }) => !places.has(place));
  const [outlines, labels] = [[], []];
  const pixel = 1 / drawing.getScreenCTM().a;
  for (const [place, square] of places) {
    const here = marks.filter((mark) => mark.place === place);
    if (here.length === 0) continue;
    const box = boxIn(drawing, square);
    const colour = colourOf(here.at(-1));
    // A rim of ink shows even a white mark on a light board, or a black one on a dark board.
    outlines.push(
      outline(drawing, square, box, "fill: none; stroke: var(--ink); stroke-opacity: 0.45; stroke-width: 4px"),
      outline(drawing, square, box, `fill: ${colour}; fill-opacity: 0.25; stroke: ${colour}; stroke-width: 2.5px`),
    );
    const size = Math.max(SMALLEST_PX * pixel, Math.min(LARGEST_PX * pixel, box.height / 3));
    // Labels start on the square's top edge, so that they hide little of a piece.
    const top = Math.max(drawing.viewBox.baseVal.y, box.y - size / 3);
    const room = Math.max(4, Math.floor(box.width / (size * LETTER_WIDTH)));
    const rows = Math.max(1, Math.floor(box.height / (size * 1.3)));
    here.filter(({ label }) => label).forEach((mark, row) => {
      const letters = [...mark.label];
      if (row >= rows || letters.length > room) unshown.push(mark);
      const text = letters.length > room ? [...letters.slice(0, room - 1), "…"] : letters;
      if (row < rows) labels.push(tag(text, colourOf(mark), box.x + box.width / 2, top + row * size * 1.3, size));
    });
  }
  drawing.append(svg("g", { class: "viewer-marks", "pointer-events": "none" }, outlines, labels));
  return unshown;
}

function outline(drawing, square, box, paint) {
  const style = `${paint}; vector-effect: non-scaling-stroke`;
  if (!(square instanceof SVGGeometryElement)) return svg("rect", { ...box, style });
  const shape = square.cloneNode();
  for (const name of ["data-place", "id", "class"]) shape.removeAttribute(name);
  shape.setAttribute("transform", matrixTo(drawing, square).toString());
  shape.setAttribute("style", style);
  return shape;
}

// The letters are the theme's ink on the theme's surface, so that no colour of a bot's can hide them.
function tag(letters, colour, x, y, size) {
  const [width, height] = [size * (LETTER_WIDTH * letters.length + 0.5), size * 1.3];
  const style = `fill: var(--surface); stroke: ${colour}; stroke-width: ${size / 9}px`;
  const font = { "font-size": size, "font-weight": 600, "text-anchor": "middle", "dominant-baseline": "central" };
  return [
    svg("rect", { x: x - width / 2, y, width, height, rx: size / 4, style }),
    svg("text", { x, y: y + height / 2, fill: "var(--ink)", ...font }, letters.join("")),
  ];
}
