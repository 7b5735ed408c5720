// A bot to start from. It plays any game: it likes to attack, dislikes passing, and is otherwise
// random. Your game's page on the site gives the rules and the observation's fields.
//
// console.log(turn.observation) shows what the bot sees, with: botfray play ... --logs
import { run } from "./botfray/index.js";

function value(detail) {
  if (/ATTACK|CAPTURE|KILL|SHOOT/.test(detail.kind)) return 2;
  if (/PASS$|END_/.test(detail.kind)) return 0.5;
  return 1;
}

run({
  // Returns one of turn.legalActions. It may be async.
  act(turn) {
    const appeals = turn.legalActions.map((action) => value(turn.detail(action)) + turn.random());
    const best = turn.legalActions[appeals.indexOf(Math.max(...appeals))];
    turn.note(`I chose: ${turn.describe(best)}`);
    return best;
  },
});
