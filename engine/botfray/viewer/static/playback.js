// Moves a viewer through a match as time passes.
import { SLIDE_MS } from "./animation.js";

// While following a live match, a step stays on show for this long if there is time.
const LONGEST_MS = 500;
// Sooner than this, steps are skipped rather than drawn.
const SHORTEST_MS = 50;

export class Playback {
  // `viewer` has step, last, isLive and goTo(step, animationMs). `onChange` is called when it starts or stops.
  constructor(viewer, { catchUpMs, onChange }) {
    Object.assign(this, { viewer, catchUpMs, onChange, stepsASecond: 2, timer: null, deadline: 0 });
    // "paused", "playing" at the chosen speed, or "following" the newest steps of a live match.
    this.state = "paused";
  }

  get isPaused() {
    return this.state === "paused";
  }

  pause() {
    this.enter("paused");
  }

  play() {
    const { viewer } = this;
    if (viewer.step === viewer.last && viewer.isLive) return this.follow();
    if (viewer.step === viewer.last) viewer.goTo(0);
    this.enter("playing");
    this.advance();
  }

  follow() {
    this.enter("following");
  }

  // Spreads the steps that have just come over the next moments. Returns whether it drew one at once.
  catchUp() {
    this.deadline = performance.now() + this.catchUpMs;
    if (this.state !== "following" || this.timer !== null) return false;
    return this.advance();
  }

  enter(state) {
    clearTimeout(this.timer);
    [this.state, this.timer] = [state, null];
    this.onChange();
  }

  advance() {
    const { viewer } = this;
    const waiting = viewer.last - viewer.step;
    this.timer = null;
    if (waiting === 0) return false;
    const timeLeft = Math.max(SHORTEST_MS, this.deadline - performance.now());
    const share = this.state === "following" ? Math.min(LONGEST_MS, timeLeft / waiting) : 1000 / this.stepsASecond;
    const stride = this.state === "following" ? Math.min(waiting, Math.ceil(SHORTEST_MS / share)) : 1;
    this.timer = setTimeout(() => this.advance(), share * stride);
    viewer.goTo(viewer.step + stride, Math.min(SLIDE_MS, 0.8 * share));
    if (this.state === "playing" && viewer.step === viewer.last) this.enter(viewer.isLive ? "following" : "paused");
    return true;
  }
}
