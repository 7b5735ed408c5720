"""Keeps each ladder's fitted ratings up with its ledger."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import F, TextField
from django.db.models.functions import Cast

from botfray.comparison.estimates import Estimate, Origin, estimate_ratings
from botfray.comparison.fit import DenseHessian, Fit, HessianOf, fit_ratings
from botfray.comparison.tally import Tally, add_tallies, tally_table
from botfray_arena.errors import logging_failure
from botfray_arena.ladders.ledger import rebuild_live_ratings
from botfray_arena.ladders.passing import passed_house_bots
from botfray_arena.models import Ladder, Rating, Version

# A ladder's fit may take up this share of the time, so that a huge one cannot hog a core.
FITTING_SHARE = 0.1
# A ladder with more versions than this gets the sparse fit.
DENSE_VERSIONS = 1_000
# On such a ladder, a replaced version's rating is stored again only when it has moved this far.
STALE_ELO = 0.5
_ENTRIES_A_READ = 20_000
_RATINGS_A_WRITE = 500
_NO_BRACKETS = str.maketrans("", "", "[]")


@dataclass(frozen=True)
class LadderFit:
    fit: Fit
    newest: Mapping[int, int]  # each bot's last version in the fit
    ledger_length: int
    tally: Tally  # of that much of the ledger, so that the next fit reads only what is new
    fresh_until: float


# Pairing needs a fit's covariance, which is too large to be worth storing. The key holds more than
# the id, which a restored database could use again.
_cached_fits: dict[tuple[int, object], LadderFit] = {}
_fitting: dict[int, threading.RLock] = defaultdict(threading.RLock)


def refit_stale_ladders() -> None:
    """Refits each ladder that has new results, unless it has used up its share of the time."""
    for ladder in Ladder.objects.filter(fitted_length__lt=F("ledger_length")):
        cached = _cached_fits.get(_key(ladder))
        if cached is None or time.monotonic() >= cached.fresh_until:
            with logging_failure(f"fit the ladder {ladder}"):
                refit(ladder)


def recent_fit(ladder: Ladder) -> LadderFit:
    """Returns the last fit, which may lack the newest versions and results."""
    cached = _cached_fits.get(_key(ladder))
    # Where two beats run, the other may have made every fit since.
    is_behind = cached and cached.ledger_length < ladder.fitted_length
    if cached and not (is_behind and time.monotonic() >= cached.fresh_until):
        return cached
    with _fitting[ladder.pk]:
        latest = _cached_fits.get(_key(ladder))
        return latest if latest and latest is not cached else refit(ladder)


def refit(ladder: Ladder) -> LadderFit:
    """Fits the ladder's ratings to its whole ledger, and stores them.

    It holds no database lock while it reads and computes, so results go on being recorded.
    """
    with _fitting[ladder.pk]:
        began = time.monotonic()
        ladder.refresh_from_db(fields=["ledger_length"])
        length = ladder.ledger_length
        tally = _tally(ladder, length)
        origins, predecessors, guesses = _rated_versions(ladder)
        fit = fit_ratings(predecessors, tally, guesses=guesses, hessian_of=_hessian_of(origins))
        anchor = anchor_version(ladder)
        estimates = estimate_ratings(fit, origins, anchor.pk if anchor else None)
        newest = {origin.bot: version for version, origin in origins.items()}
        passed = passed_house_bots(ladder, origins, fit)
        _store(ladder, length, estimates, passed, set(newest.values()))
        fresh_until = began + (time.monotonic() - began) / FITTING_SHARE
        _cached_fits[_key(ladder)] = LadderFit(fit, newest, length, tally, fresh_until)
        return _cached_fits[_key(ladder)]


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
    _cached_fits.pop(_key(ladder), None)
    refit(ladder)


def _key(ladder: Ladder) -> tuple[int, object]:
    return ladder.pk, ladder.created_at


def _hessian_of(origins: Mapping[int, Origin]) -> HessianOf:
    if len(origins) <= DENSE_VERSIONS:
        return DenseHessian
    # SciPy takes 30 MB, which workers and small sites are spared.
    from botfray_arena.ratings.sparse import SparseHessian

    return SparseHessian


def _rated_versions(
    ladder: Ladder,
) -> tuple[dict[int, Origin], dict[int, int | None], dict[int, float]]:
    """Returns each version's origin, predecessor and last known strength, oldest first."""
    predecessors: dict[int, int | None] = {}
    origins, elos = {}, {}
    rows = ladder.ratings.order_by("pk").values_list(
        "version", "predecessor", "version__bot", "version__bot__owner", "version__bot__is_house",
        "own_elo", "live_elo",
    )  # fmt: skip
    for version, predecessor, bot, owner, is_house, own_elo, live_elo in rows:
        origins[version] = Origin(bot, None if is_house else owner)
        predecessors[version] = predecessor
        elos[version] = live_elo if own_elo is None else own_elo
    mean = sum(elos.values()) / max(1, len(elos))
    return origins, predecessors, {version: elo - mean for version, elo in elos.items()}


