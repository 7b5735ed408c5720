// The steps of a match that have arrived so far, as any viewer saw them.
import { decode } from "./protobuf.js";

export const SPECTATOR = -1;
export const EVERYTHING = -2;

// Neighbouring steps share frames, and decoding is most of the work of reading a match.
const KEPT_FRAMES = 16;

const sees = (viewer, audience) => (audience >> (viewer + 2)) & 1;

export class Timeline {
  constructor(match) {
    this.match = match;
    this.steps = [];
    this.decoded = new Map();
  }

  get last() {
    return this.steps.length - 1;
  }

  add(steps) {
    for (const step of steps) this.steps.push(step);
  }

  // Returns what a game's board.js is given to draw a step, or to tell of it.
  view(step, viewer) {
    return {
      before: step > 0 ? this.observation(step - 1, viewer) : undefined,
      observation: this.observation(step, viewer),
      events: this.events(step, viewer),
      decisions: (this.steps[step].decisions ?? [])
        .filter(([seat]) => viewer === EVERYTHING || viewer === seat)
        .map(([seat, action]) => ({ seat, action })),
      viewer,
      players: this.match.players,
      setup: this.match.setup,
    };
  }

  frame(step, viewer) {
    for (let earlier = step; earlier >= 0; earlier--) {
      const frame = this.steps[earlier].frames.find(([audience]) => sees(viewer, audience));
      if (frame) return frame[1];
    }
    return "";
  }

  observation(step, viewer) {
    const frame = this.frame(step, viewer);
    if (!this.decoded.has(frame)) {
      if (this.decoded.size === KEPT_FRAMES) this.decoded.delete(this.decoded.keys().next().value);
      this.decoded.set(frame, decode(this.match.schema, this.match.observation, frame));
    }
    return this.decoded.get(frame);
  }

  events(step, viewer) {
    return this.steps[step].events
      .filter(([audience]) => sees(viewer, audience))
      .map(([, event]) => decode(this.match.schema, this.match.event, event));
  }

  // Returns the numbers of the steps that spectators were sent live, which leaves out those that changed only secrets.
  publicSteps() {
    const isPublic = ({ events }, step) =>
      step === 0 ||
      events.some(([audience]) => sees(SPECTATOR, audience)) ||
      this.frame(step, SPECTATOR) !== this.frame(step - 1, SPECTATOR);
    return this.steps.flatMap((each, step) => (isPublic(each, step) ? [step] : []));
  }

  // For each step, the seconds that each seat has been charged up to it.
  timeUsed() {
    let totals = this.match.players.map(() => 0);
    return this.steps.map((step) => {
      totals = [...totals];
      for (const [seat, microseconds] of step.times) totals[seat] += microseconds / 1e6;
      return totals;
    });
  }
}
