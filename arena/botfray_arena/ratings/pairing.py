"""Picks the ladder match that will teach the fit the most about each bot's place in the field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np
from numpy.typing import NDArray

from botfray.comparison.fit import LOGIT_PER_ELO, Fit, Floats

# Some pairs are random, so that a bot meets styles far from its own strength too.
RANDOM_SHARE = 0.03


@dataclass(frozen=True)
class Candidate:
    version: int
    owner: int | None  # None for the house, which may hold several sides
    is_settled: bool = False
    members: frozenset[int] = frozenset()  # two owners that share one count as one


class Pairer:
    """Picks pairings from a fit, allowing for the matches that are queued but not yet fitted."""

    def __init__(self, fit: Fit, candidates: Sequence[Candidate], rng: Random) -> None:
        self._candidates = candidates
        self._rng = rng
        self._places = {candidate.version: place for place, candidate in enumerate(candidates)}
        field = list(self._places)
        rows = [fit.index[version] for version in field]
        contrasts = fit.contrasts(field, field, ~np.eye(len(field), dtype=bool))[:, rows]
        # Only unsettled places count. That of a house bot that everyone beats is never known.
        unsettled = np.array([not each.is_settled for each in candidates])
        self._wanted = unsettled if unsettled.any() else ~unsettled
        self._contrasts = contrasts[self._wanted]
        self._covariance = fit.covariance[np.ix_(rows, rows)] * LOGIT_PER_ELO**2
        strengths = fit.strengths[rows] * LOGIT_PER_ELO
        # What one match tells about a pair, averaged over how unsure their difference is.
        spread = np.sqrt(1 + np.pi / 8 * _differences(self._covariance))
        chances = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / spread / 2)
        self._information = chances * (1 - chances) / spread
        owners = np.array([each.owner or -1 - place for place, each in enumerate(candidates)])
        self._may_meet: NDArray[np.bool_] = owners[:, None] != owners
        held_by = defaultdict(list)
        for place, each in enumerate(candidates):
            for member in each.members:
                held_by[member].append(place)
        for places in held_by.values():
            if len(places) > 1:
                self._may_meet[np.ix_(places, places)] = False

    def expect(self, versions: Sequence[int], matches: int = 1) -> None:
        """Narrows the uncertainty as if these versions had already played each other."""
        places = [self._places[version] for version in versions if version in self._places]
        for first, second in combinations(places, 2):
            information = matches * 2 / len(versions) * self._information[first, second]
            pull = self._covariance[:, first] - self._covariance[:, second]
            variance = pull[first] - pull[second]
            self._covariance -= np.outer(pull, pull) * information / (1 + information * variance)

    def pick(self, side_counts: Sequence[int]) -> list[int]:
        """Returns the versions for one match, by side, or an empty list if there are too few."""
        pulls = self._contrasts @ self._covariance
        gains = (
            self._information
            * _differences(pulls.T @ pulls)
            / (1 + self._information * _differences(self._covariance))
        )
        if self._rng.random() < RANDOM_SHARE:
            gains = np.random.default_rng(self._rng.getrandbits(64)).random(gains.shape)
        openers = self._may_meet & self._wanted[:, None]
        if not openers.any():
            return []
        table = list(divmod(int(np.where(openers, gains, -1).argmax()), len(gains)))
        holders = len({each.owner or -each.version for each in self._candidates})
        size = self._rng.choice([n for n in side_counts if n <= holders] or [min(side_counts)])
        house = [place for place, each in enumerate(self._candidates) if each.owner is None]
        while len(table) < size:
            free = self._may_meet[table].all(axis=0)
            if free.any():
                table.append(int(np.where(free, gains[table].sum(axis=0), -1).argmax()))
            elif house:
                table.append(self._rng.choice(house))
            else:
                return []
        self._rng.shuffle(table)
        return [self._candidates[place].version for place in table]


def _differences(matrix: Floats) -> Floats:
    """Returns the variance of each pair's difference, given their covariance matrix."""
    diagonal = np.diag(matrix)
    return np.maximum(diagonal[:, None] + diagonal - 2 * matrix, 0)
