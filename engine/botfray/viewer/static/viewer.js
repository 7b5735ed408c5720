// The viewer of replays and live matches. A game's part of it is its board.js, which exports draw(view, svg), and
// may export score, scoreLabel, legend, motions, moment, words and ending.
import { SLIDE_MS, replaceDrawing, reversed } from "./animation.js";
import { Chart } from "./chart.js";
import { Commentary } from "./commentary.js";
import { Controls } from "./controls.js";
import { html, svg } from "./elements.js";
import { JournalPanel } from "./journal.js";
import { listenForKeys } from "./keys.js";
import { MoveList } from "./moves.js";
import { Playback } from "./playback.js";
import { EVERYTHING, SPECTATOR, Timeline } from "./timeline.js";
import { joined, withNames } from "./words.js";

// Spectators get a second's worth of steps at a time. A person who plays is shown each of the opponent's moves.
const CATCH_UP_MS = { spectator: 1000, seat: 1600 };

class Viewer {
  // `journals` holds the logs, notes and marks that the reader may see, by seat.
  constructor(root, board, match, { journals = {}, isLive = false, seat = SPECTATOR, panel = null, onShow = null }) {
    Object.assign(this, { root, board, match, isLive, onShow, step: 0, viewer: isLive ? seat : EVERYTHING });
    this.hasSeat = seat >= 0;
    const jump = (step) => this.jump(step);
    this.timeline = new Timeline(match);
    this.commentary = new Commentary(board, this.timeline, this.viewer);
    this.playback = new Playback(this, {
      catchUpMs: CATCH_UP_MS[this.hasSeat ? "seat" : "spectator"],
      onChange: () => this.controls.show(),
    });
    this.controls = new Controls(this, this.playback, { canPause: !this.hasSeat });
    this.moves = new MoveList(match.players, jump);
    this.scores = new Chart(board.scoreLabel ?? "Score", String, jump);
    this.times = new Chart("Time used", (seconds) => `${seconds.toFixed(2)} s`, jump);
    this.times.element.hidden = isLive;
    this.scores.element.hidden = !board.score;
    this.picture = html("div", { class: "viewer-board" });
    this.now = html("p", { class: "viewer-now", tabindex: 0, "aria-live": "polite" });
    this.journal = new JournalPanel(journals, () => this.show());
    this.layOut(panel);
    this.fitToWindow();
    listenForKeys(this.controls.keys, { root, anchor: this.picture, panel });
  }

  layOut(panel) {
    const { root, board, controls } = this;
    const legend = html(
      "details",
      { hidden: !board.legend },
      html("summary", {}, "How to read the board"),
      html("ul", {}, (board.legend ?? []).map((line) => html("li", {}, line))),
    );
    const charts = html("div", { class: "viewer-charts" }, this.scores.element, this.times.element);
    const side = [this.now, this.journal.element, this.moves.element, controls.pointOfView, charts, legend];
    root.classList.add("viewer");
    root.classList.toggle("has-panel", Boolean(panel));
    root.replaceChildren(
      html("div", { class: "viewer-stage" }, this.picture, !panel && controls.element),
      html("div", { class: "viewer-side" }, panel, panel && controls.element, side),
    );
  }

  // The style sheet gives the board what is left of the first screen, under whatever the page has above it.
  fitToWindow() {
    const { root } = this;
    let width = innerWidth;
    const measure = () => {
      if (!this.picture.isConnected && this.view) return;
      root.style.setProperty("--above", `${Math.ceil(root.getBoundingClientRect().top + scrollY)}px`);
      // A board may arrange itself by the width of the window, as when a phone is turned.
      if (width !== innerWidth && this.view) this.show();
      width = innerWidth;
    };
    measure();
    new ResizeObserver(() => requestAnimationFrame(measure)).observe(document.body);
  }

  get last() {
    return this.timeline.last;
  }

  add(steps) {
    this.timeline.add(steps);
    const used = this.timeline.timeUsed();
    this.times.draw(this.last, (step) => used[step]);
    this.comment();
  }

  comment() {
    if (this.commentary.viewer === this.viewer) this.commentary.update();
    else this.commentary = new Commentary(this.board, this.timeline, this.viewer);
    this.scores.draw(this.last, (step) => this.commentary.steps[step].score);
    this.controls.markTurningPoints(this.commentary.turningPoints());
  }

  // Goes where the reader asks, and stays there.
  jump(step) {
    if (this.hasSeat && Math.max(0, step) >= this.last) return this.jumpToEnd();
    this.playback.pause();
    this.goTo(step, SLIDE_MS);
  }

  jumpToEnd() {
    if (this.isLive) this.playback.follow();
    else this.playback.pause();
    this.goTo(this.last, SLIDE_MS);
  }

  goTo(step, animationMs = 0) {
    const from = this.step;
    this.step = Math.max(0, Math.min(step, this.last));
    this.show(from, Math.abs(this.step - from) === 1 ? animationMs : 0);
    if (this.isLive) return;
    // Browsers refuse to rewrite the address many times a second.
    clearTimeout(this.addressTimer);
    const address = `#step=${this.step}${this.viewer === EVERYTHING ? "" : `&as=${this.viewer}`}`;
    this.addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
  }

