"""Simulated bots of known strength, through the real pairing, fit and rules for settling.

Usage: python benchmarks/ladder_accuracy.py order|intervals|retries|changes [LADDERS]

order      how fast a ladder finds the true order of 32 bots
intervals  their width and coverage, in a field that always beats the house bots
retries    what an owner gains by entering one bot again and again
changes    how fast a version that has truly changed finds its place
"""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import cache
from itertools import combinations
from random import Random
from statistics import fmean, median, stdev

from botfray.comparison.elo import Sides, expected_score
from botfray.comparison.estimates import Estimate, Origin, estimate_ratings
from botfray.comparison.fit import fit_ratings
from botfray_arena.ratings import pairing
from botfray_arena.ratings.confidence import Progress, unsettled_versions
from botfray_arena.ratings.pairing import Candidate, Pairer

FIRST_SEAT_ELO = 20
TABLES_A_FIT = 6  # as for a worker with four slots; each table is played both ways round
CHECKPOINTS = (1_500, 1_800, 2_100)
TRIES = 20
RIVALS = 9
OWNER = RIVALS + 1  # who tries again


class Ladder:
    """Versions are numbered from 0, and the first is the anchor."""

    def __init__(self, seed: int) -> None:
        self.rng = Random(seed)
        self.truth: list[float] = []
        self.active: dict[int, int] = {}  # each bot's version
        self.origins: dict[int, Origin] = {}
        self.predecessors: dict[int, int | None] = {}
        self.results: Counter[Sides] = Counter()
        self.matches: Counter[int] = Counter()
        self.estimates: dict[int, Estimate] = {}

    def enter(self, strength: float, owner: int | None, bot: int | None = None) -> int:
        """A new bot, or the next version of one."""
        version = len(self.truth)
        bot = version if bot is None else bot
        self.truth.append(strength)
        self.origins[version], self.predecessors[version] = Origin(bot, owner), self.active.get(bot)
        self.active[bot] = version
        return version

    def refit(self) -> None:
        self.fit = fit_ratings(self.predecessors, self.results)
        self.estimates = estimate_ratings(self.fit, self.origins, anchor=0)

    def play(self, among: Iterable[int]) -> None:
        """One worker's backlog, in which each table has one of these versions, and then a fit."""
        wanted = set(among)
        field = [Candidate(v, self.origins[v].owner, v not in wanted) for v in self.active.values()]
        pairer = Pairer(self.fit, field, self.rng)
        for _ in range(TABLES_A_FIT):
            table = pairer.pick([2])
            pairer.expect(table, matches=2)
            for first, second in (table, table[::-1]):
                chance = expected_score(self.truth[first] + FIRST_SEAT_ELO - self.truth[second])
                won = self.rng.random() < chance
                self.results[(first, 2 - won), (second, 1 + won)] += 1
                self.matches.update(table)
        self.refit()

    def settle(self, until: Callable[[], bool] = lambda: False) -> None:
        self.refit()
        while (unsettled := self._unsettled()) and not until():
            self.play(unsettled)

    def _unsettled(self) -> set[int]:
        return unsettled_versions(
            {
                v: Progress(self.estimates[v], self.matches[v], self.origins[v].owner is None)
                for v in self.active.values()
            }
        )

    def error(self, version: int, field: Sequence[int]) -> float:
        """Of its Elo against the plain mean of the rest of this field."""
        errors = {v: self.estimates[v].elo - self.truth[v] for v in [version, *field]}
        return errors.pop(version) - fmean(errors.values())

    def coverage(self, field: Sequence[int]) -> float:
        return fmean(abs(self.error(v, field)) <= self.estimates[v].margin for v in field)


def mean_and_error(values: Sequence[float], digits: int = 1) -> str:
    return f"{fmean(values):.{digits}f} ± {stdev(values) / len(values) ** 0.5:.{digits}f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def kendall_tau(first: list[float], second: list[float]) -> float:
    pairs = combinations(zip(first, second, strict=True), 2)
    return fmean(1 if (a - c) * (b - d) > 0 else -1 for (a, b), (c, d) in pairs)


