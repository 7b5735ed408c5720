"""The Hessian of a ladder that has too many versions for a dense one.

The strengths come out the same. So does their covariance, unless the history is both long and wide.
"""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from botfray.comparison.fit import SIGNS
from botfray.comparison.tally import PLACES, Floats, Ints
from botfray_arena.ratings.frontal import FrontalInverse

# Versions of like age and strength form groups, whose own Hessian is small enough to be dense.
GROUPS = 1_000
# This many of the best-known versions are each a group, since so many others lean on them.
_HUBS = 100
_GROUPS_AN_ERA = 5
_ROWS_AT_ONCE = 1_000
_TERMS_AT_ONCE = 200_000


class SparseHessian:
    """A `Hessian` whose time and memory grow in step with the number of pairs that have met."""

    def __init__(self, unknowns: Ints, information: Floats, values: Floats) -> None:
        self._matrix = _assembled(unknowns, information, len(values))
        self.diagonal: Floats = self._matrix.diagonal()
        self._group_of = _grouped(values, self.diagonal)
        self._members = sparse.csr_array(
            (np.ones(len(values)), self._group_of, np.arange(len(values) + 1))
        )
        coarse = self._members.T.tocsr() @ self._matrix @ self._members
        self._coarse = linalg.cho_factor(coarse.toarray(), overwrite_a=True)

    def solve(self, gradient: Floats) -> Floats:
        """Uses conjugate gradients, which the groups speed up."""

        def roughly_solve(residual: Floats) -> Floats:
            totals = np.bincount(self._group_of, residual)
            by_group: Floats = linalg.cho_solve(self._coarse, totals, check_finite=False)
            return residual / self.diagonal + by_group[self._group_of]

        preconditioner = LinearOperator(self._matrix.shape, roughly_solve, dtype=float)
        step: Floats = cg(self._matrix, gradient, rtol=1e-4, M=preconditioner)[0]
        return step

    @property
    def variances(self) -> Floats:
        return self._inverse.variances

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        return self._inverse.covariance(rows, columns)

    @cached_property
    def _inverse(self) -> "FrontalInverse | GroupedInverse":
        exact = FrontalInverse(self._matrix)
        if exact.is_affordable:
            return exact
        of_groups = linalg.cho_solve(self._coarse, np.eye(self._members.shape[1]))
        return GroupedInverse(self._matrix, self._members, np.ascontiguousarray(of_groups))


class GroupedInverse:
    """An approximate covariance, which is close where each version has many opponents.

    Write the Hessian as D - A, where D is its diagonal, and let J be A / D. Then the covariance C
    is exactly 1/D + J/D + J C J'. The C on the right is averaged over each version's opponents, so
    a rough one will do: that of the groups, plus each version's own scatter about its group.
    """

    def __init__(
        self, matrix: sparse.csr_array, members: sparse.csr_array, of_groups: Floats
    ) -> None:
        self._diagonal, self._of_groups = matrix.diagonal(), of_groups
        links = sparse.diags_array(self._diagonal) - matrix
        self._opponents = sparse.csr_array(sparse.diags_array(1 / self._diagonal) @ links)
        self._groups = sparse.csr_array(self._opponents @ members)
        self._scatter = 1 / self._diagonal - members @ (1 / (members.T @ self._diagonal))
        self.variances: Floats = 1 / self._diagonal + self._opponents.power(2) @ self._scatter
        for start in range(0, len(self._diagonal), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            groups = self._groups[rows]
            self.variances[rows] += groups.multiply(groups @ of_groups).sum(axis=1)

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        own, others = self._opponents[rows], self._opponents[columns]
        found: Floats = self._groups[rows] @ (self._groups[columns] @ self._of_groups).T
        found += (own @ (others * self._scatter).T).toarray()
        found += (own[:, columns].toarray() + (rows[:, None] == columns)) / self._diagonal[columns]
        return found


def _assembled(unknowns: Ints, information: Floats, size: int) -> sparse.csr_array:
    matrix = sparse.csr_array((size, size))
    for start in range(0, len(information), _TERMS_AT_ONCE):
        part = slice(start, start + _TERMS_AT_ONCE)
        amounts = np.outer(np.sqrt(information[part]), SIGNS)
        starts = np.arange(0, amounts.size + 1, len(SIGNS), dtype=np.int32)
        terms = sparse.csr_array(
            (amounts.ravel(), unknowns[:, part].T.ravel(), starts), (len(amounts), size + 1)
        )
        matrix += (terms.T.tocsr() @ terms)[:size, :size]
    return matrix


def _grouped(values: Floats, information: Floats) -> Ints:
    """Returns the group of each unknown. The versions come first, oldest first."""
    versions = len(values) - PLACES
    by_information = np.argsort(-information[:versions])
    alone = [*by_information[:_HUBS], *range(versions, len(values))]
    rest = np.sort(by_information[_HUBS:])
    groups: list[Ints] = [np.array([each], dtype=np.int32) for each in alone]
    for era in np.array_split(rest, (GROUPS - _HUBS) // _GROUPS_AN_ERA):
        groups += np.array_split(era[np.argsort(values[era])].astype(np.int32), _GROUPS_AN_ERA)
    group_of = np.empty(len(values), dtype=np.int32)
    for number, members in enumerate(each for each in groups if len(each)):
        group_of[members] = number
    return group_of
