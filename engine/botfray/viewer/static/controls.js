// Play, pause, step, scrub, speed and point of view, by mouse, touch and keyboard.
import { html, svg } from "./elements.js";
import { EVERYTHING, SPECTATOR } from "./timeline.js";

const ICONS = {
  first: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M11 2v12L3 8z",
  play: "M4 1v14l11-7z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "M5 2v12l8-6z",
  last: "M12 2h2v12h-2zM2 2v12l9-6z",
};
const STEPS_A_SECOND = [1, 2, 5, 15, 40];

const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export class Controls {
  // `viewer` has step, last, goTo(step) and lookAs(viewer).
  constructor(viewer, players, { omniscient }) {
    this.viewer = viewer;
    this.timer = null;
    const moves = {
      Home: () => this.jump(0),
      ArrowLeft: () => this.jump(viewer.step - 1),
      " ": () => this.toggle(),
      ArrowRight: () => this.jump(viewer.step + 1),
      End: () => this.jump(viewer.last),
    };
    const button = (name, label, key) =>
      html("button", { type: "button", "aria-label": label, title: label, click: moves[key] }, icon(name));
    this.playButton = button("play", "Play", " ");
    this.playButton.classList.add("primary");
    this.slider = html("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      input: () => this.jump(this.slider.valueAsNumber),
    });
    this.speed = html(
      "select",
      { "aria-label": "Steps a second" },
      STEPS_A_SECOND.map((rate) => html("option", { value: rate, selected: rate === 2 }, `${rate}/s`)),
    );
    this.pointOfView = html(
      "select",
      { "aria-label": "Point of view", change: () => viewer.lookAs(Number(this.pointOfView.value)) },
      omniscient && html("option", { value: EVERYTHING }, "See everything"),
      html("option", { value: SPECTATOR }, "As a spectator"),
      omniscient && players.map((name, seat) => html("option", { value: seat }, `As seat ${seat}: ${name}`)),
    );
    this.counter = html("output", { "aria-live": "off" });
    this.element = html(
      "div",
      { class: "viewer-controls" },
      this.slider,
      button("first", "First step", "Home"),
      button("back", "Previous step", "ArrowLeft"),
      this.playButton,
      button("forward", "Next step", "ArrowRight"),
      button("last", "Last step", "End"),
      this.speed,
      this.counter,
    );
    document.addEventListener("keydown", (event) => {
      const taken = event.key === " " ? "input, select, textarea, button, summary" : "input, select, textarea";
      if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.target.closest(taken) || !this.element.isConnected) return;
      event.preventDefault();
      moves[event.key]();
    });
  }

  show(step, last, viewer) {
    this.slider.max = last;
    this.slider.value = step;
    this.pointOfView.value = viewer;
    this.counter.textContent = `${step} / ${last}`;
  }

  jump(step) {
    this.setTimer(null);
    this.viewer.goTo(step);
  }

  toggle() {
    if (this.timer !== null) return this.setTimer(null);
    if (this.viewer.step === this.viewer.last) this.viewer.goTo(0);
    this.advance();
  }

  advance() {
    this.viewer.goTo(this.viewer.step + 1);
    const more = this.viewer.step < this.viewer.last;
    this.setTimer(more ? setTimeout(() => this.advance(), 1000 / this.speed.value) : null);
  }

  setTimer(timer) {
    const wasPlaying = this.timer !== null;
    clearTimeout(this.timer);
    this.timer = timer;
    // Replacing the icon at every step would swallow a click that spans two steps.
    if (wasPlaying === (timer !== null)) return;
    for (const name of ["aria-label", "title"]) this.playButton.setAttribute(name, wasPlaying ? "Play" : "Pause");
    this.playButton.replaceChildren(icon(wasPlaying ? "play" : "pause"));
  }
}
