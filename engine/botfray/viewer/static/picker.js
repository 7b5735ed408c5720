// Lets a person pick one of a turn's choices by clicking the board. sdk/choices.py describes a choice.
import { html, svg } from "./elements.js";
import { Places } from "./picker-places.js";

const MOST_ALTERNATIVE_BUTTONS = 3;
const HOLD_MS = 1500;
const COMPASS = ["east", "south-east", "south", "south-west", "west", "north-west", "north", "north-east"];

const isButton = (click) => click.startsWith("[");
const beginsWith = (list, start) => start.every((each, at) => list[at] === each);
const degreesOf = (choice, facing) => (360 * choice.facings.indexOf(facing)) / choice.facings.length;
const directionOf = (choice, facing) => COMPASS[Math.round(degreesOf(choice, facing) / 45) % COMPASS.length];
const actionsOf = (choice, facing) => (facing == null ? choice.actions : [...choice.actions.slice(0, -1), facing]);

export class Picker {
  // `play(actions)` is called with the actions of the choice that the person confirms.
  constructor(board, play) {
    Object.assign(this, { board, play, turn: null, places: null, turnId: null });
    this.prompt = html("p", { class: "picker-prompt", "aria-live": "polite" });
    this.buttons = html("div", { class: "picker-buttons" });
    this.element = html("div", { class: "picker", role: "group", "aria-label": "Your move", hidden: true }, this.prompt, this.buttons);
    this.listening = new WeakSet();
    addEventListener("keydown", (event) => event.key === "Escape" && this.turn && this.back());
  }

  // Called after each drawing of the board. `turn` is null unless the person may act on this picture.
  show(picture, view, turn) {
    // Drawing again for nothing would close an open list, or lose a click half-way.
    if (turn ? turn.id === this.turn?.id && picture.contains(this.places.root) : !this.turn) return;
    this.places?.clear();
    this.places = turn?.choices?.length && picture.querySelector("[data-place]") ? new Places(picture) : null;
    [this.view, this.turn] = [view, this.places && turn];
    if (!this.listening.has(picture)) this.listen(picture);
    if (this.turn && turn.id !== this.turnId) {
      this.turnId = turn.id;
      this.select(this.opening());
    } else this.draw();
  }

  // Shows the choice with these actions as picked, but not yet confirmed. If there is none, it
  // makes the clicks that those which begin alike have in common.
  suggest(actions) {
    if (!this.turn) return;
    const ways = this.turn.choices.flatMap((choice) =>
      (choice.facings.length ? choice.facings : [null]).map((facing) => ({ choice, facing, played: actionsOf(choice, facing) })),
    );
    // The same steps in another order lead to the same place.
    const sorted = (list) => String([...list].sort());
    const same = ways.find(({ played }) => String(played) === String(actions)) ?? ways.find(({ played }) => sorted(played) === sorted(actions));
    if (same) return this.select(same.choice.path, same.choice, same.facing);
    for (let known = actions.length; known > 0; known--) {
      const paths = ways.filter(({ played }) => beginsWith(played, actions.slice(0, known))).map(({ choice }) => choice.path);
      if (paths.length === 0) continue;
      // The last click is left out, since the hint may end elsewhere.
      const shared = paths[0].slice(0, -1).filter((_, at) => paths.every((path) => beginsWith(path, paths[0].slice(0, at + 1))));
      return this.select(shared.length ? shared : this.opening());
    }
  }

  // The selection.

  // The clicks that can follow `path`.
  next(path) {
    const longer = this.turn.choices.filter((choice) => choice.path.length > path.length && beginsWith(choice.path, path));
    return [...new Set(longer.map((choice) => choice.path[path.length]))];
  }

  ending(path) {
    return this.turn.choices.filter((choice) => choice.path.length === path.length && beginsWith(choice.path, path));
  }

  // A turn with one choice, such as a facing, needs no click to reach it.
  opening() {
    const [only, ...others] = this.turn.choices;
    return others.length === 0 && !only.is_instant ? only.path : [];
  }

  // Choices are kept by their index, since a redraw of the same turn may bring equal copies.
  select(path, choice = path.length ? this.ending(path)[0] : null, facing = null) {
    this.path = path;
    this.index = this.turn.choices.indexOf(choice);
    this.facing = choice?.facings.length ? (facing ?? choice.actions.at(-1)) : null;
    this.draw();
  }

  get choice() {
    return this.turn.choices[this.index];
  }

  click(path) {
    const [choice] = this.ending(path);
    if (choice?.is_instant) this.send(choice.actions);
    else this.select(path);
  }

  back() {
    this.select(this.path.length > this.opening().length ? this.path.slice(0, -1) : this.opening());
  }

  confirm() {
    this.send(actionsOf(this.choice, this.facing));
  }

  // Nothing is offered again until the next `show`, so a double click cannot play twice.
  send(actions) {
    this.hadFocus = Boolean(this.keyboardFocus());
    // The next turn often comes at once, so the buttons below stay where they are for a moment.
    this.element.style.minHeight = `${this.element.offsetHeight}px`;
    this.holding = setTimeout(() => {
      this.release();
      this.draw();
    }, HOLD_MS);
    this.turn = this.turnId = null;
    this.draw();
    this.play(actions);
  }

  release() {
    clearTimeout(this.holding);
    this.holding = null;
    this.element.style.minHeight = "";
  }

  // The board.

