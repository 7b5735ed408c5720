// A person's seat. The page's folder answers `state` and takes `reply`, on a site and locally alike.
import { html } from "./elements.js";
import { Picker } from "./picker.js";
import { showLive } from "./viewer.js";

// The page asks again after these milliseconds. It starts quickly after a reply, and slows down.
const [SOONEST, WHILE_WAITING, WHILE_DUE] = [60, 1000, 4000];
const WARNING_SECONDS = 60;

const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const button = (words, click, attributes) => html("button", { type: "button", click, ...attributes }, words);

// Every legal action in words, which needs neither a board nor a pointer.
class ActionList {
  constructor(play, isOpen) {
    this.actions = [];
    this.filter = html("input", { type: "search", "aria-label": "Find an action", placeholder: "Find an action", input: () => this.fill() });
    this.list = html("select", {
      size: 7,
      "aria-label": "Actions",
      keydown: (event) => event.key === "Enter" && (event.preventDefault(), this.form.requestSubmit()),
      dblclick: () => this.form.requestSubmit(),
    });
    const submit = (event) => {
      event.preventDefault();
      if (this.list.value !== "") play([Number(this.list.value)]);
    };
    this.form = html("form", { class: "play-actions", submit }, this.filter, this.list, html("button", {}, "Play this action"));
    this.element = html("details", { open: isOpen }, html("summary", {}, "All actions, in words"), this.form);
  }

  // The widgets stay where they are between turns, so that the keyboard's focus does too.
  show(actions) {
    this.actions = actions;
    this.filter.value = "";
    this.fill();
  }

  fill() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const found = this.actions.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
    this.list.replaceChildren(...found.map(({ action, text }) => html("option", { value: action, title: text }, text)));
    this.list.selectedIndex = 0;
  }
}

class Seat {
  constructor(root, { board, match, seat, links, headers = () => ({}) }) {
    Object.assign(this, { root, board, links, headers, received: 0, turn: null, answered: null, pause: SOONEST });
    const play = (actions) => this.send({ kind: "play", actions });
    this.picker = new Picker(board, play);
    this.list = new ActionList(play, false);
    this.status = html("p", { class: "play-status", role: "status" });
    this.clock = html("span", { class: "play-clock", role: "timer", "aria-label": "Your time" });
    this.warning = html("p", { class: "play-warning", role: "alert", hidden: true });
    this.hint = html("div", { class: "play-hint", role: "status", hidden: true });
    this.hintButton = button("Hint", () => this.send({ kind: "hint" }), { class: "play-ask", "aria-label": "Hint" });
    this.setUpButton = button("Set up for me", () => this.send({ kind: "set-up" }), { class: "primary", hidden: true });
    this.resignButton = button("Resign", () => this.resign(), { class: "play-resign" });
    this.buttons = html("div", { class: "play-buttons" }, this.setUpButton, this.hintButton, this.resignButton);
    const top = html("div", { class: "play-top" }, this.status, this.clock, this.buttons);
    const parts = [top, this.warning, this.hint, this.picker.element, this.list.element];
    this.panel = html("section", { class: "play", "aria-label": "Your seat" }, parts);
    // The viewer takes the panel over once there is a board to show.
    root.replaceChildren(this.panel);
    const onShow = (shown) => {
      this.shown = shown;
      this.draw();
    };
    this.addSteps = showLive(root, { board, match, seat, panel: this.panel, onShow });
    this.ticker = setInterval(() => this.drawClock(), 250);
    document.addEventListener("visibilitychange", () => this.hurry());
  }

  // The open turn, once the board has caught up with it.
  get due() {
    return this.shown?.isLatest && this.turn?.id !== this.answered ? this.turn : null;
  }

  async follow() {
    while (!this.ending) {
      try {
        const response = await fetch(`state?after=${this.received}&turn=${this.turn?.id ?? ""}`, { signal: AbortSignal.timeout(20_000) });
        const isRefused = response.redirected || [401, 403, 404].includes(response.status);
        if (!isRefused && !response.ok) throw new Error(response.statusText);
        this.update(isRefused ? { steps: [], ending: { text: "This seat is no longer yours. If you have logged out, log in again." } } : await response.json());
      } catch (error) {
        this.isOffline = true;
        this.pause = WHILE_WAITING;
        this.draw();
      }
      const isThinking = this.turn && this.turn.id !== this.answered && !this.awaitsHint && !this.isOffline;
      await new Promise((resolve) => {
        this.wake = resolve;
        if (!this.isHurried) setTimeout(resolve, isThinking ? WHILE_DUE : this.pause);
        else setTimeout(resolve, SOONEST);
      });
      this.isHurried = false;
      this.pause = Math.min(WHILE_WAITING, this.pause * 1.2);
    }
    clearInterval(this.ticker);
  }

