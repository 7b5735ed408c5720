"""Keeps each ladder's fitted ratings up with its ledger."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import F, TextField
from django.db.models.functions import Cast

from botfray.comparison.elo import Sides
from botfray.comparison.estimates import Origin, estimate_ratings
from botfray.comparison.fit import Fit, fit_ratings
from botfray_arena.errors import logging_failure
from botfray_arena.ladders.ledger import rebuild_live_ratings
from botfray_arena.ladders.passing import passed_house_bots
from botfray_arena.ladders.standings import active_entries
from botfray_arena.models import Ladder, Rating, Version

# A ladder's fit may take up this share of the time, so that a huge one cannot hog the tick.
FITTING_SHARE = 0.1
_ENTRIES_A_READ = 20_000


@dataclass(frozen=True)
class _CachedFit:
    fit: Fit
    ledger_length: int
    fresh_until: float


# Pairing needs a fit's covariance, which is too large to be worth storing. The key holds more than
# the id, which a restored database could use again.
_cached_fits: dict[tuple[int, object], _CachedFit] = {}


def refit_stale_ladders() -> None:
    """Refits each ladder that has new results, unless it has used up its share of the time."""
    for ladder in Ladder.objects.filter(fitted_length__lt=F("ledger_length")):
        cached = _cached_fits.get((ladder.pk, ladder.created_at))
        if cached is None or time.monotonic() >= cached.fresh_until:
            with logging_failure(f"fit the ladder {ladder}"):
                refit(ladder)


def recent_fit(ladder: Ladder, versions: list[int]) -> tuple[Fit, int]:
    """Returns a fit that includes all these versions, and how many ledger entries it covers."""
    key = (ladder.pk, ladder.created_at)
    if key not in _cached_fits or not all(
        version in _cached_fits[key].fit.index for version in versions
    ):
        refit(ladder)
    return _cached_fits[key].fit, _cached_fits[key].ledger_length


def refit(ladder: Ladder) -> Fit:
    """Fits the ladder's ratings to its whole ledger, stores them, and returns the fit.

    It holds no lock while it reads and computes, so results go on being recorded.
    """
    began = time.monotonic()
    ladder.refresh_from_db(fields=["ledger_length"])
    length = ladder.ledger_length
    anchor = anchor_version(ladder)
    ratings = list(ladder.ratings.select_related("version__bot").order_by("pk"))
    predecessors = {rating.version_id: rating.predecessor_id for rating in ratings}
    newest = {rating.version.bot_id: rating.version_id for rating in ratings}
    for entry in active_entries(ladder):
        predecessors.setdefault(entry.version_id, newest.get(entry.bot_id))
    fit = fit_ratings(predecessors, _counted_results(ladder, length))
    origins = {r.version_id: Origin(r.version.bot_id, r.version.bot.entrant_id) for r in ratings}
    estimates = estimate_ratings(fit, origins, anchor.pk if anchor else None)
    passed = passed_house_bots(ladder.game, ratings, fit)
    with transaction.atomic():
        if Ladder.objects.filter(pk=ladder.pk, fitted_length__lte=length).update(
            fitted_length=length
        ):
            # An upsert, because bulk_update would hold the lock ten times as long.
            Rating.objects.bulk_create(
                [
                    Rating(
                        ladder=ladder,
                        version_id=version,
                        passed=passed.get(version, ""),
                        **asdict(estimate),
                    )
                    for version, estimate in estimates.items()
                ],
                update_conflicts=True,
                unique_fields=["ladder", "version"],
                update_fields=["elo", "own_elo", "margin", "passed"],
            )
    fresh_until = began + (time.monotonic() - began) / FITTING_SHARE
    _cached_fits[ladder.pk, ladder.created_at] = _CachedFit(fit, length, fresh_until)
    return fit


def anchor_version(ladder: Ladder) -> Version | None:
    """Returns the version that is rated 1500: the first of its anchor to play in this epoch.

    It stays the anchor when a later one takes over, so that the scale does not jump.
    """
    ratings = ladder.ratings.filter(version__bot__is_house=True, version__bot__name=ladder.anchor)
    first = ratings.select_related("version__bot__owner").order_by("pk").first()
    return first.version if first else None


def rebuild_ratings(ladder: Ladder) -> None:
    """Works out the ladder's live and fitted ratings again, from its ledger alone."""
    rebuild_live_ratings(ladder)
    refit(ladder)


def _counted_results(ladder: Ladder, length: int) -> Iterator[Sides]:
    """Yields the results in the ledger's first `length` entries, apart from voided ones."""
    ledger = ladder.ledger.filter(sequence__lte=length)
    voided = set(ledger.filter(is_voiding=True).values_list("match", flat=True))
    # Each read is short, since a long one keeps SQLite's writers waiting, and is parsed whole.
    for start in range(0, length, _ENTRIES_A_READ):
        page = ledger.filter(sequence__gt=start, sequence__lte=start + _ENTRIES_A_READ)
        rows = page.values_list("match", Cast("sides", TextField()))
        yield from json.loads(
            f"[{','.join(sides for match, sides in rows if match not in voided)}]"
        )