  listen(picture) {
    this.listening.add(picture);
    let isTouch = false;
    picture.addEventListener("pointerdown", (event) => (isTouch = event.pointerType !== "mouse"));
    picture.addEventListener("click", (event) => {
      if (!this.turn) return;
      const paths = this.pathsByPlace();
      const path = paths.get(this.places.at(event, [...paths.keys()], isTouch));
      if (!path) this.back();
      else if (this.choice && path.length === this.path.length && beginsWith(path, this.path)) this.confirm();
      else this.click(path);
    });
    picture.addEventListener("pointermove", (event) => {
      if (this.turn) this.places.hover(this.places.at(event, [...this.pathsByPlace().keys()], false));
    });
    picture.addEventListener("pointerleave", () => this.turn && this.places.hover(null));
  }

  // For each place, the path that a click on it gives: the next click, or else another for an earlier one.
  pathsByPlace() {
    const paths = new Map();
    for (let depth = 0; depth <= this.path.length; depth++) {
      const start = this.path.slice(0, depth);
      for (const click of this.next(start)) if (!isButton(click)) paths.set(click, [...start, click]);
    }
    return paths;
  }

  // Drawing.

  draw() {
    const focused = this.keyboardFocus();
    this.element.hidden = !this.turn && !this.holding;
    this.places?.clear();
    if (!this.turn) {
      this.prompt.textContent = "";
      return this.buttons.replaceChildren();
    }
    this.release();
    const { path, choice, facing } = this;
    const next = this.next(path);
    // Once a choice is whole, the others of its last click stay on offer.
    const isSettled = choice && path.length > 0 && !isButton(path.at(-1)) && next.length === 0;
    const offered = (isSettled ? this.next(path.slice(0, -1)) : next).filter((click) => !isButton(click));
    this.places.draw({
      offered,
      picked: path.filter((click) => !isButton(click)),
      route: choice?.route ?? [],
      degrees: facing == null ? null : degreesOf(choice, facing),
      mayZoom: path.length > 0 || this.turn.choices.every((each) => each.is_instant),
    });
    const words = this.words(next);
    if (this.prompt.textContent !== words) this.prompt.textContent = words;
    this.buttons.replaceChildren(...this.controls(next).flat().filter(Boolean));
    if (focused || this.hadFocus) {
      const controls = [...this.buttons.querySelectorAll("button, select")];
      const same = controls.find((each) => focused?.dataset.key && each.dataset.key === focused.dataset.key);
      (same ?? this.buttons.querySelector(".primary") ?? controls[0])?.focus({ preventScroll: true });
    }
    this.hadFocus = false;
  }

  // Only a keyboard's focus is carried over to new buttons. After a click, Space must not play a move.
  keyboardFocus() {
    return this.element.querySelector(":focus-visible");
  }

  words(next) {
    const { path, choice, facing } = this;
    if (choice) return `${choice.text.replace(/\.$/, "")}${facing == null ? "" : `, facing ${directionOf(choice, facing)}`}.`;
    const onBoard = next.some((click) => !isButton(click));
    if (path.length === 0) return this.board.prompt?.(this.view) ?? (onBoard ? "Pick a marked place on the board." : "Pick one.");
    const last = isButton(path.at(-1)) ? path.at(-1).slice(1, -1).split("\n").join(", ") : `From ${path.at(-1)}`;
    return `${last}: ${onBoard ? "pick a marked place." : "pick one."}`;
  }

  controls(next) {
    const { path, choice } = this;
    const plain = path.length || choice ? [] : this.ending([]);
    return [
      choice ? this.alternatives() : null,
      choice?.facings.length ? html("div", { class: "picker-facings" }, choice.facings.map((each) => this.facingButton(each))) : null,
      choice ? html("button", { type: "button", class: "primary", click: () => this.confirm() }, "Confirm") : null,
      next.filter(isButton).map((click) => {
        const [name, detail] = click.slice(1, -1).split("\n");
        return html("button", { type: "button", "data-key": click, click: () => this.click([...path, click]) }, name, detail && [" ", html("small", {}, detail)]);
      }),
      plain.map((each) => {
        // The second half of a double click on Confirm must not end the turn that follows.
        const click = (event) => (event.pointerType === "mouse" && event.detail > 1) || this.send(each.actions);
        return html("button", { type: "button", click }, each.label || each.text);
      }),
      path.length > this.opening().length || choice?.path.length === 0
        ? html("button", { type: "button", click: () => this.back() }, "Back")
        : null,
    ];
  }

  alternatives() {
    const all = this.path.length ? this.ending(this.path) : [];
    if (all.length < 2) return null;
    const pick = (choice) => this.select(this.path, choice);
    const name = (choice) => choice.label || choice.text;
    if (all.length > MOST_ALTERNATIVE_BUTTONS || all.some((each) => name(each).length > 20)) {
      const options = all.map((each) => html("option", { selected: each === this.choice }, name(each)));
      return html("select", { "aria-label": "How", "data-key": "how", change: ({ target }) => pick(all[target.selectedIndex]) }, options);
    }
    return all.map((each) =>
      html("button", { type: "button", "data-key": name(each), "aria-pressed": String(each === this.choice), click: () => pick(each) }, name(each)),
    );
  }

  facingButton(facing) {
    const { choice } = this;
    const name = `Face ${directionOf(choice, facing)}`;
    const arrow = svg("path", { d: "M-7 0H7M2-5l5 5-5 5", transform: `rotate(${degreesOf(choice, facing)})` });
    const state = { "aria-label": name, title: name, "data-key": name, "aria-pressed": String(facing === this.facing) };
    const click = () => this.select(this.path, choice, facing);
    return html("button", { type: "button", ...state, click }, svg("svg", { viewBox: "-10 -10 20 20", "aria-hidden": "true" }, arrow));
  }
}