  hurry() {
    this.pause = SOONEST;
    this.isHurried = true;
    setTimeout(() => this.wake?.(), SOONEST);
  }

  update({ steps, turn = null, hint = null, waiting = "", clock = null, ending = null }) {
    if (turn?.id !== this.turn?.id) {
      this.turn = turn;
      this.awaitsHint = false;
      this.suggestion = null;
      if (turn) this.refusal = "";
    }
    if (turn && hint && this.awaitsHint) [this.suggestion, this.awaitsHint] = [hint, false];
    Object.assign(this, { waiting, ending, isOffline: false, time: clock && { ...clock, at: performance.now() } });
    if (steps.length > 0) {
      this.received += steps.length;
      this.pause = SOONEST;
      this.addSteps(steps);
    }
    this.draw();
  }

  async send(reply) {
    const turn = this.due;
    if (!turn && reply.kind !== "resign") return;
    if (reply.kind === "hint") this.awaitsHint = true;
    else this.answered = turn?.id;
    this.refusal = "";
    this.draw();
    try {
      const body = JSON.stringify({ ...reply, turn: turn?.id });
      const response = await fetch("reply", { method: "POST", headers: { "content-type": "application/json", ...this.headers() }, body });
      this.refusal = (await response.json()).refusal;
    } catch {
      this.refusal = "That did not get through. Try again.";
    }
    if (this.refusal) [this.answered, this.awaitsHint] = [null, false];
    this.draw();
    this.hurry();
  }

  // It takes a second click, since it cannot be undone.
  resign() {
    if (this.resignTimer) return this.send({ kind: "resign" });
    this.resignButton.textContent = "Sure?";
    this.resignTimer = setTimeout(() => ([this.resignButton.textContent, this.resignTimer] = ["Resign", null]), 5000);
  }

  draw() {
    const due = this.ending ? null : this.due;
    const words = this.words(due);
    if (this.status.textContent !== words) this.status.textContent = words;
    this.panel.toggleAttribute("data-due", Boolean(due));
    if (due) this.panel.dataset.due = due.id;
    if (this.shown) {
      const hasPlaces = this.shown.picture.querySelector("[data-place]") && due?.choices.length;
      if (due && !hasPlaces && !this.listed) this.list.element.open = true;
      this.picker.show(this.shown.picture, this.shown.view, due);
    }
    if (due?.id !== this.listed) this.list.show(due?.actions ?? []);
    this.listed = due?.id;
    this.hintButton.textContent = this.awaitsHint ? "…" : "Hint";
    this.hintButton.setAttribute("aria-disabled", !due);
    this.setUpButton.hidden = !due?.is_setting_up;
    this.panel.classList.toggle("setting-up", !this.setUpButton.hidden);
    this.drawHint(due && this.suggestion);
    this.drawClock();
    if (this.ending && !this.root.dataset.ended) this.drawEnding();
  }

  words(due) {
    if (this.ending) return this.ending.text;
    if (this.isOffline) return "The connection is lost. Trying again…";
    if (this.waiting) return this.waiting;
    if (due) return due.is_setting_up ? "Your set-up" : "Your move";
    if (!this.shown) return "Starting…";
    return this.turn && this.turn.id !== this.answered ? "Your move, at the last step" : "Waiting…";
  }

  drawHint(hint) {
    if (hint === this.drawnHint) return;
    this.drawnHint = hint;
    this.hint.hidden = !hint;
    if (!hint) return;
    const accept = button("Play the hint", () => this.send({ kind: "play", actions: hint.actions }));
    this.hint.replaceChildren(html("span", {}, `Hint: ${hint.text}`), accept);
    this.picker.suggest(hint.actions);
  }

  drawClock() {
    const { time } = this;
    const passed = time && this.turn ? (performance.now() - time.at) / 1000 : 0;
    const patience = time && this.turn && !this.ending ? Math.max(0, Math.min(time.left, time.patience) - passed) : Infinity;
    const warning = this.refusal || (patience < WARNING_SECONDS ? "Move within a minute, or the match ends." : "");
    this.clock.hidden = !time || Boolean(this.ending);
    if (time) this.clock.textContent = minutes(Math.max(0, time.left - passed));
    if (this.warning.textContent !== warning) this.warning.textContent = warning;
    this.warning.hidden = !warning;
  }

  drawEnding() {
    const links = Object.entries(this.links).filter(([name]) => this.ending.outcome || !name.includes("replay"));
    this.buttons.replaceChildren(...links.map(([name, href], at) => html("a", { href, class: at ? "button" : "button primary" }, name)));
    this.list.element.hidden = true;
    this.root.dataset.ended = "true";
  }
}

// `links` are offered at the end, by their words. `headers()` gives those to send with a reply.
export function playSeat(root, options) {
  return new Seat(root, options).follow();
}
