// What one point of view can say of each step: its words, its score, and whether it was a turning point.
import { wordsOf } from "./words.js";

const MOST_TURNING_POINTS = 10;
// Two turning points are at least this share of the match apart, so that each can be tapped.
const LEAST_GAP = 1 / 14;

export class Commentary {
  constructor(board, timeline, viewer) {
    Object.assign(this, { board, timeline, viewer, steps: [] });
    this.update();
  }

  // Reads the steps that have come since the last call.
  update() {
    const { board, timeline } = this;
    for (let step = this.steps.length; step <= timeline.last; step++) {
      const view = timeline.view(step, this.viewer);
      this.steps.push({
        words: wordsOf(board, view),
        score: board.score?.(view.observation) ?? [],
        moment: view.events.map((event) => board.moment?.(event, view)).findLast(Boolean),
      });
    }
  }

  // Returns the few steps that mattered most, in order, each as {step, label, seat}. `seat` took the lead there.
  turningPoints() {
    const gap = LEAST_GAP * this.timeline.last;
    const chosen = [];
    for (const point of [...this.moments(), ...this.leadChanges(gap)].sort((a, b) => b.weight - a.weight)) {
      const twin = chosen.find(({ step }) => step === point.step);
      if (twin) {
        twin.label = `${twin.label.replace(/\.$/, "")}. ${point.label}`;
        twin.seat ??= point.seat;
      } else if (chosen.length < MOST_TURNING_POINTS && chosen.every(({ step }) => Math.abs(step - point.step) >= gap)) {
        chosen.push(point);
      }
    }
    return chosen.sort((a, b) => a.step - b.step);
  }

  // A moment weighs more the further it moved the score, and the later it came.
  moments() {
    const highest = this.steps.reduce((most, { score }) => Math.max(most, ...score.map(Math.abs)), 1);
    return this.steps.flatMap(({ moment, score }, step) => {
      if (!moment) return [];
      const before = this.steps[Math.max(0, step - 1)].score;
      const swing = Math.max(0, ...score.map((value, seat) => Math.abs(value - before[seat]) || 0));
      return [{ step, label: moment, weight: swing / highest + (0.1 * step) / this.steps.length }];
    });
  }

  // A lead counts if it lasted for `gap` steps or to the end, and it outweighs any moment.
  leadChanges(gap) {
    const changes = [];
    this.steps.forEach(({ score }, step) => {
      const seat = leaderOf(score, this.timeline.match.setup.sides);
      if (seat !== null && seat !== changes.at(-1)?.seat) changes.push({ step, seat });
    });
    const lasting = changes.filter(({ step }, at) => (changes[at + 1]?.step ?? Infinity) - step >= gap);
    return lasting
      .filter(({ step, seat }, at) => step > 0 && seat !== lasting[at - 1]?.seat)
      .map(({ step, seat }) => ({ step, seat, label: `Seat ${seat} takes the lead`, weight: 3 + step / this.steps.length }));
  }
}

// Returns the first seat of the side whose scores add up to the most, or null if sides are level.
function leaderOf(score, sides) {
  const totals = [];
  score.forEach((value, seat) => (totals[sides[seat]] = (totals[sides[seat]] ?? 0) + value));
  const best = Math.max(...totals);
  return totals.filter((total) => total === best).length === 1 ? sides.indexOf(totals.indexOf(best)) : null;
}
