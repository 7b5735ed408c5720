// The replay viewer. A game's part of it is its board.js, which exports draw(view, svg), and may
// export score(observation), scoreLabel and legend.
import { Chart } from "./chart.js";
import { Controls } from "./controls.js";
import { html, seatBadge, svg } from "./elements.js";
import { MoveList, sentences } from "./moves.js";
import { EVERYTHING, SPECTATOR, Timeline } from "./timeline.js";

class Viewer {
  // `journals` holds the logs and notes that the reader may see, by seat.
  constructor(root, board, match, { journals = {}, isLive = false }) {
    Object.assign(this, { board, match, journals, isLive, step: 0, viewer: isLive ? SPECTATOR : EVERYTHING });
    const jump = (step) => this.controls.jump(step);
    this.timeline = new Timeline(match);
    this.controls = new Controls(this, match.players, { omniscient: !isLive });
    this.moves = new MoveList(this.timeline, jump);
    this.scores = new Chart(board.scoreLabel ?? "Score", String, jump);
    this.times = new Chart("Time used", (seconds) => `${seconds.toFixed(2)} s`, jump);
    this.times.element.hidden = this.controls.pointOfView.hidden = isLive;
    this.scores.element.hidden = !board.score;
    this.picture = html("div", { class: "viewer-board" });
    this.now = html("p", { class: "viewer-now", "aria-live": "polite" });
    this.journal = html("div", {
      class: "viewer-journal",
      tabindex: 0,
      role: "group",
      "aria-label": "Notes and log at this step",
      hidden: Object.keys(journals).length === 0,
    });
    const legend = html(
      "details",
      { hidden: !board.legend },
      html("summary", {}, "How to read the board"),
      html("ul", {}, (board.legend ?? []).map((line) => html("li", {}, line))),
    );
    const side = [this.controls.pointOfView, this.moves.element, this.journal, this.scores.element, this.times.element];
    root.classList.add("viewer");
    root.replaceChildren(
      html("div", {}, this.picture, this.controls.element, this.now),
      html("div", {}, side, legend),
    );
  }

  get last() {
    return this.timeline.last;
  }

  add(steps) {
    this.timeline.add(steps);
    const used = this.timeline.timeUsed();
    this.times.draw(this.last, (step) => used[step]);
    this.drawScores();
  }

  drawScores() {
    this.scores.draw(this.last, (step) => this.board.score?.(this.timeline.observation(step, this.viewer)) ?? []);
  }

  goTo(step) {
    this.step = Math.max(0, Math.min(step, this.last));
    this.show();
    if (this.isLive) return;
    // Browsers refuse to rewrite the address many times a second.
    clearTimeout(this.addressTimer);
    const address = `#step=${this.step}${this.viewer === EVERYTHING ? "" : `&as=${this.viewer}`}`;
    this.addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
  }

  lookAs(viewer) {
    this.viewer = viewer;
    this.drawScores();
    this.goTo(this.step);
  }

  followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    const viewer = Number.parseInt(wanted.get("as"));
    if (viewer >= EVERYTHING && viewer < this.match.players.length) this.viewer = viewer;
    const step = wanted.get("step") === "end" ? Infinity : Number.parseInt(wanted.get("step")) || 0;
    this.step = Math.max(0, Math.min(step, this.last));
    this.drawScores();
    this.show();
  }

  show() {
    const { step, viewer, match, timeline } = this;
    const events = timeline.events(step, viewer);
    const observation = timeline.observation(step, viewer);
    const view = { observation, events, viewer, players: match.players, setup: match.setup };
    this.picture.replaceChildren(this.board.draw(view, svg));
    const charged = timeline.steps[step].times.map(([, microseconds]) => `${(microseconds / 1000).toFixed(1)} ms`);
    this.now.replaceChildren(
      ...sentences(events, match.players),
      html("span", { class: "muted" }, events.length === 0 && (step === 0 ? "The start." : "A choice with nothing to show.")),
      html("span", { class: "muted" }, charged.length > 0 && ` (${charged.join(", ")})`),
      html("strong", {}, this.complete && step === this.last && ` ${match.result}.`),
    );
    this.controls.show(step, this.last, viewer);
    this.moves.show(step, viewer);
    this.scores.show(step);
    this.times.show(step);
    this.showJournal();
  }

  showJournal() {
    const entries = Object.entries(this.journals).flatMap(([seat, journal]) =>
      [...journal.notes, ...journal.log]
        .filter(([step]) => step === this.step)
        .map(([, text]) => html("pre", {}, seatBadge(seat), " ", text)),
    );
    const nothing = html("span", { class: "muted" }, "No note or log line at this step.");
    this.journal.replaceChildren(...(entries.length > 0 ? entries : [nothing]));
  }
}

// Shows the first chunk as soon as it has come, and the rest as they follow.
export async function showReplay(root, { board, match, loadChunk, journals }) {
  let steps = await loadChunk(0);
  const viewer = new Viewer(root, board, match, { journals });
  for (let next = 1; steps; next++) {
    viewer.complete = next === match.chunks;
    viewer.add(steps);
    if (viewer.addressTimer) viewer.show();
    else viewer.followAddress();
    steps = viewer.complete ? null : await loadChunk(next);
  }
  addEventListener("hashchange", () => viewer.followAddress());
  root.dataset.loaded = "true";
}

const LIVE_PACE_MS = 100;

// Returns a function that takes new steps. The board follows them, unless the reader went back.
export function showLive(root, { board, match }) {
  let viewer = null;
  let followed = 0;
  setInterval(() => {
    if (!viewer || viewer.step < followed || viewer.step === viewer.last) return;
    // Steps come a second's worth at a time, and are spread over the next second.
    viewer.goTo(viewer.step + Math.ceil((viewer.last - viewer.step) / 5));
    followed = viewer.step;
  }, LIVE_PACE_MS);
  return (steps) => {
    viewer ??= new Viewer(root, board, match, { isLive: true });
    viewer.add(steps);
    viewer.show();
    root.dataset.live = "true";
  };
}
