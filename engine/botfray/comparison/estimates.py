"""Turns a fit into the Elo and the interval that a ladder shows.

Among twenty copies of one bot, the luckiest looks 40 Elo stronger than it is. No source is read to
find copies, since one comment would hide them. Instead, each version is pooled with its peers: the
owner's other versions, under any name, that the results cannot tell apart from it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from botfray.comparison.fit import Z_95, Fit, rival_weights
from botfray.comparison.tally import Floats, Ints

# Pairing by the estimates themselves makes their errors this much larger than the fit reckons.
PAIRING_ERROR_FACTOR = 1.07
# Versions that are further apart than this many standard errors tell nothing about each other.
PEER_DISTANCE = 3.5
# How much peers truly differ, as a standard deviation in Elo, with the prior chance of each.
SPREADS = {0.0: 0.4, 25.0: 0.1, 50.0: 0.2, 100.0: 0.3}
# A version may also stand apart from peers that agree among themselves.
BREAKTHROUGH_SD = 300.0
BREAKTHROUGH_CHANCE = 0.15
POOLING_TOLERANCE = 10.0
# A large field's mean is taken from a sample, which shrinks as versions pile up. It stays as large
# as is affordable, since a tiny change in an error can move a version across PEER_DISTANCE.
MOST_RIVALS, FEWEST_RIVALS = 1_024, 256
MOST_CELLS = 12_800_000  # versions times rivals
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, slots=True)
class Origin:
    bot: int
    owner: int | None  # None for the house, whose bots are not pooled


@dataclass(frozen=True, slots=True)
class Estimate:
    elo: float
    own_elo: float  # before pooling
    margin: float  # half the 95% interval of its place in the field

    @property
    def is_moved_by_pooling(self) -> bool:
        """Returns whether pooling changed the rating, which suggests luck or a true difference."""
        return abs(self.elo - self.own_elo) > POOLING_TOLERANCE


def estimate_ratings(
    fit: Fit, origins: Mapping[int, Origin], anchor: int | None
) -> dict[int, Estimate]:
    """Returns the estimate of each version that has played, by its id.

    `origins` lists them in the order of their first matches. The field is each bot's newest
    version, so that nothing but the ledger decides a rating.
    """
    versions = list(origins)
    variances = PAIRING_ERROR_FACTOR**2 * _variances_of_places(fit, origins)
    own_elos = np.array([fit.elo(version, anchor) for version in versions])
    elos = own_elos.copy()
    by_owner = defaultdict(list)
    for row, origin in enumerate(origins.values()):
        by_owner[origin.owner].append(row)
    for owner, rows in by_owner.items():
        if owner is not None and len(rows) > 1:
            parts = _parts(len(rows), len(rows))
            elos[rows] = np.concatenate(
                [_pooled(own_elos[rows], variances[rows], part) for part in parts]
            )
    # Pooling never narrows an interval, which must hold for a version that has truly changed too.
    margins = Z_95 * np.sqrt(variances + (elos - own_elos) ** 2)
    figures = np.column_stack([elos, own_elos, margins]).tolist()
    return {version: Estimate(*each) for version, each in zip(versions, figures, strict=True)}


def _variances_of_places(fit: Fit, origins: Mapping[int, Origin]) -> Floats:
    """Returns the variance of each version's lead over the mean of its rivals."""
    rows, bots = fit.rows(origins), np.array([origin.bot for origin in origins.values()])
    newest = np.array(list({bot: place for place, bot in enumerate(bots)}.values()), dtype=int)
    most = min(MOST_RIVALS, max(FEWEST_RIVALS, MOST_CELLS // max(1, len(rows))))
    sample, shares = _sample(fit.strengths[rows[newest]], most)
    field, field_bots = rows[newest[sample]], bots[newest[sample]]
    strengths, information = fit.strengths[rows], shares * fit.information[field]

    def weights_of(own: Ints | slice, some: Ints | slice) -> Floats:
        gaps = strengths[own, None] - fit.strengths[field[some]]
        return rival_weights(gaps, information[some], bots[own, None] != field_bots[some])

    # The whole table of versions by rivals would be large, so each sum takes it in parts.
    totals, of_means, shared = np.zeros((3, len(rows)))
    within, everyone = fit.covariance(field, field), slice(None)
    for own in _parts(len(rows), len(field)):
        weights = weights_of(own, everyone)
        totals[own], of_means[own] = weights.sum(axis=1), (weights @ within * weights).sum(axis=1)
    for some in _parts(len(field), len(rows)):
        shared += (fit.covariance(rows, field[some]) * weights_of(everyone, some)).sum(axis=1)
    totals[totals == 0] = 1
    return fit.variances[rows] - 2 * shared / totals + of_means / totals**2


def _sample(strengths: Floats, most: int) -> tuple[Ints, Floats]:
    """Returns a sample of the field, and how many bots each of its members stands for.

    It is densest at both ends, where one rival may be all that a version has within range.
    """
    size, order = len(strengths), np.argsort(strengths).astype(np.int32)
    if size <= most:
        return order, np.ones(size)
    spacing = (1 - np.cos(np.linspace(0, np.pi, most))) / 2
    ranks = np.unique(np.rint(spacing * (size - 1)).astype(int))
    return order[ranks], np.gradient(ranks)


def _parts(rows: int, columns: int) -> list[Ints]:
    """Splits a table's rows into parts, so that no part takes much memory."""
    return np.array_split(np.arange(rows, dtype=np.int32), 1 + rows * columns // _CELLS_AT_ONCE)


def _pooled(strengths: Floats, variances: Floats, part: Ints) -> Floats:
    """Returns the posterior mean of some of one owner's versions, given what each showed alone.

    A version's prior comes from its peers, by the random-effects model of meta-analysis, averaged
    over how much they might truly differ.
    """
    gaps = strengths - strengths[part, None]
    peers = gaps**2 <= PEER_DISTANCE**2 * (variances + variances[part, None])
    peers[np.arange(len(part)), part] = False
    pooled, rows = strengths[part], peers.any(axis=1)
    gaps, peers, own = gaps[rows], peers[rows], variances[part][rows]
    log_weights, shifts = [], []
    for spread, chance in SPREADS.items():
        precisions = peers / (variances + spread**2)
        total = precisions.sum(axis=1)
        mean = (precisions * gaps).sum(axis=1) / total
        # How well this spread explains the peers, whatever their mean is.
        misfit = (precisions * (gaps - mean[:, None]) ** 2).sum(axis=1)
        misfit += peers @ np.log(variances + spread**2) + np.log(total)
        for step, share in ((0.0, 1 - BREAKTHROUGH_CHANCE), (BREAKTHROUGH_SD, BREAKTHROUGH_CHANCE)):
            variance = own + 1 / total + spread**2 + step**2
            surprise = mean**2 / variance + np.log(variance)
            log_weights.append(np.log(chance * share) - (misfit + surprise) / 2)
            shifts.append(mean * own / variance)
    weights = np.exp(log_weights - np.max(log_weights, axis=0))
    pooled[rows] += np.average(shifts, axis=0, weights=weights)
    return pooled
