"""The headline rating: a Bradley-Terry fit on the Elo scale, over all results at once.

Each version has a Gaussian prior about its predecessor, or about the common mean if it has none.
Each place at a table has a term for the advantage of sitting there. Newton's method finds the most
probable ratings, and the inverse of its last Hessian is their covariance.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from botfray.comparison.elo import START_ELO, Sides
from botfray.comparison.tally import PLACES, Floats, Ints, Tally, tally_results

PRIOR_SD = 400.0
SEAT_PRIOR_SD = 100.0
# A rival this many Elo away counts half, and one further off hardly at all.
RIVAL_RANGE = 700.0
Z_95 = 1.959964
LOGIT_PER_ELO = math.log(10) / 400
# A term of the posterior depends on four unknowns, which it adds up with these signs.
SIGNS = (1.0, -1.0, 1.0, -1.0)


class Hessian(Protocol):
    """The Hessian of the negative log posterior, in logits. Its inverse is the covariance."""

    @property
    def diagonal(self) -> Floats: ...

    @property
    def variances(self) -> Floats: ...

    def solve(self, gradient: Floats) -> Floats: ...

    def covariance(self, rows: Ints, columns: Ints) -> Floats: ...


# It takes each term's unknowns, each term's information, and the present values. The unknown after
# the last value stands for zero.
HessianOf = Callable[[Ints, Floats, Floats], Hessian]


class DenseHessian:
    """An exact `Hessian`, whose time grows with the cube of the number of versions."""

    def __init__(self, unknowns: Ints, information: Floats, values: Floats) -> None:
        size = len(values) + 1
        matrix = np.zeros(size * size)
        for line, sign in zip(unknowns, SIGNS, strict=True):
            amounts = np.outer(sign * np.array(SIGNS), information)
            matrix += np.bincount((size * line + unknowns).ravel(), amounts.ravel(), size * size)
        self._matrix = matrix.reshape(size, size)[:-1, :-1]
        self.diagonal = self._matrix.diagonal()

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self._matrix).astype(float, copy=False)

    @property
    def variances(self) -> Floats:
        return self._inverse.diagonal()

    def solve(self, gradient: Floats) -> Floats:
        return np.linalg.solve(self._matrix, gradient).astype(float, copy=False)

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return self._inverse[np.ix_(rows, columns)]


@dataclass(frozen=True)
class Fit:
    """The fitted strengths. Its arrays are in Elo, and `index` gives each version's row in them."""

    index: Mapping[int, int]
    strengths: Floats  # about the prior's mean
    hessian: Hessian

    @cached_property
    def variances(self) -> Floats:
        return self.hessian.variances[: len(self.index)] / LOGIT_PER_ELO**2

    @cached_property
    def information(self) -> Floats:
        """Each version's precision, if all the others were known exactly."""
        return self.hessian.diagonal[: len(self.index)] * LOGIT_PER_ELO**2

    def rows(self, versions: Iterable[int]) -> Ints:
        return np.array([self.index[version] for version in versions], dtype=np.int32)

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return self.hessian.covariance(rows, columns) / LOGIT_PER_ELO**2

    def elo(self, version: int, anchor: int | None) -> float:
        """Returns a version's Elo, on the scale where `anchor` (or the prior's mean) is 1500."""
        zero = 0.0 if anchor is None else self.strengths[self.index[anchor]]
        return float(START_ELO + self.strengths[self.index[version]] - zero)

    def leads(self, versions: Sequence[int], other: int) -> tuple[Floats, Floats]:
        """Returns how many Elo each version is ahead of another, and the standard errors."""
        rows, theirs = self.rows(versions), self.rows([other])
        shared = self.covariance(rows, theirs)[:, 0]
        variances = self.variances[rows] + self.variances[theirs] - 2 * shared
        return self.strengths[rows] - self.strengths[theirs], np.sqrt(np.maximum(variances, 0))


