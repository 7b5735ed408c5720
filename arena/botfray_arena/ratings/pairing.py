"""Picks the ladder match that will teach the fit the most about each bot's place in the field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np
from numpy.typing import NDArray

from botfray.comparison.fit import LOGIT_PER_ELO, PRIOR_SD, Fit, rival_weights
from botfray.comparison.tally import Floats

# Some pairs are random, so that a bot meets styles far from its own strength too.
RANDOM_SHARE = 0.03
# A larger field is paired from a shortlist, since weighing every pair takes cubic time.
WHOLE_FIELD = 128
_PICKS_A_SHORTLIST = 8
_LEAST_KNOWN = 16
_NEAR_RIVALS = 4
_INFORMATION_A_MATCH = 0.2 * LOGIT_PER_ELO**2


@dataclass(frozen=True)
class Candidate:
    version: int
    owner: int | None  # None for the house, which may hold several sides
    is_settled: bool = False
    members: frozenset[int] = frozenset()  # two owners that share one count as one
    predecessor: int | None = None  # where it starts from, if the fit does not have it yet


class Pairer:
    """Picks pairings from a fit, allowing for the matches that are queued but not yet fitted."""

    def __init__(self, fit: Fit, candidates: Sequence[Candidate], rng: Random) -> None:
        self._fit, self._candidates, self._rng = fit, candidates, rng
        self._expected: Counter[tuple[int, ...]] = Counter()
        self._shortlist: _Shortlist | None = None
        self._picks = 0

    def expect(self, versions: Sequence[int], matches: int = 1) -> None:
        """Narrows the uncertainty as if these versions had already played each other."""
        self._expected[tuple(sorted(versions))] += matches
        if self._shortlist:
            self._shortlist.expect(versions, matches)

    def pick(self, side_counts: Sequence[int]) -> list[int]:
        """Returns the versions for one match, by side, or an empty list if there are too few."""
        is_large = len(self._candidates) > WHOLE_FIELD
        if self._shortlist is None or (is_large and self._picks % _PICKS_A_SHORTLIST == 0):
            chosen = self._worth_pairing() if is_large else self._candidates
            self._shortlist = _Shortlist(self._fit, chosen, self._rng)
            for versions, matches in self._expected.items():
                self._shortlist.expect(versions, matches)
        self._picks += 1
        return self._shortlist.pick(side_counts)

    def _worth_pairing(self) -> list[Candidate]:
        """Returns those of whom least is known, some rivals near each, the house and a few more."""
        everyone, rng = self._candidates, self._rng
        strengths, information = _known_of(self._fit, everyone)
        pending: Counter[int] = Counter()
        for versions, matches in self._expected.items():
            pending.update(dict.fromkeys(versions, matches))
        information += [_INFORMATION_A_MATCH * pending[each.version] for each in everyone]
        neediest = np.lexsort([information, np.array([each.is_settled for each in everyone])])
        chosen = {*neediest[:_LEAST_KNOWN], *rng.sample(range(len(everyone)), _LEAST_KNOWN)}
        for place in neediest[:_LEAST_KNOWN]:
            nearest = np.argpartition(np.abs(strengths - strengths[place]), WHOLE_FIELD // 2)
            chosen.update(rng.sample(list(nearest[: WHOLE_FIELD // 2]), _NEAR_RIVALS))
        return [
            each for place, each in enumerate(everyone) if place in chosen or each.owner is None
        ]


def _rows(fit: Fit, candidates: Sequence[Candidate]) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Returns each one's row in the fit, and which are new to it.

    A new one has its predecessor's row, or else -1.
    """
    is_new = [each.version not in fit.index for each in candidates]
    rows = [
        fit.index.get(each.version, -1 if each.predecessor is None else fit.index[each.predecessor])
        for each in candidates
    ]
    return np.array(rows, dtype=np.int32), np.array(is_new)


def _known_of(fit: Fit, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
    """Returns each one's strength and information, as a fit that included it would give them."""
    rows, is_new = _rows(fit, candidates)
    information = np.where(is_new, PRIOR_SD**-2, np.append(fit.information, 0)[rows])
    return np.append(fit.strengths, 0)[rows], information


def _covariance_of(fit: Fit, candidates: Sequence[Candidate]) -> Floats:
    rows, is_new = _rows(fit, candidates)
    covariance: Floats = np.diag(np.where(is_new, PRIOR_SD**2, 0.0))
    known = rows >= 0
    covariance[np.ix_(known, known)] += fit.covariance(rows[known], rows[known])
    return covariance


class _Shortlist:
    """Weighs every pair of some candidates."""

    def __init__(self, fit: Fit, candidates: Sequence[Candidate], rng: Random) -> None:
        self._candidates = candidates
        self._rng = rng
        self._places = {candidate.version: place for place, candidate in enumerate(candidates)}
        elos, information = _known_of(fit, candidates)
        own = np.eye(len(candidates), dtype=bool)
        weights = rival_weights(elos[:, None] - elos, information, ~own)
        totals = weights.sum(axis=1, keepdims=True)
        contrasts = own - weights / np.where(totals > 0, totals, 1)
        # Only unsettled places count. That of a house bot that everyone beats is never known.
        unsettled = np.array([not each.is_settled for each in candidates])
        self._wanted = unsettled if unsettled.any() else ~unsettled
        self._contrasts = contrasts[self._wanted]
        self._covariance = _covariance_of(fit, candidates) * LOGIT_PER_ELO**2
        strengths = elos * LOGIT_PER_ELO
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

    def expect(self, versions: Sequence[int], matches: int) -> None:
        places = [self._places[version] for version in versions if version in self._places]
        for first, second in combinations(places, 2):
            information = matches * 2 / len(versions) * self._information[first, second]
            pull = self._covariance[:, first] - self._covariance[:, second]
            variance = pull[first] - pull[second]
            self._covariance -= np.outer(pull, pull) * information / (1 + information * variance)

    def pick(self, side_counts: Sequence[int]) -> list[int]:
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
