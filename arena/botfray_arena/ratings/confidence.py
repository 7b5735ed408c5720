"""Decides when a rating stops being provisional and is ranked, and when it is settled.

A settled rating is precise enough that matchmaking no longer plays matches for its sake.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from botfray.comparison.estimates import Estimate

RANKED_MARGIN = 150
RANKED_MATCHES = 60
SETTLED_MARGIN = 50
SETTLED_MATCHES = 200
# House bots get their matches as opponents. They need only enough of their own to set the scale.
SETTLED_HOUSE_MATCHES = 10
# A rating that may be luck plays on to this many, which halves a settled interval.
CONFIRMED_MATCHES = 800


@dataclass(frozen=True)
class Progress:
    """How much is known of one version's strength."""

    estimate: Estimate | None  # None until it is fitted
    matches: int
    is_house: bool = False


def is_provisional(margin: float | None, matches: int, *, is_remote: bool = False) -> bool:
    """Returns whether a rating is too uncertain to be ranked.

    A remote bot must be measured in full, since it could go offline after a lucky start.
    """
    if is_remote:
        return not _is_measured(margin, matches)
    return margin is None or (margin > RANKED_MARGIN and matches < RANKED_MATCHES)


def unsettled_versions(field: Mapping[int, Progress]) -> set[int]:
    """Returns the ids of the versions that need more matches. `field` is keyed by version id."""
    leader = _narrow_leader(field)
    return {version for version, each in field.items() if not _is_settled(each, version == leader)}


def _is_measured(margin: float | None, matches: int) -> bool:
    return margin is not None and (margin <= SETTLED_MARGIN or matches >= SETTLED_MATCHES)


def _is_settled(progress: Progress, leads_narrowly: bool) -> bool:
    estimate, matches = progress.estimate, progress.matches
    if progress.is_house:
        return matches >= SETTLED_HOUSE_MATCHES
    if estimate is None:
        return False
    if leads_narrowly or estimate.is_moved_by_pooling:
        return matches >= CONFIRMED_MATCHES
    return _is_measured(estimate.margin, matches)


def _narrow_leader(field: Mapping[int, Progress]) -> int | None:
    """Returns the strongest version if its interval overlaps the runner-up's, or else None."""
    fitted = [(version, each.estimate) for version, each in field.items() if each.estimate]
    if len(fitted) < 2:
        return None
    (leader, first), (_, second) = sorted(fitted, key=lambda each: -each[1].elo)[:2]
    return leader if first.elo - first.margin < second.elo + second.margin else None
