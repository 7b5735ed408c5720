"""The headline rating: a Bradley-Terry fit on the Elo scale, over all results at once.

Each version has a Gaussian prior about its predecessor, or about the common mean if it has none.
Each place at a table has a term for the advantage of sitting there. A match of n sides is split
into pairs that weigh 2/n each. Newton's method finds the most probable ratings, and the inverse of
its last Hessian is their covariance.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from botfray.rules.viewers import MAX_SEATS
from botfray_arena.ratings.live import START_ELO, Sides

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

PRIOR_SD = 400.0
SEAT_PRIOR_SD = 100.0
Z_95 = 1.959964
LOGIT_PER_ELO = math.log(10) / 400
RANKED_MARGIN = 150
RANKED_MATCHES = 60

_SEAT_TERMS = (MAX_SEATS + 1) * MAX_SEATS


def is_provisional(margin: float | None, matches: int) -> bool:
    return margin is None or (margin > RANKED_MARGIN and matches < RANKED_MATCHES)


@dataclass(frozen=True)
class Fit:
    """`strengths` and `covariance` are in Elo, about the prior's mean, in the order of `index`."""

    index: Mapping[int, int]
    strengths: Floats
    covariance: Floats

    def elo(self, version: int, anchor: int | None) -> float:
        """On the scale where `anchor` is 1500. With no anchor, the prior's mean is."""
        zero = 0.0 if anchor is None else self.strengths[self.index[anchor]]
        return float(START_ELO + self.strengths[self.index[version]] - zero)

    def margin(self, version: int, anchor: int | None) -> float:
        """Half the 95% interval of `elo`."""
        own = self.index[version]
        variance = self.covariance[own, own]
        if anchor is not None:
            zero = self.index[anchor]
            variance += self.covariance[zero, zero] - 2 * self.covariance[own, zero]
        return Z_95 * math.sqrt(max(0.0, variance))


def fit_ratings(
    predecessors: Mapping[int, int | None],
    results: Iterable[Sides],
    *,
    prior_sd: float = PRIOR_SD,
    seat_sd: float = SEAT_PRIOR_SD,
) -> Fit:
    """`predecessors` has every version as a key, whether or not it has played."""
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
    return Fit(index, values[:versions] / LOGIT_PER_ELO, covariance)


def _lineage(predecessors: Mapping[int, int | None], index: Mapping[int, int]) -> Floats:
    """The precision of a prior in which each version is one standard step from its predecessor."""
    steps = np.eye(len(index))
    for version, predecessor in predecessors.items():
        if predecessor is not None:
            steps[index[version], index[predecessor]] = -1
    return steps.T @ steps


def _pairs(results: Iterable[Sides], versions: Ints) -> tuple[Ints, Floats, Floats]:
    """For each pair: the columns of both versions and both seats, its weight, the first's score."""
    by_size: dict[int, list[int]] = {}
    for sides in results:
        flat = by_size.setdefault(len(sides), [])
        for side in sides:
            flat += side
    columns, weights, scores = [np.empty((0, 4), np.int64)], [np.empty(0)], [np.empty(0)]
    for count, flat in by_size.items():
        table = np.array(flat, dtype=np.int64).reshape(-1, count, 2)
        who, ranks = np.searchsorted(versions, table[:, :, 0]), table[:, :, 1]
        for first, second in combinations(range(count), 2):
            seats = len(versions) + count * MAX_SEATS + np.array([first, second])
            columns.append(np.hstack([who[:, [first, second]], np.tile(seats, (len(who), 1))]))
            weights.append(np.full(len(who), 2 / count))
            scores.append((1 + np.sign(ranks[:, second] - ranks[:, first])) / count)
    # Pairs of the same versions in the same seats add up to one row.
    rows = np.vstack(columns)
    keys = np.ravel_multi_index(tuple(rows.T), [len(versions) + _SEAT_TERMS] * 4)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    totals = [np.bincount(groups, np.concatenate(each)) for each in (weights, scores)]
    return rows[firsts], totals[0].astype(np.float64), totals[1].astype(np.float64)
