"""Whether a version could take a seat now: its runtime is installed, or it is online."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from botfray_arena.matches.waking import upload_problem
from botfray_arena.models import Gateway, Match, Presence, Seat, Version, Worker
from botfray_arena.models.matches import MatchQuerySet

# A remote bot that is offline for these is not blamed, however long it stays away.
PATIENT_KINDS = (Match.Kind.TRIAL, Match.Kind.LADDER)


def missing_runtimes() -> dict[str, str]:
    """Those that every online worker lacks, with how to get each."""
    lacks = list(Worker.objects.online().values_list("missing_runtimes", flat=True))
    first = lacks[0] if lacks else {}
    return {name: why for name, why in first.items() if all(name in each for each in lacks)}


def online_gateway() -> Gateway | None:
    return Gateway.objects.filter(online_until__gt=timezone.now()).order_by("started_at").last()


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
            return version.pk in online and not has_a_backlog(version)
        return not version.is_upload or (runs_uploads and version.runtime not in missing)

    return can_pair


def has_a_backlog(version: Version) -> bool:
    """A remote bot plays only so many matches at once, so no more than that wait for it."""
    if not version.is_remote:
        return False
    streams = Presence.objects.filter(version=version).values_list("streams", flat=True).first()
    waiting = Match.objects.filter(
        status=Match.Status.QUEUED, kind=Match.Kind.LADDER, seats__version=version
    )
    return waiting.count() >= max(1, streams or 0)


def no_shows() -> QuerySet[Version]:
    """Remote versions that have been offline for too long, while a gateway was there for them."""
    long_ago = timezone.now() - timedelta(seconds=settings.BOTFRAY_REMOTE_NO_SHOW_SECONDS)
    gateway = Gateway.objects.filter(online_until__gt=timezone.now(), started_at__lt=long_ago)
    remote = Version.objects.filter(Exists(gateway), runtime=Version.REMOTE_RUNTIME)
    return remote.exclude(presence__online_until__gt=long_ago)


def without_absent_bots(matches: MatchQuerySet) -> MatchQuerySet:
    """Leaves out the matches that must wait for a remote bot. A no-show's are played, and lost."""
    free = online_presences().filter(idle_streams__gt=0).values("version")
    absent = Seat.objects.filter(
        match=OuterRef("pk"), version__runtime=Version.REMOTE_RUNTIME
    ).exclude(version__in=free)
    awaited = absent.filter(Q(match__kind__in=PATIENT_KINDS) | ~Q(version__in=no_shows()))
    return matches.filter(Q(has_remote_bots=False) | ~Exists(awaited))
