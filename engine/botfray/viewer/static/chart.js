// A line for each seat over the whole match, with a cursor at the current step.
import { html, seatBadge, svg } from "./elements.js";

// So that the lines differ by more than colour.
const DASHES = [null, "6 3", "2 3", "8 3 2 3"];
const MOST_POINTS = 300;

export class Chart {
  constructor(title, format, onPick) {
    this.title = title;
    this.format = format;
    this.caption = html("figcaption");
    this.plot = svg("svg", {
      viewBox: "0 -3 100 106",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${title} over the match`,
      click: (event) => {
        const box = this.plot.getBoundingClientRect();
        onPick(Math.round(((event.clientX - box.left) / box.width) * this.last));
      },
    });
    this.element = html("figure", { class: "viewer-chart" }, this.caption, this.plot);
  }

  // `valuesAt(step)` gives a number for each seat.
  draw(last, valuesAt) {
    [this.last, this.valuesAt] = [last, valuesAt];
    const count = Math.min(last, MOST_POINTS) || 1;
    const rows = Array.from({ length: count + 1 }, (_, at) => valuesAt(Math.round((at * last) / count)));
    const [low, high] = [Math.min(0, ...rows.flat()), Math.max(...rows.flat())];
    const height = (value) => 100 - (100 * (value - low)) / (high - low || 1);
    const stroke = { fill: "none", "stroke-width": 2, "vector-effect": "non-scaling-stroke" };
    this.cursor = svg("line", { ...stroke, y1: -3, y2: 103, stroke: "var(--muted)", "stroke-width": 1 });
    this.plot.replaceChildren(
      ...rows[0].map((_, seat) =>
        svg("polyline", {
          ...stroke,
          points: rows.map((row, at) => `${(100 * at) / count},${height(row[seat])}`).join(" "),
          stroke: `var(--seat-${seat})`,
          "stroke-dasharray": DASHES[seat],
        }),
      ),
      this.cursor,
    );
  }

  show(step) {
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, (100 * step) / (this.last || 1));
    this.caption.replaceChildren(
      html("span", {}, this.title),
      ...this.valuesAt(step).map((value, seat) => html("span", {}, seatBadge(seat), " ", this.format(value))),
    );
  }
}
