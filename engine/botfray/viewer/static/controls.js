// Play, pause, step, scrub, speed and point of view, by mouse, touch and keyboard.
import { html, icon } from "./elements.js";
import { EVERYTHING, SPECTATOR } from "./timeline.js";
import { withPlainNames } from "./words.js";

const STEPS_A_SECOND = [1, 2, 5, 15, 40];

export class Controls {
  // A person who has a seat cannot pause their match, so `canPause` is false for them.
  constructor(viewer, playback, { canPause }) {
    Object.assign(this, { viewer, playback, markers: new Map() });
    this.keys = {
      Home: () => viewer.jump(0),
      ArrowLeft: () => viewer.jump(viewer.step - 1),
      " ": canPause ? () => (playback.isPaused ? playback.play() : playback.pause()) : null,
      ArrowRight: () => viewer.jump(viewer.step + 1),
      End: () => viewer.jumpToEnd(),
    };
    const button = (name, label, key) =>
      html("button", { type: "button", "aria-label": label, title: label, click: this.keys[key] }, icon(name));
    this.playButton = button("play", "Play", " ");
    this.playButton.classList.add("primary");
    this.lastButton = button("last", "Last step", "End");
    this.slider = html("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      input: () => viewer.jump(this.slider.valueAsNumber),
    });
    this.turningPoints = html("div", { class: "viewer-turning-points", role: "group", "aria-label": "Turning points" });
    this.speed = html(
      "select",
      { "aria-label": "Steps a second", change: () => this.setSpeed(Number(this.speed.value)) },
      STEPS_A_SECOND.map((rate) => html("option", { value: rate, selected: rate === playback.stepsASecond }, `${rate}/s`)),
    );
    this.pointOfView = html(
      "select",
      { "aria-label": "Point of view", hidden: viewer.isLive, change: () => viewer.lookAs(Number(this.pointOfView.value)) },
      html("option", { value: EVERYTHING }, "See everything"),
      html("option", { value: SPECTATOR }, "As a spectator"),
      viewer.match.players.map((name, seat) => html("option", { value: seat }, `As seat ${seat}: ${name}`)),
    );
    this.counter = html("output", { "aria-live": "off" });
    this.element = html(
      "div",
      { class: "viewer-controls" },
      html("div", { class: "viewer-scrubber" }, this.slider, this.turningPoints),
      button("first", "First step", "Home"),
      button("back", "Previous step", "ArrowLeft"),
      canPause && this.playButton,
      button("forward", "Next step", "ArrowRight"),
      this.lastButton,
      canPause && this.speed,
      this.counter,
    );
  }

  setSpeed(stepsASecond) {
    this.speed.value = this.playback.stepsASecond = stepsASecond;
  }

  show() {
    const { step, last, viewer, isLive } = this.viewer;
    this.slider.max = last;
    this.slider.value = step;
    this.pointOfView.value = viewer;
    this.counter.textContent = `${step} / ${last}`;
    this.lastButton.classList.toggle("is-behind", isLive && step < last && this.playback.state !== "following");
    const label = this.playback.isPaused ? "Play" : "Pause";
    // Replacing the icon at every step would swallow a click that spans two steps.
    if (this.playButton.title === label) return;
    for (const name of ["aria-label", "title"]) this.playButton.setAttribute(name, label);
    this.playButton.replaceChildren(icon(label.toLowerCase()));
  }

  // A marker that stays is not made anew, so that it keeps the focus while a live match grows.
  markTurningPoints(points) {
    for (const [step, marker] of this.markers) {
      if (points.some((point) => point.step === step)) continue;
      marker.remove();
      this.markers.delete(step);
    }
    let following = null;
    for (const { step, label, seat } of points.toReversed()) {
      if (!this.markers.has(step)) {
        const marker = html("button", { type: "button", click: () => this.viewer.jump(step) });
        this.markers.set(step, this.turningPoints.insertBefore(marker, following));
      }
      following = this.markers.get(step);
      following.className = seat === undefined ? "" : `seat-${seat}`;
      following.style.setProperty("--at", step / this.viewer.last);
      following.setAttribute("aria-label", `Step ${step}: ${withPlainNames(label, this.viewer.match.players)}`);
    }
  }
}
