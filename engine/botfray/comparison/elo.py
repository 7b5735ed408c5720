"""Estimates the Elo difference that a set of results shows, with a confidence interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

START_ELO = 1500.0

Sides = Sequence[Sequence[int]]  # a match's result: (version, rank) for each side

_TAIL = 0.025  # on each side of the 95% interval


def expected_score(elo: float) -> float:
    """Returns the mean score, from 0 to 1, of a player who is this many Elo ahead."""
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    """Returns the Elo difference that gives this mean score. It is infinite for 0 and for 1."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def scores_of(counts: Sequence[float]) -> list[float]:
    """Returns each outcome's score, evenly spaced from 0 to 1.

    A match has three and a pair five.
    """
    return [index / (len(counts) - 1) for index in range(len(counts))]


@dataclass(frozen=True)
class EloDifference:
    score: float
    elo: float
    low: float
    high: float
    superiority: float  # the chance that the true difference is above 0

    def __str__(self) -> str:
        return f"{_signed(self.elo)} Elo, 95% interval {_signed(self.low)} to {_signed(self.high)}"

    def as_json(self) -> dict[str, float | None]:
        """Returns the figures by name. An unbounded one is None, since JSON has no infinity."""
        return {name: each if math.isfinite(each) else None for name, each in vars(self).items()}


def estimate(counts: Sequence[int]) -> EloDifference:
    """Returns the estimate from `counts`, which has how often each outcome came up, worst first."""
    total = sum(counts)
    if total == 0:
        return EloDifference(0.5, 0.0, -math.inf, math.inf, 0.5)
    from statistics import NormalDist  # here, since `botfray --help` imports this module

    outcomes = list(zip(counts, scores_of(counts), strict=True))
    mean = sum(count * score for count, score in outcomes) / total
    error = math.sqrt(sum(count * (score - mean) ** 2 for count, score in outcomes)) / total
    margin = NormalDist().inv_cdf(1 - _TAIL) * error
    # Results that hardly vary would give an interval of no width. So it is widened to allow for an
    # outcome that is just rare enough not to have come up yet.
    unseen = 1 - _TAIL ** (1 / total)
    low, high = mean - max(margin, unseen * mean), mean + max(margin, unseen * (1 - mean))
    superiority = NormalDist().cdf((mean - 0.5) / (error or unseen / 4))
    return EloDifference(mean, elo_of(mean), elo_of(low), elo_of(high), superiority)


def _signed(elo: float) -> str:
    return f"{round(elo):+}" if math.isfinite(elo) else f"{elo:+}"
