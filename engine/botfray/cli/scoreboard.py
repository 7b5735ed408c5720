"""Plays a local comparison, keeps its score, and shows it."""

from dataclasses import asdict
from typing import Any

from botfray.cli.runs import Run
from botfray.comparison.elo import EloDifference, estimate
from botfray.comparison.pairs import NEW, OLD, outcome_of
from botfray.comparison.sprt import OUTCOMES, Sprt
from botfray.rules.setup import Setup


class Scoreboard:
    def __init__(self, test: Sprt, setup: Setup, run: Run, new: str, old: str) -> None:
        self.counts = [0] * OUTCOMES
        self._test = test
        self._setup = setup
        self._run = run
        self._names = {NEW: new, OLD: old}

    def play(self) -> None:
        """Plays pairs of matches until the test has a verdict."""
        test, run, counts = self._test, self._run, self.counts
        played = run.play([it for pair in range(test.max_pairs) for it in run.pair(NEW, OLD, pair)])
        for first, second in zip(played, played, strict=True):
            counts[outcome_of(first, second)] += 1
            if test.verdict(counts):
                return
            run.show_progress(test.progress(counts), f"Pair {sum(counts)}: {estimate(counts)}")

    def as_json(self) -> dict[str, Any]:
        return {
            "game": self._setup.game,
            "variant": self._setup.variant,
            "seed": str(self._run.seed),
            "new": self._names[NEW],
            "old": self._names[OLD],
            "verdict": self._test.verdict(self.counts),
            "pairs": sum(self.counts),
            "counts": self.counts,
            "llr": self._test.llr(self.counts),
            "faults": {"new": self._run.faults[NEW], "old": self._run.faults[OLD]},
            **asdict(self._test),
            **estimate(self.counts).as_json(),
        }

    def __str__(self) -> str:
        test, counts, names = self._test, self.counts, self._names
        verdict, found, (lower, upper) = test.verdict(counts), estimate(counts), test.bounds
        faults = self._run.faults
        pairs = [f"{count} with {index / 2:g}" for index, count in enumerate(counts)]
        lines = [
            test.in_words(verdict, counts, names[NEW], names[OLD]) if verdict else "Stopped early.",
            f"  Difference  {found}",
            f"  Score       {found.score:.1%} in {2 * sum(counts)} matches "
            f"of {self._setup.game}:{self._setup.variant}",
            f"  Pairs       {', '.join(pairs)} points",
            f"  Evidence    {test.llr(counts):.2f}, where {lower:.2f} is no and {upper:.2f} is yes",
            *(f"  Forfeits    {faults[bot]} by {names[bot]}" for bot in names if faults[bot]),
            f"To play it again, add: --seed {self._run.seed}",
        ]
        if verdict == "undecided":
            lines.insert(-1, _advice(found))
        return "\n".join(lines)


def _advice(found: EloDifference) -> str:
    """Returns what to do about a test that is undecided."""
    advice = "For a verdict, raise --max-pairs, or look for a larger gain with --elo1."
    if found.low > 0 or found.high < 0:
        lean = "stronger" if found.low > 0 else "weaker"
        return f"The interval suggests that it is {lean}. {advice}"
    return advice
