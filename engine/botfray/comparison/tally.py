"""Adds results up by pair of versions, which is all that a fit needs to know of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from botfray.comparison.elo import Sides
from botfray.rules.viewers import MAX_SEATS

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]

# Each place at each size of table has a number below this.
PLACES = (MAX_SEATS + 1) * MAX_SEATS
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Tally:
    """A row for each two versions that have met, in each two places.

    A match of n sides is split into pairs that weigh 2/n each.
    """

    pairs: Ints  # four lines: both versions' ids, and then both places
    weights: Floats
    scores: Floats  # the part of the weight that the first version won


def tally_results(results: Iterable[Sides]) -> Tally:
    """`results` may be a `Counter`, which is quicker where many are the same."""
    by_size: dict[int, list[int]] = {}
    for sides in results:
        flat = by_size.setdefault(len(sides), [])
        for side in sides:
            flat += side
    parts = []
    for count, flat in by_size.items():
        times = np.ones(len(flat) // (2 * count))
        if isinstance(results, Counter):
            times *= [repeats for sides, repeats in results.items() if len(sides) == count]
        parts.append(tally_table(np.array(flat, dtype=np.int32).reshape(-1, count, 2), times))
    return add_tallies(parts)


def tally_table(table: Ints, times: Floats) -> Tally:
    """Tallies results that have the same number of sides, each of them this many times.

    `table` is indexed by result and by side, and holds the version and its rank. A result with -1
    times is taken back.
    """
    (who, ranks), count, parts = table.T, table.shape[1], []
    for first, second in combinations(range(count), 2):
        places = [np.full_like(who[0], count * MAX_SEATS + each) for each in (first, second)]
        scores = times * (1 + np.sign(ranks[second] - ranks[first])) / count
        parts.append(Tally(np.array([who[first], who[second], *places]), times * 2 / count, scores))
    return add_tallies(parts)


def add_tallies(tallies: Sequence[Tally]) -> Tally:
    pairs = np.hstack([np.empty((4, 0), np.int32), *(each.pairs for each in tallies)])
    if not pairs.size:
        return Tally(pairs, np.empty(0), np.empty(0))
    keys = np.ravel_multi_index(tuple(pairs), pairs.max(axis=1) + 1)
    # Each tally is in order already, which a stable sort makes use of.
    order = keys.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    del keys
    weights = np.add.reduceat(np.concatenate([each.weights for each in tallies])[order], starts)
    scores = np.add.reduceat(np.concatenate([each.scores for each in tallies])[order], starts)
    kept = np.abs(weights) > _ROUNDING
    return Tally(pairs[:, order[starts[kept]]], weights[kept], scores[kept])