def rival_weights(gaps: Floats, information: Floats, is_rival: NDArray[np.bool_]) -> Floats:
    """Returns, for each version, how much each of its rivals counts towards their mean.

    Its lead over that mean is its place in the field. A rival within range is weighted by how much
    is known of it. So neither a newcomer nor a bot that everyone beats blurs the place of the
    others. `gaps` and `is_rival` are indexed by version, and then by member of the field.
    """
    return is_rival * information / (1 + (((gaps / RIVAL_RANGE) ** 2) ** 2) ** 2)


def fit_ratings(
    predecessors: Mapping[int, int | None],
    results: Iterable[Sides] | Tally,
    *,
    prior_sd: float = PRIOR_SD,
    seat_sd: float = SEAT_PRIOR_SD,
    guesses: Mapping[int, float] | None = None,
    hessian_of: HessianOf = DenseHessian,
) -> Fit:
    """Returns the most probable strengths given the results.

    `predecessors` has every version as a key, whether or not it has played. `guesses` of their
    strengths only make it quicker.
    """
    tally = results if isinstance(results, Tally) else tally_results(results)
    index = {version: row for row, version in enumerate(sorted(predecessors))}
    played, size = len(tally.weights), len(index) + PLACES
    unknowns = _unknowns(tally, index, predecessors)
    precisions = (np.repeat([prior_sd, seat_sd], [len(index), PLACES]) * LOGIT_PER_ELO) ** -2

    def terms(values: Floats) -> tuple[Floats, Floats]:
        """Returns the logit of each pair, and how far each unknown is from its prior's mean."""
        padded = np.append(values, 0)
        sums = padded[unknowns[0]]
        for line, sign in zip(unknowns[1:], SIGNS[1:], strict=True):
            sums += (sign * padded)[line]
        return sums[:played], sums[played:]

    def log_posterior(values: Floats) -> float:
        logits, drifts = terms(values)
        likelihood = tally.scores @ logits - tally.weights @ np.logaddexp(0, logits)
        return float(likelihood - precisions @ drifts**2 / 2)

    def derivatives(values: Floats) -> tuple[Floats, Floats]:
        """Returns the gradient, and each term's information."""
        logits, drifts = terms(values)
        chances = 0.5 + 0.5 * np.tanh(logits / 2)
        pulls = np.concatenate([tally.scores - tally.weights * chances, -precisions * drifts])
        gradient = np.array(SIGNS) @ [np.bincount(line, pulls, size + 1) for line in unknowns]
        return gradient[:-1], np.concatenate([tally.weights * chances * (1 - chances), precisions])

    values = np.zeros(size)
    values[: len(index)] = [LOGIT_PER_ELO * (guesses or {}).get(each, 0) for each in index]
    for _ in range(100):
        hessian = None  # The old one is freed first, so that two are never in memory.
        gradient, information = derivatives(values)
        hessian = hessian_of(unknowns, information, values)
        step = hessian.solve(gradient)
        # A full step can overshoot where results are lopsided.
        while np.abs(step).max() > 0.5 and log_posterior(values + step) < log_posterior(values):
            step /= 2
        values = values + step
        # The error that is left is about the square of the last step.
        if np.abs(step).max() < 1e-4:
            break
    assert hessian is not None
    return Fit(index, values[: len(index)] / LOGIT_PER_ELO, hessian)


def _unknowns(
    tally: Tally, index: Mapping[int, int], predecessors: Mapping[int, int | None]
) -> Ints:
    """Returns the four unknowns of each term: first the pairs' terms, and then the priors'."""
    played, size = len(tally.weights), len(index) + PLACES
    unknowns = np.full((4, played + size), size, dtype=np.int32)
    unknowns[:2, :played] = np.searchsorted(list(index), tally.pairs[:2])
    unknowns[2:, :played] = len(index) + tally.pairs[2:]
    unknowns[0, played:] = range(size)
    for version, predecessor in predecessors.items():
        if predecessor is not None:
            unknowns[1, played + index[version]] = index[predecessor]
    return unknowns
