"""Plays `master` against `search` or a plain C++ bot, in pairs of matches with the seats swapped.

Usage: python benchmarks/master.py GAME[:VARIANT]... [--against search|cpp] [--clock SECONDS]
                                   [--pairs N] [--jobs N] [--seed N]

The real referee plays the matches, with the ladder's options, so a bot that overruns its clock or
its memory forfeits.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

import botfray
from botfray import games
from botfray.comparison.elo import estimate, expected_score
from botfray.comparison.pairs import NEW, OLD, lineups, outcome_of
from botfray.comparison.sprt import OUTCOMES
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer, house_player
from botfray.referee.series import PlannedMatch, play_series
from botfray.rules.game import Game, Variant

OPPONENTS = Path(__file__).with_name("opponents")
CPP_SOURCES = {"tech:duel": "tech_mcts.cpp", "tactigonium:classic": "tactigonium_alpha_beta.cpp"}
CPP_HEADERS = Path(botfray.__file__).parent / "starters/cpp"
# With --clock, the bank holds this many increments, so that a short clock is short throughout.
TURNS_IN_BANK = 20
LEAST_BANK = 1.0
SAMPLE_SECONDS = 0.5


class PeakMemory:
    """Samples the resident memory of one house bot's processes, until it is closed."""

    def __init__(self, target: str) -> None:
        self.megabytes = 0.0
        self._target = target
        self._closed = Event()
        Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(SAMPLE_SECONDS):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if self._target in process.cmdline():
                        self.megabytes = max(self.megabytes, process.memory_info().rss / 2**20)


def game_and_variant(name: str) -> tuple[Game, Variant]:
    game = games.get(name.partition(":")[0])
    return game, game.variant(name.partition(":")[2])


def cpp_player(source: str, cleanup: ExitStack) -> LocalPlayer:
    program = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "bot")
    flags = ["-std=c++20", "-O2", f"-I{CPP_HEADERS}"]
    subprocess.run(["c++", *flags, "-o", program, OPPONENTS / source], check=True)
    return LocalPlayer("cpp", [str(program)], bridged=True)


def limits_for(game: Game, clock: float | None) -> Limits:
    limits = Limits.default_for(game)
    if clock is None:
        return limits
    bank = min(limits.bank, max(LEAST_BANK, TURNS_IN_BANK * clock))
    return limits.changed(bank=bank, increment=clock)


def row(name: str, against: str, clock: float | None, seeds: range, jobs: int) -> str:
    game, variant = game_and_variant(name)
    name, limits = f"{game.id}:{variant.id}", limits_for(game, clock)
    seats = variant.seats_for(min(variant.side_counts))
    setup = game.setup(variant.id, seats=seats, options=variant.ladder_options)
    fixtures = [
        PlannedMatch(tuple(lineup[side] for side in setup.sides), seed)
        for seed in seeds
        for lineup in lineups(variant)
    ]
    ranks, forfeits, seconds = [], [0, 0, 0], [0.0, 0.0, 0.0]
    with ExitStack() as cleanup:
        # In the order of NEW, OLD and FILLER.
        players = [house_player(bot, game.house_bot(bot)) for bot in ("master", "search", "greedy")]
        if against == "cpp":
            players[OLD] = cpp_player(CPP_SOURCES[name], cleanup)
        memory = PeakMemory(game.house_bot("master").target)
        cleanup.callback(memory.close)
        # Fresh processes, since a fault in a reused one is forgiven and would not be counted.
        results = play_series(setup, players, fixtures, limits, jobs, cleanup, fresh=True)
        for fixture, result in zip(fixtures, results, strict=True):
            ranks.append(result.outcome.ranks)
            for role, charged in zip(fixture.seating, result.charged, strict=True):
                seconds[role] += charged / fixture.seating.count(role) / len(fixtures)
            for fault in result.faults:
                role = fixture.seating[fault.seat]
                forfeits[role] += 1
                print(f"Seed {fixture.seed}: {players[role].name} {fault.detail}", file=sys.stderr)
    counts = [0] * OUTCOMES
    for first, second in zip(ranks[::2], ranks[1::2], strict=True):
        counts[outcome_of(first, second)] += 1
    found = estimate(counts)
    return (
        f"| `{name}` | `{against}` | {limits.bank:g} s + {limits.increment:g} s | {len(fixtures)} "
        f"| {found.score:.1%} | {expected_score(found.low):.0%} to {expected_score(found.high):.0%}"
        f" | {forfeits[NEW]} / {forfeits[OLD]} | {seconds[NEW]:.2f} s / {seconds[OLD]:.2f} s "
        f"| {memory.megabytes:.0f} MB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("games", nargs="+", metavar="GAME[:VARIANT]")
    parser.add_argument("--against", choices=("search", "cpp"), default="search")
    parser.add_argument("--clock", type=float, help="seconds a turn; by default, the game's own")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1, help="matches at a time")
    parser.add_argument("--seed", type=int, default=0, help="of the first pair")
    arguments = parser.parse_args()
    if arguments.pairs < 1 or arguments.jobs < 1:
        parser.error("--pairs and --jobs must be at least 1.")
    for game, variant in map(game_and_variant, arguments.games):
        if arguments.against == "cpp" and f"{game.id}:{variant.id}" not in CPP_SOURCES:
            parser.error(f"There are C++ opponents only for {' and '.join(CPP_SOURCES)}.")
    seeds = range(arguments.seed, arguments.seed + arguments.pairs)
    print(
        "| Game | Against | Clock | Matches | Score | 95% interval | Forfeits, own / theirs "
        "| A seat's CPU a match, own / theirs | Peak memory |"
    )
    print("|---" * 9 + "|")
    for name in arguments.games:
        print(row(name, arguments.against, arguments.clock, seeds, arguments.jobs), flush=True)


if __name__ == "__main__":
    main()
