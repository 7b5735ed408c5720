// The steps of a match that have arrived so far, as any viewer saw them.
import { decode } from "./protobuf.js";

export const SPECTATOR = -1;
export const EVERYTHING = -2;

const sees = (viewer, audience) => (audience >> (viewer + 2)) & 1;

export class Timeline {
  constructor(match) {
    this.match = match;
    this.steps = [];
  }

  get last() {
    return this.steps.length - 1;
  }

  add(steps) {
    this.steps.push(...steps);
  }

  observation(step, viewer) {
    for (let earlier = step; earlier >= 0; earlier--) {
      const frame = this.steps[earlier].frames.find(([audience]) => sees(viewer, audience));
      if (frame) return decode(this.match.schema, this.match.observation, frame[1]);
    }
    return decode(this.match.schema, this.match.observation, "");
  }

  events(step, viewer) {
    return this.steps[step].events
      .filter(([audience]) => sees(viewer, audience))
      .map(([, event]) => decode(this.match.schema, this.match.event, event));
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
