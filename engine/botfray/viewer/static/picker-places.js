// Finds the places of a drawn board under a pointer, and marks those that the picker offers.
import { svg } from "./elements.js";
import { boxIn, matrixTo, placesOf } from "./places.js";

// In screen pixels.
const FINGER_REACH = 26;
const SMALLEST_FOR_A_FINGER = 26;
const ZOOMED_SIZE = 36;

export class Places {
  constructor(picture) {
    this.shapes = placesOf(picture);
    this.occupied = new Set([...picture.querySelectorAll("[data-at]")].map((piece) => piece.dataset.at));
    this.root = picture.querySelector("svg");
    this.viewBox = this.root.getAttribute("viewBox");
    this.layer = svg("g", { class: "picker-marks" });
  }

  // Returns which of the `wanted` places a pointer is on, if any. A finger may be a little off.
  at({ clientX, clientY }, wanted, isTouch) {
    let [under, nearest] = [{ gap: Infinity }, { gap: isTouch ? FINGER_REACH : 0 }];
    for (const [place, shape] of this.shapes) {
      const { x, y, width, height } = shape.getBoundingClientRect();
      const [across, down] = [Math.abs(clientX - x - width / 2), Math.abs(clientY - y - height / 2)];
      const gap = Math.hypot(across, down);
      if (across <= width / 2 && down <= height / 2 && gap < under.gap) under = { place, gap };
      if (gap < nearest.gap && wanted.includes(place)) nearest = { place, gap };
    }
    return wanted.includes(under.place) ? under.place : nearest.place;
  }

  clear() {
    this.layer.remove();
    this.root.setAttribute("viewBox", this.viewBox);
    this.root.classList.remove("picker-pointing");
  }

  // `degrees` is the facing at the last picked place, or null.
  draw({ offered, picked, route, degrees, mayZoom }) {
    const known = (places) => places.filter((place) => this.shapes.has(place)).map((place) => this.measure(place));
    const [offers, picks, line] = [known(offered), known(picked), known(route)];
    this.layer.replaceChildren(
      ...offers.flatMap((spot) => this.offer(spot)),
      ...picks.map((spot) => this.outline(spot, { class: "picker-picked", "data-picked": spot.place })),
      ...(line.length > 1 ? [svg("polyline", { class: "picker-route", points: line.map(({ x, y }) => `${x},${y}`).join(" ") })] : []),
      ...(degrees == null ? [] : picks.slice(-1).map((spot) => this.arrow(spot, degrees))),
    );
    this.root.append(this.layer);
    if (mayZoom && matchMedia("(pointer: coarse)").matches) this.zoomTo([...offers, ...picks]);
  }

  hover(place) {
    this.root.classList.toggle("picker-pointing", place != null);
    for (const mark of this.layer.querySelectorAll("[data-offered]")) mark.classList.toggle("picker-hovered", mark.dataset.offered === place);
  }

  // Returns where a place is in the picture's own units, whatever groups it is nested in.
  measure(place) {
    const shape = this.shapes.get(place);
    const box = boxIn(this.root, shape);
    return { place, shape, box, x: box.x + box.width / 2, y: box.y + box.height / 2, size: Math.min(box.width, box.height) };
  }

  outline({ shape, box }, attributes) {
    if (!(shape instanceof SVGGeometryElement)) return svg("rect", { ...box, ...attributes });
    const geometry = ["x", "y", "width", "height", "rx", "cx", "cy", "r", "points", "d"].map((name) => [name, shape.getAttribute(name)]);
    return svg(shape.localName, { ...Object.fromEntries(geometry), transform: matrixTo(this.root, shape).toString(), ...attributes });
  }

  // A piece gets a frame, and an empty place a dot.
  offer(spot) {
    const isEmpty = !this.occupied.has(spot.place);
    const frame = this.outline(spot, { class: isEmpty ? "picker-empty" : "picker-piece", "data-offered": spot.place });
    if (!isEmpty) return [this.outline(spot, { class: "picker-halo" }), frame];
    return [frame, svg("circle", { class: "picker-dot", cx: spot.x, cy: spot.y, r: spot.size * 0.14 })];
  }

  arrow({ x, y, size }, degrees) {
    return svg("path", { class: "picker-facing", d: "M.42 0L-.28-.32L-.1 0L-.28.32Z", transform: `translate(${x} ${y}) rotate(${degrees}) scale(${size})` });
  }

  // Enlarges the part of the board that holds these places, if they are too small for a finger.
  zoomTo(spots) {
    if (spots.length === 0) return;
    const [left, top, width, height] = this.viewBox.split(/[ ,]+/).map(Number);
    const { size } = spots[0];
    const pixels = size * this.root.getScreenCTM().a;
    const [xs, ys] = [spots.map(({ x }) => x), spots.map(({ y }) => y)];
    const span = (values) => Math.max(...values) - Math.min(...values) + 3 * size;
    const zoom = Math.min(ZOOMED_SIZE / pixels, width / span(xs), height / span(ys));
    if (pixels >= SMALLEST_FOR_A_FINGER || zoom < 1.15) return;
    const edge = (values, start, length) => {
      const centred = (Math.max(...values) + Math.min(...values) - length / zoom) / 2;
      return Math.max(start, Math.min(centred, start + length - length / zoom));
    };
    this.root.setAttribute("viewBox", `${edge(xs, left, width)} ${edge(ys, top, height)} ${width / zoom} ${height / zoom}`);
  }
}