def find_order(seed: int, bots_an_owner: int) -> list[tuple[float, float]]:
    """(Kendall's tau, the share of intervals that hold the truth) at each checkpoint."""
    ladder = Ladder(seed)
    field = [ladder.enter(ladder.rng.gauss(0, 200), 1 + n // bots_an_owner) for n in range(32)]
    ladder.refit()
    figures = []
    for checkpoint in CHECKPOINTS:
        while ladder.results.total() < checkpoint:
            ladder.play(field)
        elos = [ladder.estimates[version].elo for version in field]
        figures.append((kendall_tau(ladder.truth, elos), ladder.coverage(field)))
    return figures


def order(seeds: range) -> None:
    print_row("Pairing", *(f"Tau at {each:,}" for each in CHECKPOINTS), "Intervals that cover")
    usual = pairing.RANDOM_SHARE
    cases = [("ours", usual, 1), ("ours, four bots an owner", usual, 4), ("random", 1.0, 1)]
    for name, pairing.RANDOM_SHARE, bots_an_owner in cases:
        checkpoints = list(zip(*(find_order(seed, bots_an_owner) for seed in seeds), strict=True))
        taus = [mean_and_error([tau for tau, _ in each], 3) for each in checkpoints]
        print_row(name, *taus, f"{fmean(covered for _, covered in checkpoints[-1]):.1%}")


def intervals(seeds: range) -> None:
    print_row("Bots", "Median interval", "Intervals that cover", "Matches to settle")
    for size in (2, 10):
        margins, covered, matches = [], [], []
        for seed in seeds:
            ladder = Ladder(seed)
            for strength in (-1500, -2000, -1300):  # greedy, random and search
                ladder.enter(strength, None)
            field = [ladder.enter(ladder.rng.gauss(0, 100), owner + 1) for owner in range(size)]
            ladder.settle()
            margins += [ladder.estimates[version].margin for version in field]
            covered.append(ladder.coverage(field))
            matches.append(ladder.results.total())
        print_row(size, f"±{median(margins):.0f}", f"{fmean(covered):.1%}", f"{fmean(matches):.0f}")


@cache
def among_equals(seed: int, with_champion: bool) -> tuple[Ladder, int]:
    """A settled ladder of ten equal bots, and the owner's version there. Copy it to play on."""
    ladder = Ladder(seed)
    for owner in range(1, OWNER + 1):
        version = ladder.enter(0, owner)
    if with_champion:
        ladder.enter(200, OWNER + 1)
    ladder.settle()
    return ladder, version


def gain(ladder: Ladder, version: int) -> float:
    return ladder.error(version, range(RIVALS))


def is_first(ladder: Ladder, version: int) -> bool:
    return ladder.estimates[version].elo > max(ladder.estimates[v].elo for v in range(RIVALS))


def make_active(ladder: Ladder, version: int) -> None:
    """As the owner's only bot."""
    ladder.active = {bot: v for bot, v in ladder.active.items() if ladder.origins[v].owner != OWNER}
    ladder.active[ladder.origins[version].bot] = version


@cache
def after_tries(seed: int, renames: bool, matches: float) -> Ladder:
    """The owner has entered twenty copies, each until the ladder settled or it had `matches`."""
    ladder, first = deepcopy(among_equals(seed, False))
    for _ in range(TRIES - 1):
        make_active(ladder, ladder.enter(0, OWNER, None if renames else first))
        ladder.settle(until=lambda: ladder.matches[len(ladder.truth) - 1] >= matches)
    return ladder


def go_back(
    seed: int, *, renames: bool = False, returns: int = 1, matches: float = math.inf
) -> tuple[Ladder, int]:
    ladder = deepcopy(after_tries(seed, renames, matches))
    tries = [version for version, origin in ladder.origins.items() if origin.owner == OWNER]
    for _ in range(returns):
        best = max(tries, key=lambda version: ladder.estimates[version].elo)
        make_active(ladder, best)
        ladder.settle()
    return ladder, best


def stop_when_lucky(seed: int, *, with_champion: bool = False) -> tuple[Ladder, int]:
    """Enters up to twenty copies, and stops at the first that settles 5 Elo too high."""
    ladder, first = deepcopy(among_equals(seed, with_champion))
    version = first
    for _ in range(TRIES - 1):
        if gain(ladder, version) > 5:
            break
        version = ladder.enter(0, OWNER, first)
        ladder.settle()
    return ladder, version


def retries(seeds: range) -> None:
    strategies: dict[str, Callable[[int], tuple[Ladder, int]]] = {
        "uploads once": lambda seed: among_equals(seed, False),
        "goes back to the best of 20": go_back,
        "the same, with a new name each time": lambda seed: go_back(seed, renames=True),
        "the same, after only 60 matches each": lambda seed: go_back(seed, matches=60),
        "goes back to the best, ten times over": lambda seed: go_back(seed, returns=10),
        "stops when lucky": stop_when_lucky,
        "the same, far from first place": lambda seed: stop_when_lucky(seed, with_champion=True),
    }
    print_row("The owner", "Elo gained", "First of the ten")
    for name, strategy in strategies.items():
        runs = [(gain(*run), is_first(*run)) for run in map(strategy, seeds)]
        gains, firsts = zip(*runs, strict=True)
        print_row(name, mean_and_error(gains), f"{fmean(firsts):.0%}")


def follow_change(seed: int, step: float) -> list[float]:
    """A changed version's error after 24 matches, after 60, and once it is settled."""
    ladder, first = deepcopy(among_equals(seed, False))
    version = ladder.enter(step, OWNER, first)
    ladder.refit()
    errors = []
    for matches in (24, 60):
        while ladder.matches[version] < matches:
            ladder.play([version])
        errors.append(gain(ladder, version))
    ladder.settle()
    return [*errors, gain(ladder, version)]


def changes(seeds: range) -> None:
    print_row("True change", "Mean and RMS error after 24 matches", "60", "Settled")
    for step in (-200, -50, 0, 50, 200):
        stages = zip(*(follow_change(seed, step) for seed in seeds), strict=True)
        cells = [f"{fmean(each):+.0f}, {fmean(e**2 for e in each) ** 0.5:.0f}" for each in stages]
        print_row(f"{step:+}", *cells)


def main() -> None:
    parts = {part.__name__: part for part in (order, intervals, retries, changes)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](range(int(sys.argv[2]) if len(sys.argv) > 2 else 200))


if __name__ == "__main__":
    main()
