"""Puts matches in the queue, and takes them out again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray import games
from botfray.referee.limits import Limits
from botfray.rules.chance import fresh_seed
from botfray_arena.errors import NotAllowedError
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import DataPack, Ladder, Match, Seat, User, Version


@dataclass(frozen=True)
class Terms:
    """What a set of matches have in common. `requester` is who they wait in line as."""

    kind: Match.Kind
    game: str
    variant: str
    options: Mapping[str, object] = field(default_factory=dict)
    limits: Limits | None = None
    pack: DataPack | None = None
    ladder: Ladder | None = None
    requester: User | None = None


@transaction.atomic
def queue_match(
    terms: Terms, sides: Sequence[Version], seed: int | None = None, **links: Any
) -> Match:
    """Takes a version for each side. The caller wakes a worker, or leaves that to the tick."""
    game = games.get(terms.game)
    variant = game.variant(terms.variant)
    match = Match.objects.create(
        kind=terms.kind,
        game=game.id,
        variant=variant.id,
        options=dict(terms.options),
        pack=terms.pack,
        limits=asdict(terms.limits or Limits.default_for(game)),
        seed=str(fresh_seed() if seed is None else seed),
        ladder=terms.ladder,
        requester=terms.requester,
        priority=Match.Kind.values.index(terms.kind),
        place=_fair_place(terms),
        has_uploads=any(version.is_upload for version in sides),
        has_remote_bots=any(version.is_remote for version in sides),
        **links,
    )
    Seat.objects.bulk_create(
        Seat(
            match=match,
            number=number,
            side=side,
            version=sides[side],
            bot_id=sides[side].bot_id,
            owner_id=sides[side].bot.owner_id,
        )
        for number, side in enumerate(variant.sides(variant.seats_for(len(sides))))
    )
    return match


def queue_rotation(terms: Terms, sides: Sequence[Version], **links: Any) -> list[Match]:
    """One match for each way round the table, all with one seed, so that luck and seats cancel."""
    seed = fresh_seed()
    turns = (tuple(sides[shift:]) + tuple(sides[:shift]) for shift in range(len(sides)))
    return [queue_match(terms, seating, seed, **links) for seating in dict.fromkeys(turns)]


def _fair_place(terms: Terms) -> int:
    """Behind the requester's own matches, but not behind the whole backlog of anyone else."""
    queue = Match.objects.filter(status=Match.Status.QUEUED, kind=terms.kind)
    places = queue.order_by("place").values_list("place", flat=True)
    return max(places.first() or 0, places.filter(requester=terms.requester).last() or 0) + 1


def cancel_matches(matches: QuerySet[Match]) -> int:
    """A worker that is playing one of them finds its lease gone, and stops."""
    open_ones = [Match.Status.QUEUED, Match.Status.RUNNING, Match.Status.FAILED]
    return (
        _rows(matches)
        .filter(status__in=open_ones)
        .update(status=Match.Status.CANCELLED, lease_until=None, finished_at=timezone.now())
    )


def retry_matches(user: User, matches: QuerySet[Match]) -> int:
    if not user.is_staff:
        raise NotAllowedError("Only staff can retry a failed match.")
    retried = (
        _rows(matches)
        .filter(status=Match.Status.FAILED)
        .update(status=Match.Status.QUEUED, aborts=0, not_before=timezone.now(), finished_at=None)
    )
    wake_after_commit()
    return retried


def _rows(matches: QuerySet[Match]) -> QuerySet[Match]:
    """Without joins, so that PostgreSQL checks the status again if the row changes meanwhile."""
    return Match.objects.filter(pk__in=matches.values("pk"))
