"""Searches for a bot's best parameters by SPSA, simultaneous perturbation stochastic approximation.

All the parameters are nudged at once, each up or down at random. The bot plays a pair of matches
against itself with the opposite nudges, and the values move towards the winner's. So a step costs
one pair, however many parameters there are. Each range is scaled to run from 0 to 1.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from statistics import fmean

# How the step and the nudge shrink, as in Spall's "Implementation of the simultaneous perturbation
# algorithm for stochastic optimization" (1998).
_STEP_DECAY, _NUDGE_DECAY = 0.602, 0.101
_FIRST_NUDGE = 0.25
# The step halfway through is this over the root of the number of pairs.
_STEP_SCALE = 0.8
# Several pairs are played from one point, and together they must not overshoot.
_LARGEST_STEP = 0.06


@dataclass(frozen=True)
class Range:
    start: float
    low: float
    high: float
    is_whole: bool

    def at(self, place: float) -> float:
        return self.low + _clipped(place) * (self.high - self.low)


@dataclass(frozen=True)
class Perturbation:
    """Two sets of values to play against each other."""

    plus: dict[str, float]
    minus: dict[str, float]
    signs: dict[str, int]


class Spsa:
    """A search that will be told the results of `pairs` trials. It is repeatable from `seed`."""

    def __init__(self, ranges: Mapping[str, Range], pairs: int, seed: int) -> None:
        self._ranges, self._pairs, self._rng = ranges, pairs, Random(seed)
        start = {name: (it.start - it.low) / (it.high - it.low) for name, it in ranges.items()}
        self._path = [start]

    def ask(self) -> Perturbation:
        signs = {name: self._rng.choice((-1, 1)) for name in self._ranges}
        return Perturbation(self._nudged(signs, 1), self._nudged(signs, -1), signs)

    def tell(self, trial: Perturbation, score: float) -> None:
        """Takes the score of the trial's `plus` values, from 0 to 1."""
        delay = self._pairs / 10
        decay = ((delay + self._pairs / 2) / (delay + len(self._path))) ** _STEP_DECAY
        step = min(_LARGEST_STEP, _STEP_SCALE / math.sqrt(self._pairs) * decay) * (2 * score - 1)
        last = self._path[-1]
        self._path.append({name: _clipped(last[name] + step * trial.signs[name]) for name in last})

    def best(self) -> dict[str, float]:
        """Returns the mean of the later half of the path, which is steadier than its end."""
        later = self._path[len(self._path) // 2 :]
        values = {}
        for name, span in self._ranges.items():
            value = span.at(fmean(point[name] for point in later))
            # A thousandth of the range is finer than any search can tell.
            digits = 3 - math.floor(math.log10(span.high - span.low))
            rounded = min(span.high, max(span.low, round(value, digits)))
            values[name] = round(value) if span.is_whole else rounded
        return values

    def _nudged(self, signs: Mapping[str, int], direction: int) -> dict[str, float]:
        nudge = _FIRST_NUDGE / len(self._path) ** _NUDGE_DECAY
        values = {}
        for name, span in self._ranges.items():
            size = max(nudge, 0.5 / (span.high - span.low)) if span.is_whole else nudge
            value = span.at(self._path[-1][name] + direction * signs[name] * size)
            # A whole number is rounded at random, so that on average it is the value itself.
            values[name] = math.floor(value + self._rng.random()) if span.is_whole else value
        return values


def _clipped(place: float) -> float:
    return min(1.0, max(0.0, place))
