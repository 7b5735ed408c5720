"""Puts matches in the queue, takes them out again, and describes the queue."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from botfray import games
from botfray.referee.limits import Limits
from botfray.rules.chance import fresh_seed
from botfray_arena.accounts.staff import require_staff
from botfray_arena.matches.waking import wake_after_commit
from botfray_arena.models import Account, Contest, DataPack, Ladder, Match, Seat, User, Version
from botfray_arena.models.visibility import organised_contests
from botfray_arena.workers import OnlineWorker, online_workers

# How many of the running matches, and of the waiting ones, `queue_status` lists.
MATCHES_LISTED = 20


@dataclass(frozen=True)
class MatchSpec:
    """Everything about a match but its players and its seed.

    The queue is shared fairly among requesters, so `requester` decides whose turn the match uses.
    """

    kind: Match.Kind
    game: str
    variant: str
    options: Mapping[str, object] = field(default_factory=dict)
    limits: Limits | None = None
    pack: DataPack | None = None
    ladder: Ladder | None = None
    requester: User | None = None
    contest: Contest | None = None
    is_withheld: bool = False


def ladder_spec(
    kind: Match.Kind,
    game: str,
    variant: str,
    contest: Contest | None,
    *,
    requester: User | None = None,
    ladder: Ladder | None = None,
) -> MatchSpec:
    """Returns the spec of a match under the rules of a ladder: a contest's, or the open site's."""
    options = games.get(game).variant(variant).ladder_options
    spec = MatchSpec(kind, game, variant, options, ladder=ladder, requester=requester)
    if contest is None:
        return spec
    spec = replace(spec, options=contest.options, limits=contest.limits, pack=contest.pack)
    if kind == Match.Kind.PRACTICE:
        return spec  # It is its owner's alone, so the contest's organisers do not see it.
    # What organisers try out would give their baselines away.
    is_withheld = (
        contest.pk in organised_contests(requester) if requester else contest.is_ladder_hidden
    )
    return replace(spec, contest=contest, is_withheld=is_withheld)


@transaction.atomic
def queue_match(
    spec: MatchSpec, sides: Sequence[Version], seed: int | None = None, **links: Any
) -> Match:
    """Queues a match with one version for each side.

    The caller, or else the tick, wakes a worker.
    """
    game = games.get(spec.game)
    variant = game.variant(spec.variant)
    match = Match.objects.create(
        kind=spec.kind,
        game=game.id,
        variant=variant.id,
        options=dict(spec.options),
        pack=spec.pack,
        limits=asdict(spec.limits or Limits.default_for(game)),
        seed=str(fresh_seed() if seed is None else seed),
        ladder=spec.ladder,
        requester=spec.requester,
        contest=spec.contest,
        is_withheld=spec.is_withheld,
        priority=Match.Kind.values.index(spec.kind),
        place=_fair_place(spec),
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


def queue_rotation(spec: MatchSpec, sides: Sequence[Version], **links: Any) -> list[Match]:
    """Queues a match for each rotation of the seats. They share a seed, so luck cancels out."""
    seed = fresh_seed()
    turns = (tuple(sides[shift:]) + tuple(sides[:shift]) for shift in range(len(sides)))
    return [queue_match(spec, seating, seed, **links) for seating in dict.fromkeys(turns)]


def _fair_place(spec: MatchSpec) -> int:
    """Returns a place behind the requester's own matches, but not behind others' whole backlogs."""
    queue = Match.objects.filter(status=Match.Status.QUEUED, kind=spec.kind)
    places = queue.order_by("place").values_list("place", flat=True)
    return max(places.first() or 0, places.filter(requester=spec.requester).last() or 0) + 1


def cancel_matches(matches: QuerySet[Match]) -> int:
    """Cancels those of the matches that have no result, and returns how many.

    A worker that is playing one of them finds its lease gone, and stops.
    """
    open_ones = [Match.Status.QUEUED, Match.Status.RUNNING, Match.Status.FAILED]
    return (
        _rows(matches)
        .filter(status__in=open_ones)
        .update(status=Match.Status.CANCELLED, lease_until=None, finished_at=timezone.now())
    )


def cancel_ladder_matches(user: User, matches: QuerySet[Match]) -> int:
    """Cancels the ladder matches among these, for staff, and returns how many.

    Matches of other kinds stay, since somebody waits for their results.
    """
    require_staff(user, "cancel a ladder match")
    return cancel_matches(matches.filter(kind=Match.Kind.LADDER))


def retry_matches(user: User, matches: QuerySet[Match]) -> int:
    """Queues the failed ones among these matches again, and returns how many.

    Staff may retry any, and a contest's organisers those of their contest.
    """
    if not matches.exists() or matches.exclude(contest__in=organised_contests(user)).exists():
        require_staff(user, "retry a failed match")
    retried = (
        _rows(matches)
        .filter(status=Match.Status.FAILED)
        .update(status=Match.Status.QUEUED, aborts=0, not_before=timezone.now(), finished_at=None)
    )
    wake_after_commit()
    return retried


def _rows(matches: QuerySet[Match]) -> QuerySet[Match]:
    """Returns the same matches without joins.

    PostgreSQL then checks an UPDATE's condition again if the row changes meanwhile.
    """
    return Match.objects.filter(pk__in=matches.values("pk"))


@dataclass(frozen=True)
class QueueStatus:
    workers: list[OnlineWorker]
    running: list[Match]
    waiting: dict[str, int]  # by kind
    next_up: list[Match]
    own_place: int | None  # of the user's first waiting match, from 1
    own_match: int | None


def queue_status(user: User | AnonymousUser) -> QueueStatus:
    """Returns the state of the queue, with the place of the user's first waiting match.

    Places follow priority. They are close but not exact, since each kind of match keeps a share of
    the workers, and only the matches that the user may see are counted.
    """
    queued = Match.objects.visible_to(user).waiting()
    counts = dict(queued.values_list("kind").annotate(Count("pk")))
    waiting = {kind.value: counts.get(kind, 0) for kind in Match.SLOT_KINDS}
    own_seats = Seat.objects.filter(match=OuterRef("pk"), owner__in=Account.objects.of(user))
    first_ids: list[int] = []
    ahead, own_place, own_match = 0, None, None
    for kind, count in waiting.items():
        queue = queued.filter(kind=kind).order_by("place", "id")
        first_ids += queue.listed_for(user).values_list("pk", flat=True)[:MATCHES_LISTED]
        if own_match is None and user.pk and (own := queue.filter(Exists(own_seats)).first()):
            level = queue.filter(place=own.place, pk__lte=own.pk).count()
            own_place, own_match = ahead + queue.filter(place__lt=own.place).count() + level, own.pk
        ahead += count
    matches = Match.objects.listed_for(user).with_players()
    first = matches.in_bulk(first_ids[:MATCHES_LISTED])
    return QueueStatus(
        workers=online_workers(user),
        running=list(matches.filter(status=Match.Status.RUNNING).order_by("-pk")[:MATCHES_LISTED]),
        waiting=waiting,
        next_up=[first[pk] for pk in first_ids[:MATCHES_LISTED]],
        own_place=own_place,
        own_match=own_match,
    )
