"""The queue as a person sees it."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser
from django.db.models import Count, Exists, OuterRef

from botfray_arena.models import Match, Seat, User, Worker

SHOWN = 20


@dataclass(frozen=True)
class Overview:
    workers: list[Worker]
    running: list[Match]
    waiting: dict[str, int]  # by kind
    next_up: list[Match]
    own_place: int | None  # of the user's first waiting match, from 1
    own_match: int | None


def queue_overview(user: User | AnonymousUser) -> Overview:
    """Places follow priority. They are close, not exact: each kind keeps a share of the workers."""
    queued = Match.objects.waiting()
    counts = dict(queued.values_list("kind").annotate(Count("pk")))
    waiting = {kind.value: counts.get(kind, 0) for kind in Match.Kind}
    own_seats = Seat.objects.filter(match=OuterRef("pk"), owner=user.pk or 0)
    first_ids: list[int] = []
    ahead, own_place, own_match = 0, None, None
    for kind, count in waiting.items():
        line = queued.filter(kind=kind).order_by("place", "id")
        first_ids += line.values_list("pk", flat=True)[:SHOWN]
        if own_match is None and user.pk and (own := line.filter(Exists(own_seats)).first()):
            level = line.filter(place=own.place, pk__lte=own.pk).count()
            own_place, own_match = ahead + line.filter(place__lt=own.place).count() + level, own.pk
        ahead += count
    matches = Match.objects.with_players()
    first = matches.in_bulk(first_ids[:SHOWN])
    return Overview(
        workers=list(Worker.objects.online().order_by("name")),
        running=list(matches.filter(status=Match.Status.RUNNING).order_by("-pk")[:SHOWN]),
        waiting=waiting,
        next_up=[first[pk] for pk in first_ids[:SHOWN]],
        own_place=own_place,
        own_match=own_match,
    )
