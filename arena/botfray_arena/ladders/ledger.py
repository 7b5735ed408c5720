"""The ordered record of rated results, and the live ratings that follow from it."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, Subquery

from botfray.comparison.elo import Sides
from botfray_arena.models import Ladder, LedgerEntry, Match, Rating, Seat, Version
from botfray_arena.ratings.live import Standing, elo_changes, points_won


def append_result(ladder: Ladder, match: Match) -> None:
    """Adds a match to the ledger and moves the live ratings, in the transaction that records it.

    It sets the ratings on the match's prefetched seats, which the caller then saves.
    """
    sides = [[seat.version_id, seat.rank or 0] for seat in match.sides]
    _append(ladder, match, sides, is_voiding=False)
    versions = [seat.version for seat in match.sides]
    ratings = {r.version_id: r for r in ladder.ratings.filter(version__in=versions)}
    for version in versions:
        if version.pk not in ratings:
            earlier = ladder.ratings.filter(version__bot=version.bot_id).order_by("-pk").first()
            ratings[version.pk] = _first_rating(ladder, version.pk, earlier)
    changes = _count(sides, ratings)
    Rating.objects.bulk_create(
        ratings.values(),
        update_conflicts=True,
        unique_fields=["ladder", "version"],
        update_fields=["live_elo", "matches", "points"],
    )
    for seat in match.seats.all():
        seat.live_elo, seat.elo_change = ratings[seat.version_id].live_elo, changes[seat.version_id]


def append_voiding(match: Match) -> None:
    """Takes back what a match did to the ratings, if it was rated."""
    result = match.ledger_entries.filter(is_voiding=False).first()
    if result is None:
        return
    _append(result.ladder, match, result.sides, is_voiding=True)
    changes = {seat.version_id: seat.elo_change or 0.0 for seat in Seat.objects.filter(match=match)}
    ratings = {r.version_id: r for r in result.ladder.ratings.filter(version__in=changes)}
    _take_back(result.sides, ratings, changes)
    Rating.objects.bulk_update(ratings.values(), ["live_elo", "matches", "points"])


def replay_ledger(ladder: Ladder) -> dict[int, Rating]:
    """Returns the live ratings that follow from the ledger alone, by version id, unsaved."""
    bots = dict(Version.objects.filter(bot__game=ladder.game).values_list("pk", "bot"))
    voided = set(ladder.ledger.filter(is_voiding=True).values_list("match", flat=True))
    ratings: dict[int, Rating] = {}
    newest: dict[int, Rating] = {}
    to_take_back: dict[int, dict[int, float]] = {}
    entries = ladder.ledger.order_by("sequence").values_list("match", "is_voiding", "sides")
    for match, is_voiding, sides in entries.iterator():
        if is_voiding:
            _take_back(sides, ratings, to_take_back.pop(match))
            continue
        for version, _ in sides:
            if version not in ratings:
                rating = _first_rating(ladder, version, newest.get(bots[version]))
                ratings[version] = newest[bots[version]] = rating
        changes = _count(sides, ratings)
        if match in voided:
            to_take_back[match] = changes
    return ratings


@transaction.atomic
def rebuild_live_ratings(ladder: Ladder) -> None:
    Ladder.objects.filter(pk=ladder.pk).update(fitted_length=0)
    ratings = replay_ledger(ladder)
    ladder.ratings.all().delete()
    Rating.objects.bulk_create(ratings.values())


def _append(ladder: Ladder, match: Match, sides: Sides, *, is_voiding: bool) -> None:
    # The update locks the ladder's row, so that results take turns from here to their commit.
    row = Ladder.objects.filter(pk=ladder.pk)
    row.update(ledger_length=F("ledger_length") + 1)
    LedgerEntry.objects.create(
        ladder=ladder,
        sequence=Subquery(row.values("ledger_length")),
        match=match,
        sides=sides,
        is_voiding=is_voiding,
    )


def _first_rating(ladder: Ladder, version: int, predecessor: Rating | None) -> Rating:
    """Returns a version's first rating, which starts from that of the bot's version before it."""
    rating = Rating(ladder=ladder, version_id=version)
    if predecessor is not None:
        rating.predecessor_id = predecessor.version_id
        rating.live_elo, rating.elo = predecessor.live_elo, predecessor.elo
    return rating


def _count(sides: Sides, ratings: Mapping[int, Rating]) -> dict[int, float]:
    """Applies one result to the live ratings, and returns the change of each version."""
    standings = {v: Standing(ratings[v].live_elo, ratings[v].matches) for v, _ in sides}
    changes = elo_changes(sides, standings)
    for version, change in changes.items():
        ratings[version].live_elo += change
        ratings[version].matches += 1
        ratings[version].points += points_won(sides, version)
    return changes


def _take_back(sides: Sides, ratings: Mapping[int, Rating], changes: Mapping[int, float]) -> None:
    for version, change in changes.items():
        ratings[version].live_elo -= change
        ratings[version].matches -= 1
        ratings[version].points -= points_won(sides, version)
