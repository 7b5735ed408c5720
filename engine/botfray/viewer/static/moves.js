// The match in plain words.
import { html } from "./elements.js";
import { withNames } from "./words.js";

export class MoveList {
  constructor(players, onPick) {
    Object.assign(this, { players, onPick });
    this.element = html("ol", { class: "viewer-moves", tabindex: 0, "aria-label": "Moves" });
  }

  show(step, commentary) {
    if (commentary !== this.commentary) {
      Object.assign(this, { commentary, rows: [], listed: 0 });
      this.element.replaceChildren();
    }
    for (; this.listed < commentary.steps.length; this.listed++) this.append(this.listed);
    const row = this.rows.findLast((candidate) => candidate.step <= step)?.element;
    // A reader who scrolls the list of a paused live match keeps their place as steps come.
    if (row === this.current) return;
    this.current?.removeAttribute("aria-current");
    this.current = row;
    row?.setAttribute("aria-current", "step");
    this.element.scrollTop = row ? row.offsetTop - this.element.clientHeight / 2 : 0;
  }

  append(step) {
    const { words, moment } = this.commentary.steps[step];
    if (!words) return;
    const element = html(
      "li",
      { class: moment ? "is-moment" : null, click: () => this.onPick(step) },
      html("span", {}, step),
      html("span", {}, withNames(words, this.players)),
    );
    this.rows.push({ step, element });
    this.element.append(element);
  }
}