  lookAs(viewer) {
    this.viewer = viewer;
    this.comment();
    this.goTo(this.step);
  }

  followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    const viewer = Number.parseInt(wanted.get("as"));
    if (viewer >= EVERYTHING && viewer < this.match.players.length) this.viewer = viewer;
    const step = wanted.get("step") === "end" ? Infinity : Number.parseInt(wanted.get("step")) || 0;
    this.step = Math.max(0, Math.min(step, this.last));
    this.comment();
    this.show();
  }

  // Draws the current step, with the pieces moving from where they were at the step `from`.
  show(from = this.step, animationMs = 0) {
    const { step, board } = this;
    this.view = this.timeline.view(step, this.viewer);
    const drawing = board.draw(this.view, svg);
    const shape = drawing.viewBox?.baseVal;
    if (shape?.height) this.root.style.setProperty("--shape", shape.width / shape.height);
    const motions = (animationMs && board.motions?.(this.timeline.view(Math.max(from, step), this.viewer))) || [];
    replaceDrawing(this.picture, drawing, from < step ? motions : reversed(motions), animationMs);
    const isEnd = Boolean(this.complete) && step === this.last;
    this.journal.show(step, isEnd, drawing);
    this.showWords(isEnd);
    this.showProgress();
    this.announce();
  }

  showWords(isEnd) {
    const { step, match } = this;
    const { words } = this.commentary.steps[step];
    const charged = this.timeline.steps[step].times.map(([, microseconds]) => `${(microseconds / 1000).toFixed(1)} ms`);
    this.now.replaceChildren(
      html("strong", { class: "viewer-result" }, isEnd && `${match.result}. `),
      ...withNames((isEnd && this.ending()) || words, match.players),
      html("span", { class: "muted" }, !words && !isEnd && (step === 0 ? "The start." : "A choice with nothing to show.")),
      html("span", { class: "muted" }, charged.length > 0 && ` (${charged.join(", ")})`),
    );
  }

  showProgress() {
    this.controls.show();
    this.moves.show(this.step, this.commentary);
    this.scores.show(this.step);
    this.times.show(this.step);
  }

  announce() {
    this.onShow?.({ picture: this.picture, view: this.view, isLatest: this.step === this.last });
  }

  // Returns who won and why in the board's own words, if it has any.
  ending() {
    return joined(this.board.ending?.(this.timeline.view(this.last, EVERYTHING), this.match.outcome));
  }

  // Takes over from the live viewer of the same match. A reader who went back in that stays where they were.
  resume({ step, state, stepsASecond }) {
    if (state === "following") return this.goTo(this.last);
    this.step = this.timeline.publicSteps()[step] ?? this.last;
    this.lookAs(SPECTATOR);
    this.controls.setSpeed(stepsASecond);
    if (state === "playing" && this.step < this.last) this.playback.play();
  }
}

// Shows the first chunk as soon as it has come, and the rest as they follow. The board's account of the ending
// goes into the element `ending`. `live` is what `showLive` returned, if the match was followed on this page.
export async function showReplay(root, { board, match, loadChunk, journals, ending, live }) {
  const chunks = [await loadChunk(0)];
  // The live viewer stays in use until the replay can take its place at the same step.
  while (live && chunks.length < match.chunks) chunks.push(await loadChunk(chunks.length));
  const place = live?.stop();
  const viewer = new Viewer(root, board, match, { journals });
  for (let next = chunks.length, steps = chunks.flat(); steps; next++) {
    viewer.complete = next === match.chunks;
    viewer.add(steps);
    if (place) viewer.resume(place);
    else if (viewer.addressTimer) viewer.show();
    else viewer.followAddress();
    steps = viewer.complete ? null : await loadChunk(next);
  }
  const words = viewer.ending();
  if (words) ending?.replaceChildren(...withNames(words, match.players));
  addEventListener("hashchange", () => viewer.followAddress());
  delete root.dataset.live;
  root.dataset.loaded = "true";
}

// Returns a function that takes new steps. The board follows them, unless the reader paused or went back.
// A person who plays gives their `seat`, a `panel` to stand by the board, and `onShow`, which is called after each
// drawing, and when the one on show stops being the latest. The function's `stop()` returns where the reader was.
export function showLive(root, { board, match, seat, panel, onShow }) {
  let viewer = null;
  function add(steps) {
    if (!viewer && steps.length === 0) return;
    const isFirst = !viewer;
    viewer ??= new Viewer(root, board, match, { isLive: true, seat, panel, onShow });
    const wasLatest = viewer.step === viewer.last;
    viewer.add(steps);
    root.dataset.live = "true";
    if (isFirst) return viewer.jumpToEnd();
    if (steps.length === 0) return viewer.show();
    if (viewer.playback.catchUp()) return;
    // Drawing the board again would cut short a piece that is still moving.
    viewer.showProgress();
    if (wasLatest) viewer.announce();
  }
  add.stop = () => {
    const { state = "following", stepsASecond } = viewer?.playback ?? {};
    viewer?.playback.pause();
    return { step: viewer?.step, state, stepsASecond };
  };
  return add;
}
