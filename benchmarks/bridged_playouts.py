"""Random playouts from a C++ bot, beside those of a Python bot that loops over the rules itself.

    python -m benchmarks.bridged_playouts

Both play in the sandbox, on the same seeds. Their rates are in the CPU time that the referee
charges them, so they include reading each turn. Starting the rules is shown apart.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed.rows import HEADING, at_least, by_turns, ratio_row
from botfray import compiled, games
from botfray.builds.building import build
from botfray.builds.program import Program
from botfray.bundles.runtimes import runtimes
from botfray.folders import make_world_readable
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import house_player
from botfray.rules.game import RANDOM_BOT, Game
from botfray.sandbox.host import SandboxHost
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import find_sandbox
from botfray.starters import write_starter

ROUNDS = 7
LIMITS = Limits(bank=600)
# At each of these decisions a bot plays this many playouts, which the C++ bot asks for in batches.
WORK = {"decisions": 4, "playouts": 60, "batch": 20}

# The first decision only starts the rules. Each note is the number of steps that were played.
CPP = """
#include "botfray.hpp"

long step_by_step(botfray::Turn& turn) {
    long steps = 0;
    for (botfray::State state = turn.sample_state(); !state.outcome(); ++steps) {
        const int seat = state.to_act()[0];
        const auto actions = state.legal_actions(seat);
        state.apply(seat, actions[turn.random() * actions.size()]);
    }
    return steps;
}

struct Mine : botfray::Bot {
    botfray::Action act(botfray::Turn& turn) override {
        const long decision = turn.message["id"].integer(), batch = turn.param("batch").integer();
        if (decision > 1 + turn.param("decisions").integer()) return botfray::RESIGN;
        if (decision == 1) turn.sample_state();
        long steps = 0;
        for (long done = 0; decision > 1 && done < turn.param("playouts").integer();) {
            steps += batch ? turn.playouts(batch).decisions : step_by_step(turn);
            done += batch ? batch : 1;
        }
        turn.note = std::to_string(steps);
        return turn.legal_actions[0];
    }
};

int main() {
    Mine bot;
    botfray::run(bot);
}
"""
PYTHON = """
from botfray import RESIGN, Bot, run

class Mine(Bot):
    decision = 0

    def act(self, turn):
        self.decision += 1
        params, random, steps = turn.match.params, turn.rng.random, 0
        if self.decision > 1 + params["decisions"]:
            return RESIGN
        if self.decision == 1:
            turn.sample_state()
        for _ in range(params["playouts"] if self.decision > 1 else 0):
            state = turn.sample_state()
            while due := state.to_act():
                actions = state.legal_actions(due[0])
                state.apply(due[0], actions[int(random() * len(actions))])
                steps += 1
        turn.note(steps)
        return turn.legal_actions[0]

run(Mine())
"""


def sandboxed(language: str, source: str, scratch: Path) -> SandboxedPlayer:
    host, runtime = SandboxHost(find_sandbox()), runtimes()[language]
    folder, built = scratch / language, scratch / f"{language}-built"
    write_starter(folder, games.get("tech"), language)
    (folder / runtime.entries[0]).write_text(source)
    make_world_readable(folder)
    program = Program(runtime, folder, runtime.entries[0])
    result = build(program, built, host)
    assert not result.problem, result.log
    player = host.player(language, program, built if runtime.has_product else None, LIMITS)
    return replace(player, params=WORK)


def measure(game: Game, player: SandboxedPlayer) -> tuple[float, float]:
    """Returns the steps a second, and the seconds that the first decision was charged."""
    setup, charges = game.setup(), []
    players = [player, *[house_player("random", RANDOM_BOT)] * (setup.seats - 1)]
    result = play_match(
        setup, players, 1, LIMITS, on_step=lambda step: charges.append(step.charged.get(0))
    )
    assert not result.faults, result.journals[0].text
    first, *rest = (seconds for seconds in charges if seconds is not None)
    return sum(int(note) for _, note in result.journals[0].notes) / sum(rest), first


def rate(game: Game, player: SandboxedPlayer, starts: list[float]) -> float:
    steps_a_second, start = measure(game, player)
    starts.append(start)
    return steps_a_second


def main() -> None:
    print(f"With the {compiled.summary()}.\n\n{HEADING}")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        cpp = sandboxed("cpp", CPP, Path(scratch))
        python = sandboxed("python", PYTHON, Path(scratch))
        stepping = replace(cpp, params=WORK | {"playouts": 5, "batch": 0})
        remarks = []
        for game in games.every():
            ours: list[float] = []
            theirs: list[float] = []
            pairs = by_turns(
                partial(rate, game, cpp, ours), partial(rate, game, python, theirs), ROUNDS
            )
            what = f"Steps/s in batches from C++, {game.name}"
            print(ratio_row(what, "Python's own loop", pairs, at_least(0.7)), flush=True)
            share = measure(game, stepping)[0] / median(other for _, other in pairs)
            remarks.append(
                f"{game.name}: a call for each step gives {share:.2f} of Python's rate. Starting "
                f"the rules takes {median(ours):.2f} s, and {median(theirs):.2f} s in Python."
            )
    print("", *remarks, sep="\n")


if __name__ == "__main__":
    main()
