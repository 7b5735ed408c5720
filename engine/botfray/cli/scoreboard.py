"""Keeps the score of a local comparison, and shows it."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from botfray.comparison.elo import estimate
from botfray.comparison.pairs import FILLER, NEW, OLD, outcome_of
from botfray.comparison.sprt import OUTCOMES, Sprt
from botfray.referee.match import MatchResult
from botfray.referee.series import Fixture
from botfray.rules.setup import Setup

_PAIRS_A_LINE = 25  # where there is no terminal to draw a bar on


class Scoreboard:
    def __init__(self, test: Sprt, setup: Setup, seed: int, new: str, old: str) -> None:
        self.counts = [0] * OUTCOMES
        self._test = test
        self._setup = setup
        self._seed = seed
        self._names = {NEW: new, OLD: old}
        self._faults = {NEW: 0, OLD: 0}
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)

    def follow(self, played: Iterator[tuple[Fixture, MatchResult]]) -> None:
        """Counts pairs of matches until the test has a verdict, and shows the progress.

        They must come in their planned order, since the matches that end first are not typical.
        """
        columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}"))
        drawn = self._console.is_terminal
        with Progress(*columns, console=self._console, transient=True, disable=not drawn) as bar:
            task = bar.add_task("Playing the first pair", total=1)
            for first, second in zip(played, played, strict=True):
                self._note_faults(*first)
                self._note_faults(*second)
                self.counts[outcome_of(first[1].outcome.ranks, second[1].outcome.ranks)] += 1
                if self._test.verdict(self.counts):
                    return
                status = f"Pair {sum(self.counts)}: {estimate(self.counts)}"
                bar.update(task, completed=self._test.progress(self.counts), description=status)
                if not drawn and sum(self.counts) % _PAIRS_A_LINE == 0:
                    self._console.out(status)

    def as_json(self) -> dict[str, Any]:
        return {
            "game": self._setup.game,
            "variant": self._setup.variant,
            "seed": str(self._seed),
            "new": self._names[NEW],
            "old": self._names[OLD],
            "verdict": self._test.verdict(self.counts),
            "pairs": sum(self.counts),
            "counts": self.counts,
            "llr": self._test.llr(self.counts),
            "faults": {"new": self._faults[NEW], "old": self._faults[OLD]},
            **asdict(self._test),
            **estimate(self.counts).as_json(),
        }

    def __str__(self) -> str:
        test, counts, names = self._test, self.counts, self._names
        verdict, found, (lower, upper) = test.verdict(counts), estimate(counts), test.bounds
        lines = [
            test.in_words(verdict, names[NEW], names[OLD]) if verdict else "Stopped early.",
            f"  Difference  {found}",
            f"  Score       {found.score:.1%} in {2 * sum(counts)} matches "
            f"of {self._setup.game}:{self._setup.variant}",
            f"  Pairs       {' '.join(map(str, counts))} (worth 0, 0.5, 1, 1.5 and 2 points)",
            f"  Evidence    {test.llr(counts):.2f}, where {lower:.2f} is no and {upper:.2f} is yes",
            *(f"  Forfeits    {n} by {names[bot]}" for bot, n in self._faults.items() if n),
            f"To play it again, add: --seed {self._seed}",
        ]
        return "\n".join(lines)

    def _note_faults(self, fixture: Fixture, result: MatchResult) -> None:
        """Counts faults and prints each bot's first, since beating a broken bot proves nothing."""
        for fault in result.faults:
            if (bot := fixture.seating[fault.seat]) == FILLER:
                continue
            self._faults[bot] += 1
            if self._faults[bot] == 1:
                self._console.out(
                    f"{self._names[bot]} forfeits in seat {fault.seat} with seed {fixture.seed}, "
                    f"{fault.kind}: {fault.detail}\n{result.journals[fault.seat].tail()}".rstrip()
                )
