"""A sequential probability ratio test on pairs of matches.

A pair is worth 0, 0.5, 1, 1.5 or 2 points. Each hypothesis fixes only the mean of those five
outcomes, so its likelihood is that of the best-fitting distribution with that mean. No model of
draws or of the seats' advantage is needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from botfray.comparison.elo import estimate, expected_score, scores_of
from botfray.errors import UsageError

OUTCOMES = 5
MOST_ELO = 1_000
MOST_PAIRS = 10_000

# Stands in for an outcome that has not come up, so that every mean can be fitted.
_TRACE = 1e-3
_BISECTIONS = 60


class Verdict(StrEnum):
    STRONGER = "stronger"
    NOT_STRONGER = "not_stronger"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Sprt:
    """Tests a gain of `elo1` against one of only `elo0`.

    At a true gain of `elo0` it wrongly says stronger with chance `alpha`, and at `elo1` it wrongly
    says not stronger with chance `beta`.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    max_pairs: int = 2_000
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -MOST_ELO <= self.elo0 < self.elo1 <= MOST_ELO:
            raise UsageError(f"elo0 must be below elo1, and both within {MOST_ELO:,} of 0.")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise UsageError("alpha and beta must be above 0 and below 0.5.")
        if not 1 <= self.max_pairs <= MOST_PAIRS:
            raise UsageError(f"The most pairs to play must be from 1 to {MOST_PAIRS:,}.")

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's lower and upper bounds.

        The test stops when the log-likelihood ratio leaves them.
        """
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """Returns the log-likelihood ratio of `elo1` to `elo0`."""
        if not any(counts):
            return 0.0
        seen = [count or _TRACE for count in counts]
        return _misfit(seen, expected_score(self.elo0)) - _misfit(seen, expected_score(self.elo1))

    def verdict(self, counts: Sequence[int]) -> Verdict | None:
        """Returns the test's verdict, or None while more pairs are needed.

        It waits until the 95% interval agrees, which lags after a few one-sided pairs.
        """
        (lower, upper), llr = self.bounds, self.llr(counts)
        if llr >= upper and estimate(counts).low > self.elo0:
            return Verdict.STRONGER
        if llr <= lower and estimate(counts).high < self.elo1:
            return Verdict.NOT_STRONGER
        return Verdict.UNDECIDED if sum(counts) >= self.max_pairs else None

    def progress(self, counts: Sequence[int]) -> float:
        """Returns how near the test is to any of its endings, from 0 to 1. It can go down again."""
        (lower, upper), llr = self.bounds, self.llr(counts)
        return min(1.0, max(llr / lower, llr / upper, sum(counts) / self.max_pairs))

    def in_words(self, verdict: Verdict, counts: Sequence[int], new: str, old: str) -> str:
        if verdict is Verdict.UNDECIDED:
            return f"Undecided: the cap came before the test of {new} against {old} could end."
        if verdict is Verdict.NOT_STRONGER and self.elo1 <= 0:
            return f"{new} is weaker than {old}."
        if verdict is Verdict.NOT_STRONGER and estimate(counts).low > 0:
            return f"{new} is ahead of {old}, but by less than {self.elo1:g} Elo."
        if verdict is Verdict.NOT_STRONGER:
            return f"{new} is not stronger than {old}: any gain is under {self.elo1:g} Elo."
        if self.elo0 < 0:
            return f"{new} is not weaker than {old}: any loss is under {-self.elo0:g} Elo."
        return f"{new} is stronger than {old}."


def _misfit(counts: Sequence[float], mean: float) -> float:
    """Returns the log-likelihood that is lost by insisting on this mean.

    By Lagrange, the best fit gives an outcome its observed share over 1 + tilt * (score - mean),
    with the one tilt that makes the mean come out right.
    """
    gaps = [(count, score - mean) for count, score in zip(counts, scores_of(counts), strict=True)]
    low, high = -1 / (1 - mean), 1 / mean  # beyond these, some chance would be negative
    for _ in range(_BISECTIONS):
        tilt = (low + high) / 2
        if sum(count * gap / (1 + tilt * gap) for count, gap in gaps) > 0:
            low = tilt
        else:
            high = tilt
    return sum(count * math.log1p(tilt * gap) for count, gap in gaps)
