// The notes, marks and log lines of the decision that a bot made in the position on show.
import { html, seatBadge } from "./elements.js";
import { colourOf, drawMarks } from "./marks.js";

export class JournalPanel {
  // `journals` holds those that the reader may see, by seat. `redraw` is called when marks are switched.
  constructor(journals, redraw) {
    this.journals = Object.entries(journals);
    this.toggle = html("input", { type: "checkbox", checked: true, change: redraw });
    this.title = html("span", { class: "muted" });
    this.entries = html("div", { tabindex: 0, role: "group", "aria-label": "Notes and log in this position" });
    const hasMarks = this.journals.some(([, { marks }]) => marks?.length > 0);
    this.element = html(
      "div",
      { class: "viewer-journal", hidden: this.journals.length === 0 },
      html("div", { class: "viewer-journal-title" }, this.title, html("label", { hidden: !hasMarks }, this.toggle, " Show marks")),
      this.entries,
    );
  }

  // A journal files a decision under the step that it leads to, so a position shows the next step's entries.
  show(step, isEnd, drawing) {
    const next = (entries = []) => entries.filter(([filed]) => filed === step + 1).flatMap(([, entry]) => entry);
    // What a bot printed as it started, and its last lines, which may be a traceback, belong to no decision.
    const printed = (log) => log.filter(([filed]) => filed === step && (step === 0 || isEnd)).map(([, text]) => text);
    const marks = this.journals.map(([, journal]) => (this.toggle.checked ? next(journal.marks) : []));
    const unshown = new Set(drawMarks(drawing, marks.flat()));
    const lines = this.journals.flatMap(([seat, { notes, log }], at) =>
      [...next(notes), ...marks[at].filter((mark) => unshown.has(mark)).map(markInWords), ...printed(log), ...next(log)].map(
        (entry) => html("pre", {}, seatBadge(seat), " ", entry),
      ),
    );
    this.title.textContent = isEnd ? "Printed last" : `Deciding step ${step + 1}`;
    const nothing = html("span", { class: "muted" }, "No note or log line in this position.");
    this.entries.replaceChildren(...(lines.length > 0 ? lines : [nothing]));
  }
}

function markInWords(mark) {
  const swatch = html("span", { class: "viewer-swatch", style: `background: ${colourOf(mark)}` });
  return [swatch, mark.label ? ` ${mark.place}: ${mark.label}` : ` ${mark.place}`];
}
