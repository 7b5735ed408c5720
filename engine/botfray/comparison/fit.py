"""The headline rating: a Bradley-Terry fit on the Elo scale, over all results at once.

Each version has a Gaussian prior about its predecessor, or about the common mean if it has none.
Each place at a table has a term for the advantage of sitting there. A match of n sides is split
into pairs that weigh 2/n each. Newton's method finds the most probable ratings, and the inverse of
its last Hessian is their covariance.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from botfray.comparison.elo import START_ELO, Sides
from botfray.rules.viewers import MAX_SEATS

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

PRIOR_SD = 400.0
SEAT_PRIOR_SD = 100.0
# A rival this many Elo away counts half, and one further off hardly at all.
RIVAL_RANGE = 700.0
Z_95 = 1.959964
LOGIT_PER_ELO = math.log(10) / 400

_SEAT_TERMS = (MAX_SEATS + 1) * MAX_SEATS


@dataclass(frozen=True)
class Fit:
    """The fitted strengths.

    The arrays are in Elo about the prior's mean, in the order of `index`.
    """

    index: Mapping[int, int]
    strengths: Floats
    covariance: Floats
    information: Floats  # each version's precision, if all the others were known exactly

    def elo(self, version: int, anchor: int | None) -> float:
        """Returns a version's Elo, on the scale where `anchor` (or the prior's mean) is 1500."""
        zero = 0.0 if anchor is None else self.strengths[self.index[anchor]]
        return float(START_ELO + self.strengths[self.index[version]] - zero)

    def lead(self, version: int, other: int) -> tuple[float, float]:
        """Returns how many Elo one version is ahead of another, and the standard error of that."""
        one, two, covariance = self.index[version], self.index[other], self.covariance
        variance = covariance[one, one] + covariance[two, two] - 2 * covariance[one, two]
        return float(self.strengths[one] - self.strengths[two]), math.sqrt(max(0.0, variance))

    def contrasts(
        self, versions: Sequence[int], field: Sequence[int], is_rival: NDArray[np.bool_]
    ) -> Floats:
        """Returns, for each version, the row that subtracts its rivals' mean from its strength.

        That difference is its place in the field. A rival within range is weighted by how much is
        known of it. So neither a newcomer nor a bot that everyone beats blurs the place of the
        others. `is_rival` is indexed by version, and then by member of the field.
        """
        own, others = ([self.index[version] for version in each] for each in (versions, field))
        gaps = self.strengths[own, None] - self.strengths[others]
        weights = is_rival * self.information[others] / (1 + (gaps / RIVAL_RANGE) ** 8)
        totals = weights.sum(axis=1, keepdims=True)
        contrasts = np.zeros((len(own), len(self.index)))
        contrasts[:, others] = -weights / np.where(totals > 0, totals, 1)
        contrasts[np.arange(len(own)), own] += 1
        return contrasts


def fit_ratings(
    predecessors: Mapping[int, int | None],
    results: Iterable[Sides],
    *,
    prior_sd: float = PRIOR_SD,
    seat_sd: float = SEAT_PRIOR_SD,
) -> Fit:
    """Returns the most probable strengths given the results, with their covariance.

    `predecessors` has every version as a key, whether or not it has played. `results` may be a
    `Counter`, which is quicker where many are the same.
    """
    index = {version: place for place, version in enumerate(sorted(predecessors))}
    versions, size = len(index), len(index) + _SEAT_TERMS
    prior = np.diag(np.full(size, (seat_sd * LOGIT_PER_ELO) ** -2))
    prior[:versions, :versions] = _lineage(predecessors, index) / (prior_sd * LOGIT_PER_ELO) ** 2
    columns, weights, scores = _pairs(results, np.array(sorted(index), dtype=np.int64))
    signs = np.array([1.0, -1.0, 1.0, -1.0])

    def log_posterior(values: Floats) -> float:
        logits = values[columns] @ signs
        return float(
            scores @ logits - weights @ np.logaddexp(0, logits) - values @ prior @ values / 2
        )

    values, hessian = np.zeros(size), prior
    for _ in range(100):
        chances = 0.5 + 0.5 * np.tanh(values[columns] @ signs / 2)
        surprise, information = scores - weights * chances, weights * chances * (1 - chances)
        gradient, hessian = -prior @ values, prior.copy()
        for row, sign in enumerate(signs):
            gradient += sign * np.bincount(columns[:, row], surprise, size)
            cells = (size * columns[:, row, None] + columns).ravel()
            amounts = np.outer(information, sign * signs).ravel()
            hessian += np.bincount(cells, amounts, size * size).reshape(size, size)
        step = np.linalg.solve(hessian, gradient)
        if np.abs(step).max() < 1e-6:
            break
        # A full step can overshoot where results are lopsided.
        while np.abs(step).max() > 0.5 and log_posterior(values + step) < log_posterior(values):
            step /= 2
        values = values + step
    covariance = np.linalg.inv(hessian)[:versions, :versions] / LOGIT_PER_ELO**2
    information = np.diag(hessian)[:versions] * LOGIT_PER_ELO**2
    return Fit(index, values[:versions] / LOGIT_PER_ELO, covariance, information)


def _lineage(predecessors: Mapping[int, int | None], index: Mapping[int, int]) -> Floats:
    """Returns the precision of a prior that puts each version one step from its predecessor."""
    steps = np.eye(len(index))
    for version, predecessor in predecessors.items():
        if predecessor is not None:
            steps[index[version], index[predecessor]] = -1
    return steps.T @ steps


def _pairs(results: Iterable[Sides], versions: Ints) -> tuple[Ints, Floats, Floats]:
    """Splits results into pairs, and returns each pair's columns, weight and first side's score.

    The columns are those of both versions and of both seats.
    """
    by_size: dict[int, list[int]] = {}
    for sides in results:
        flat = by_size.setdefault(len(sides), [])
        for side in sides:
            flat += side
    columns, weights, scores = [np.empty((0, 4), np.int64)], [np.empty(0)], [np.empty(0)]
    for count, flat in by_size.items():
        table = np.array(flat, dtype=np.int64).reshape(-1, count, 2)
        who, ranks = np.searchsorted(versions, table[:, :, 0]), table[:, :, 1]
        times = np.ones(len(who))
        if isinstance(results, Counter):
            times *= [repeats for sides, repeats in results.items() if len(sides) == count]
        for first, second in combinations(range(count), 2):
            seats = len(versions) + count * MAX_SEATS + np.array([first, second])
            columns.append(np.hstack([who[:, [first, second]], np.tile(seats, (len(who), 1))]))
            weights.append(times * 2 / count)
            scores.append(times * (1 + np.sign(ranks[:, second] - ranks[:, first])) / count)
    # Pairs of the same versions in the same seats add up to one row.
    rows = np.vstack(columns)
    keys = np.ravel_multi_index(tuple(rows.T), [len(versions) + _SEAT_TERMS] * 4)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    totals = [np.bincount(groups, np.concatenate(each)) for each in (weights, scores)]
    return rows[firsts], totals[0].astype(np.float64), totals[1].astype(np.float64)
