"""The exact covariance of a long history in which few versions were active at any one time.

Versions are eliminated in the order in which they stopped playing. The front is those that are left
and have met an eliminated one. It alone is dense, and holds about one version for each active bot.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from botfray.comparison.tally import PLACES, Floats, Ints

WIDEST_FRONT = 1_500
MOST_CELLS = 10_000_000
_BLOCK = 200


@dataclass(frozen=True)
class _Step:
    """The elimination of one block. Given the front, the block is normal about `slope @ front`."""

    block: slice
    front: Ints
    covariance: Floats
    slope: Floats


class FrontalInverse:
    def __init__(self, matrix: sparse.csr_array) -> None:
        size, versions = matrix.shape[0], matrix.shape[0] - PLACES
        rivals = matrix[:versions, :versions]
        last_rival = np.maximum.reduceat(rivals.indices, rivals.indptr[:-1])
        self._order = np.argsort(np.append(last_rival, [size] * PLACES), kind="stable")
        self._place_of = np.argsort(self._order).astype(np.int32)
        self._matrix = matrix
        self._fronts: list[tuple[slice, Ints]] = []
        front, cells = np.empty(0, np.int32), 0
        for start in range(0, size, _BLOCK):
            block = slice(start, min(size, start + _BLOCK))
            front = np.union1d(front, self._place_of[matrix[self._order[block]].indices])
            front = front[front >= block.stop]
            self._fronts.append((block, front))
            cells += _BLOCK * (_BLOCK + len(front))
            self.is_affordable = len(front) <= WIDEST_FRONT and cells <= MOST_CELLS
            if not self.is_affordable:
                break

    @cached_property
    def _steps(self) -> list[_Step]:
        steps, earlier, rest = [], np.empty(0, np.int32), np.empty((0, 0))
        for block, front in self._fronts:
            places, count = _places(block, front), block.stop - block.start
            dense = np.zeros((len(places), len(places)))
            dense[np.ix_(*[np.searchsorted(places, earlier)] * 2)] = rest
            dense[:count] += self._matrix[self._order[block]][:, self._order[places]].toarray()
            covariance = np.linalg.inv(dense[:count, :count]).astype(float, copy=False)
            slope = -covariance @ dense[:count, count:]
            earlier, rest = front, dense[count:, count:] + dense[:count, count:].T @ slope
            steps.append(_Step(block, front, covariance, slope))
        return steps

    @cached_property
    def variances(self) -> Floats:
        """Works back from the last block, by Takahashi's recurrence."""
        found, places, joint = np.empty(len(self._order)), np.empty(0, np.int32), np.empty((0, 0))
        for step in reversed(self._steps):
            of_front = joint[np.ix_(*[np.searchsorted(places, step.front)] * 2)]
            shared = step.slope @ of_front
            own = step.covariance + shared @ step.slope.T
            found[step.block] = own.diagonal()
            places = _places(step.block, step.front)
            joint = np.block([[own, shared], [shared.T, of_front]])
        return found[self._place_of]

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        own, others = self._place_of[rows], self._place_of[columns]
        # Active versions come last, so a question about them alone skips the history.
        first = min(each.min(initial=len(self._order) - 1) for each in (own, others))
        steps = self._steps[first // _BLOCK :]
        start = steps[0].block.start
        solved = np.zeros((len(self._order) - start, len(columns)))
        solved[others - start, range(len(columns))] = 1
        blocks = [solved[step.block.start - start : step.block.stop - start] for step in steps]
        for step, block in zip(steps, blocks, strict=True):
            if block.any():
                solved[step.front - start] += step.slope.T @ block
                block[:] = step.covariance @ block
        for step, block in zip(steps[::-1], blocks[::-1], strict=True):
            block += step.slope @ solved[step.front - start]
        return np.asarray(solved[own - start])


def _places(block: slice, front: Ints) -> Ints:
    return np.append(np.arange(block.start, block.stop, dtype=np.int32), front)
