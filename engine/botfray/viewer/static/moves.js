// The match in plain words.
import { html } from "./elements.js";

// The events' sentences, with each "Seat 0" replaced by the name of its bot.
export function sentences(events, players) {
  const name = (seat) => {
    const shared = players.filter((player) => player === players[seat]).length > 1;
    const short = players[seat].replace(/@\d+$/, "");
    return html("span", { class: `viewer-name seat-${seat}` }, shared ? `${short} (${seat})` : short);
  };
  return events
    .map((event) => event.text)
    .join(" ")
    .split(/[Ss]eat (\d)\b/)
    .map((piece, at) => (at % 2 === 0 ? piece : piece in players ? name(piece) : `Seat ${piece}`));
}

export class MoveList {
  constructor(timeline, onPick) {
    this.timeline = timeline;
    this.onPick = onPick;
    this.element = html("ol", { class: "viewer-moves", tabindex: 0, "aria-label": "Moves" });
    this.reset(null);
  }

  reset(viewer) {
    [this.viewer, this.rows, this.listed] = [viewer, [], 0];
    this.element.replaceChildren();
  }

  show(step, viewer) {
    if (viewer !== this.viewer) this.reset(viewer);
    for (; this.listed <= this.timeline.last; this.listed++) this.append(this.listed);
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.rows.findLast((candidate) => candidate.step <= step)?.element;
    row?.setAttribute("aria-current", "step");
    this.element.scrollTop = row ? row.offsetTop - this.element.clientHeight / 2 : 0;
  }

  append(step) {
    const events = this.timeline.events(step, this.viewer);
    if (events.length === 0) return;
    const words = html("span", {}, sentences(events, this.timeline.match.players));
    const element = html("li", { click: () => this.onPick(step) }, html("span", {}, step), words);
    this.rows.push({ step, element });
    this.element.append(element);
  }
}
