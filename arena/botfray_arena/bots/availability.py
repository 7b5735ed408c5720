"""Says whether a version can play now, and which remote bots have been absent for too long.

An upload needs a worker that has its runtime, and can install its libraries. A remote bot needs
to be connected to a gateway.
"""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from botfray_arena.models import Gateway, Match, Presence, Seat, Version
from botfray_arena.models.matches import MatchQuerySet
from botfray_arena.workers import missing_runtimes, upload_problem

HEARTBEAT_SECONDS = 4
HEARTBEAT_LIFETIME = timedelta(seconds=5 * HEARTBEAT_SECONDS)
# The `error` of a match that waits for a worker to install a bot's libraries.
INDEX_IS_DOWN = (
    "The site's package index is out of reach, so libraries cannot be installed. That is no fault "
    "of the bot. The site keeps trying, and plays the match when the index is back."
)


def online_gateway() -> Gateway | None:
    """Returns the gateway that started last among those that are online, or None."""
    return Gateway.objects.filter(online_until__gt=timezone.now()).order_by("started_at").last()


def steady_gateways() -> QuerySet[Gateway]:
    """Returns the gateways whose heartbeat is so recent that their reports can be trusted."""
    soon = timezone.now() + timedelta(seconds=2 * HEARTBEAT_SECONDS)
    return Gateway.objects.filter(online_until__gt=soon)


def reachable_since() -> datetime | None:
    """Returns since when remote bots could have been connected, or None if no gateway is up.

    That is the start of the oldest steady gateway, plus the grace that bots get to reconnect.
    """
    started = steady_gateways().aggregate(first=Min("started_at"))["first"]
    return started + timedelta(seconds=settings.BOTFRAY_REMOTE_GRACE_SECONDS) if started else None


def last_seen(versions: Collection[Version]) -> datetime | None:
    """Returns when any of these offline bots was last online, or None if none ever was."""
    presences = Presence.objects.filter(version__in=versions).order_by("online_until")
    return presences.values_list("online_until", flat=True).last()


def online_presences() -> QuerySet[Presence]:
    return Presence.objects.filter(online_until__gt=timezone.now())


def is_online(version: Version) -> bool:
    return online_presences().filter(version=version).exists()


def why_unavailable(version: Version) -> str:
    """Returns why the version cannot play now, for its owner to read. It is empty if it can."""
    if version.is_remote:
        return "" if is_online(version) else "It is offline. `botfray connect` brings it online."
    if version.is_upload and (absence := missing_runtimes().get(version.runtime)):
        return f"The server cannot run it yet, and its operator can mend that. {absence}"
    return ""


def pairing_filter() -> Callable[[Version], bool]:
    """Returns a function that says whether matchmaking may pair a version now.

    The function makes a query only for a remote bot that is online.
    """
    runs_uploads, missing = not upload_problem(), missing_runtimes()
    online = set(online_presences().values_list("version", flat=True))

    def can_pair(version: Version) -> bool:
        if version.is_remote:
            return version.pk in online and takes_a_pairing(version)
        return not version.is_upload or (runs_uploads and version.runtime not in missing)

    return can_pair


def takes_a_pairing(remote: Version) -> bool:
    """Returns whether a remote bot is connected, is not leaving, and has a stream to spare.

    A pairing binds the bot, so it gets no more queued ladder matches than it has streams.
    """
    staying = online_presences().filter(version=remote).exclude(leaving_until__gt=timezone.now())
    streams = staying.values_list("streams", flat=True).first() or 0
    waiting = Match.objects.filter(
        status=Match.Status.QUEUED, kind=Match.Kind.LADDER, seats__version=remote
    )
    return waiting.count() < streams


def no_show_cutoff() -> datetime:
    """Returns the time before which a wait for a remote bot must have begun to be over now."""
    return timezone.now() - timedelta(seconds=settings.BOTFRAY_REMOTE_NO_SHOW_SECONDS)


def offline_seats() -> QuerySet[Seat]:
    """Returns the seats, in any match, of the remote bots that are offline."""
    remote = Seat.objects.filter(version__runtime=Version.REMOTE_RUNTIME)
    return remote.exclude(version__in=online_presences().values("version"))


def overdue_seats() -> QuerySet[Seat]:
    """Returns the seats whose remote bots have stayed away too long, though a gateway was up.

    A trial waits for ever. A ladder match counts from its pairing, so that a bot cannot put it off
    by connecting for a moment now and then.
    """
    cutoff = no_show_cutoff()
    seen_lately = Presence.objects.filter(online_until__gt=cutoff).values("version")
    return offline_seats().filter(
        Exists(steady_gateways().filter(started_at__lt=cutoff)),
        ~Q(match__kind=Match.Kind.TRIAL),
        ~Q(version__in=seen_lately)
        | Q(match__kind=Match.Kind.LADDER, match__created_at__lt=cutoff),
    )


def no_show_seats() -> QuerySet[Seat]:
    """Returns the overdue seats that forfeit.

    A seat in a ladder match is excused if the gateway restarted after the pairing, or if an attempt
    was aborted.
    """
    up_since_pairing = steady_gateways().filter(started_at__lte=OuterRef("match__created_at"))
    return overdue_seats().filter(
        ~Q(match__kind=Match.Kind.LADDER) | Q(Exists(up_since_pairing), match__error="")
    )


def without_absent_bots(matches: MatchQuerySet) -> MatchQuerySet:
    """Leaves out the matches that must wait for a remote bot to have an idle stream.

    A match whose bot is a no-show stays in, so that a worker takes it and records the forfeit.
    """
    free = online_presences().filter(idle_streams__gt=0).values("version")
    absent = Seat.objects.filter(
        match=OuterRef("pk"), version__runtime=Version.REMOTE_RUNTIME
    ).exclude(version__in=free)
    awaited = absent.exclude(Exists(no_show_seats().filter(pk=OuterRef("pk"))))
    return matches.filter(Q(has_remote_bots=False) | ~Exists(awaited))


def versions_awaiting_index() -> set[int]:
    """Returns the ids of the versions that wait for the package index, which no ladder pairs."""
    seats = Seat.objects.filter(
        match__status__in=[Match.Status.QUEUED, Match.Status.RUNNING],
        match__error=INDEX_IS_DOWN,
        version__build__lock__gt="",
    )
    return set(seats.values_list("version", flat=True))