def _tally(ladder: Ladder, length: int) -> Tally:
    """Returns the tally of the ledger's first `length` entries."""
    cached = _cached_fits.get(_key(ladder))
    if cached and cached.ledger_length <= length:
        return add_tallies([cached.tally, *_read_ledger(ladder, cached.ledger_length, length)])
    return add_tallies(list(_read_ledger(ladder, 0, length)))


def _read_ledger(ladder: Ladder, after: int, last: int) -> Iterator[Tally]:
    # Each read is short, since a long one keeps SQLite's writers waiting, and is parsed whole.
    for start in range(after, last, _ENTRIES_A_READ):
        end = min(last, start + _ENTRIES_A_READ)
        page = ladder.ledger.filter(sequence__gt=start, sequence__lte=end)
        by_size = defaultdict(list)
        for is_voiding, sides in page.values_list("is_voiding", Cast("sides", TextField())):
            by_size[sides.count("[") - 1].append((sides, -1.0 if is_voiding else 1.0))
        for count, entries in by_size.items():
            texts, times = zip(*entries, strict=True)
            # As JSON, a million results would make three million lists.
            numbers = np.fromstring(",".join(texts).translate(_NO_BRACKETS), np.int32, sep=",")
            yield tally_table(numbers.reshape(-1, count, 2), np.array(times))


def _store(
    ladder: Ladder,
    length: int,
    estimates: Mapping[int, Estimate],
    passed: Mapping[int, str],
    newest: set[int],
) -> None:
    """Stores the ratings that have moved, unless a later fit has been stored."""
    replaced = [version for version in estimates if version not in newest]
    if len(estimates) > DENSE_VERSIONS:
        stored = ladder.ratings.exclude(own_elo=None).values_list(
            "version", "elo", "margin", "passed"
        )
        near = {
            version
            for version, elo, margin, was in stored
            if (new := estimates.get(version))
            and margin is not None
            and max(abs(new.elo - elo), abs(new.margin - margin)) < STALE_ELO
            and was == passed.get(version, "")
        }
        replaced = [version for version in replaced if version not in near]

    def write(versions: Sequence[int], fitted_length: int | F) -> None:
        rows = [_rating(ladder, each, estimates[each], passed.get(each, "")) for each in versions]
        with transaction.atomic():
            latest = Ladder.objects.filter(pk=ladder.pk, fitted_length__lte=length)
            if latest.update(fitted_length=fitted_length):
                # An upsert, because bulk_update would hold the lock ten times as long.
                Rating.objects.bulk_create(
                    rows,
                    update_conflicts=True,
                    unique_fields=["ladder", "version"],
                    update_fields=["elo", "own_elo", "margin", "passed"],
                )

    # Results wait for each write, so a long history goes a part at a time.
    for start in range(0, len(replaced), _RATINGS_A_WRITE):
        write(replaced[start : start + _RATINGS_A_WRITE], F("fitted_length"))
    write(sorted(newest), length)


def _rating(ladder: Ladder, version: int, estimate: Estimate, passed: str) -> Rating:
    figures = {"elo": estimate.elo, "own_elo": estimate.own_elo, "margin": estimate.margin}
    return Rating(ladder_id=ladder.pk, version_id=version, passed=passed, **figures)
