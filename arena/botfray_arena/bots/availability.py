"""Whether a version could take a seat now: its runtime is installed, or it is online."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from botfray_arena.matches.waking import upload_problem
from botfray_arena.models import Gateway, Match, Presence, Seat, Version, Worker
from botfray_arena.models.matches import MatchQuerySet

HEARTBEAT_SECONDS = 4
BELIEVED_FOR = timedelta(seconds=5 * HEARTBEAT_SECONDS)


def missing_runtimes() -> dict[str, str]:
    """Those that every online worker lacks, with how to get each."""
    lacks = list(Worker.objects.online().values_list("missing_runtimes", flat=True))
    first = lacks[0] if lacks else {}
    return {name: why for name, why in first.items() if all(name in each for each in lacks)}


def online_gateway() -> Gateway | None:
    return Gateway.objects.filter(online_until__gt=timezone.now()).order_by("started_at").last()


def steady_gateways() -> QuerySet[Gateway]:
    """Those that reported so lately that no bot can seem offline for want of a report."""
    soon = timezone.now() + timedelta(seconds=2 * HEARTBEAT_SECONDS)
    return Gateway.objects.filter(online_until__gt=soon)


def reachable_since() -> datetime | None:
    """When remote bots had had time to connect to a gateway that is still up. None if none is."""
    started = steady_gateways().aggregate(first=Min("started_at"))["first"]
    return started + timedelta(seconds=settings.BOTFRAY_REMOTE_GRACE_SECONDS) if started else None


def last_seen(versions: Collection[Version]) -> datetime | None:
    """When any of these offline bots was last online, if one ever was."""
    presences = Presence.objects.filter(version__in=versions).order_by("online_until")
    return presences.values_list("online_until", flat=True).last()


def online_presences() -> QuerySet[Presence]:
    return Presence.objects.filter(online_until__gt=timezone.now())


def is_online(version: Version) -> bool:
    return online_presences().filter(version=version).exists()


def why_unavailable(version: Version) -> str:
    """Empty if it is available."""
    if version.is_remote:
        return "" if is_online(version) else "It is offline. `botfray connect` brings it online."
    if version.is_upload and (absence := missing_runtimes().get(version.runtime)):
        return f"The server cannot run it yet, and its operator can mend that. {absence}"
    return ""


def pairing_test() -> Callable[[Version], bool]:
    """Says whether the ladders should pair a version now, at no query for most."""
    runs_uploads, missing = not upload_problem(), missing_runtimes()
    online = set(online_presences().values_list("version", flat=True))

    def can_pair(version: Version) -> bool:
        if version.is_remote:
            return version.pk in online and takes_a_pairing(version)
        return not version.is_upload or (runs_uploads and version.runtime not in missing)

    return can_pair


def takes_a_pairing(remote: Version) -> bool:
    """A pairing binds a remote bot, so it must be connected, staying, and not too far behind."""
    staying = online_presences().filter(version=remote).exclude(leaving_until__gt=timezone.now())
    streams = staying.values_list("streams", flat=True).first() or 0
    waiting = Match.objects.filter(
        status=Match.Status.QUEUED, kind=Match.Kind.LADDER, seats__version=remote
    )
    return waiting.count() < streams


def no_show_cutoff() -> datetime:
    """Whatever began to wait for a remote bot before this has waited long enough."""
    return timezone.now() - timedelta(seconds=settings.BOTFRAY_REMOTE_NO_SHOW_SECONDS)


def offline_seats() -> QuerySet[Seat]:
    remote = Seat.objects.filter(version__runtime=Version.REMOTE_RUNTIME)
    return remote.exclude(version__in=online_presences().values("version"))


def overdue_seats() -> QuerySet[Seat]:
    """Those whose remote bots have been awaited for too long, while a gateway was there for them.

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
    """The overdue seats that forfeit. A ladder match that the platform let down is excused."""
    up_since_pairing = steady_gateways().filter(started_at__lte=OuterRef("match__created_at"))
    return overdue_seats().filter(
        ~Q(match__kind=Match.Kind.LADDER) | Q(Exists(up_since_pairing), match__error="")
    )


def without_absent_bots(matches: MatchQuerySet) -> MatchQuerySet:
    """Leaves out the matches that must wait for a remote bot. A no-show's are played, and lost."""
    free = online_presences().filter(idle_streams__gt=0).values("version")
    absent = Seat.objects.filter(
        match=OuterRef("pk"), version__runtime=Version.REMOTE_RUNTIME
    ).exclude(version__in=free)
    awaited = absent.exclude(Exists(no_show_seats().filter(pk=OuterRef("pk"))))
    return matches.filter(Q(has_remote_bots=False) | ~Exists(awaited))
