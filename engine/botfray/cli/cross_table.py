"""The results of a local tournament: its ratings, and each bot's score against each other one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from botfray import games
from botfray.comparison.elo import Sides
from botfray.comparison.estimates import Origin, estimate_ratings
from botfray.comparison.fit import fit_ratings
from botfray.rules.setup import Setup


class Row(NamedTuple):
    bot: int
    elo: float
    margin: float
    matches: int
    points: float


class CrossTable:
    """Collects a tournament's results, and prints its ratings and its cross table.

    A bot is its index in `labels` and in `faults`, which may still grow.
    """

    def __init__(
        self, setup: Setup, labels: Sequence[str], seed: int, faults: Mapping[int, int]
    ) -> None:
        self._setup, self._labels, self._seed, self._faults = setup, labels, seed, faults
        self.matches = 0
        self._results = Counter[Sides]()
        self._played = Counter[tuple[int, int]]()
        self._points = defaultdict[tuple[int, int], float](float)
        anchor = games.get(setup.game).anchor.name
        self._anchor = labels.index(anchor) if anchor in labels else None

    def add(self, seating: Sequence[int], ranks: Sequence[int]) -> None:
        """Counts a match between the bots in the first two seats. Any other side only fills in."""
        sides = ((seating[0], ranks[0]), (seating[1], ranks[1]))
        self.matches += 1
        self._results[sides] += 1
        for (bot, rank), (other, other_rank) in (sides, sides[::-1]):
            self._played[bot, other] += 1
            self._points[bot, other] += (rank < other_rank) + (rank == other_rank) / 2

    def rows(self) -> list[Row]:
        """Returns the bots that have played, strongest first."""
        bots = sorted({bot for bot, _ in self._played})
        fit = fit_ratings(dict.fromkeys(bots), self._results)
        anchor = self._anchor if self._anchor in bots else None
        estimates = estimate_ratings(fit, {bot: Origin(bot, None) for bot in bots}, anchor)
        rows = [
            Row(
                bot,
                estimate.elo,
                estimate.margin,
                sum(self._played[bot, other] for other in bots),
                sum(self._points[bot, other] for other in bots),
            )
            for bot, estimate in estimates.items()
        ]
        return sorted(rows, key=lambda row: -row.elo)

    def as_json(self) -> dict[str, Any]:
        rows = self.rows()
        ratings = [
            {
                "bot": self._labels[row.bot],
                "elo": round(row.elo, 1),
                "low": round(row.elo - row.margin, 1),
                "high": round(row.elo + row.margin, 1),
                "matches": row.matches,
                "points": row.points,
                "faults": self._faults[row.bot],
                "scores": {
                    self._labels[other.bot]: score
                    for other in rows
                    if (score := self._score(row.bot, other.bot)) is not None
                },
            }
            for row in rows
        ]
        setup = self._setup
        about = {"game": setup.game, "variant": setup.variant, "seed": str(self._seed)}
        return about | {"ratings": ratings}

    def __str__(self) -> str:
        rows = self.rows()
        width = max(len("Bot"), *(len(self._labels[row.bot]) for row in rows))
        ratings = [f"  #  {'Bot':<{width}}   Elo  95% interval  Matches   Score  Forfeits"]
        places = "".join(f"{place:>6}" for place in range(1, len(rows) + 1))
        scores = [f"     {'':<{width}}{places}"]
        for place, row in enumerate(rows, 1):
            name = f"{place:>3}  {self._labels[row.bot]:<{width}}"
            interval = f"{row.elo - row.margin:.0f} to {row.elo + row.margin:.0f}"
            ratings.append(
                f"{name}{row.elo:>6.0f}{interval:>14}{row.matches:>9}"
                f"{row.points / row.matches:>8.1%}{self._faults[row.bot]:>10}"
            )
            shares = (self._score(row.bot, other.bot) for other in rows)
            scores.append(
                name + "".join("     -" if it is None else f"{it:>6.0%}" for it in shares)
            )
        is_anchored = any(row.bot == self._anchor for row in rows)
        zero = self._labels[self._anchor or 0] if is_anchored else "The mean"
        return "\n".join(
            [
                *ratings,
                f"{zero} is 1500. An interval is that of a bot's place among the others.",
                "",
                "Each row's score against each column:",
                *scores,
                f"To play it again, add: --seed {self._seed}",
            ]
        )

    def _score(self, bot: int, other: int) -> float | None:
        played = self._played[bot, other]
        return self._points[bot, other] / played if played else None
