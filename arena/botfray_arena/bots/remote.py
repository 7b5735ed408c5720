"""Bots that run on their owner's machine: their versions, and what gateways say of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from botfray import games
from botfray.bundles.manifest import Manifest, as_bot_name
from botfray.errors import BotfrayError
from botfray_arena.bots.availability import online_presences
from botfray_arena.bots.submission import create_version
from botfray_arena.errors import NotAllowedError
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Entry, Gateway, Match, Presence, User, Version

HEARTBEAT_SECONDS = 4
_BELIEVED_FOR = timedelta(seconds=5 * HEARTBEAT_SECONDS)


@dataclass(frozen=True)
class Streams:
    total: int
    idle: int


@transaction.atomic
def register_remote(
    owner: User, name: str, game: str, variants: Sequence[str] = (), *, new_version: bool = False
) -> Version:
    """The bot's latest version, if that is remote and still fits. Otherwise a new one, on trial."""
    rules, name = games.get(game), as_bot_name(name)
    asked = list(dict.fromkeys(rules.variant(each) for each in variants or [""]))
    solo = [each for each in asked if not each.teams] or [
        each for each in rules.variants if not each.teams
    ][:1]
    if not solo:
        raise BotfrayError(f"{rules.name} has only team variants, which remote bots cannot enter.")
    wanted = [each.id for each in solo]
    owner.lock()
    versions = Version.objects.filter(bot__owner=owner, bot__name=name, bot__game=rules.id)
    latest = versions.order_by("number").last()
    if latest is not None and latest.is_remote and not new_version:
        standing = latest.entries.exclude(status=Entry.Status.REJECTED)
        if set(standing.values_list("variant", flat=True)) == set(wanted):
            return latest
    remarks = [
        f"It enters {', '.join(wanted)} and not {each.id}, where partners would share one machine."
        for each in asked
        if each.teams
    ]
    manifest = Manifest(name, rules.id, wanted, Version.REMOTE_RUNTIME, entry="")
    return create_version(owner, manifest, mended=remarks)


def require_own_remote_version(user: User, version_id: int) -> None:
    """Not even staff may play in another's name."""
    own = Version.objects.filter(bot__owner=user, runtime=Version.REMOTE_RUNTIME)
    if not own.filter(pk=version_id).exists():
        raise NotAllowedError(f"Version {version_id} is not a remote bot of {user}'s.")


def open_gateway(relay: str, key: str, port: int, *, has_tls: bool) -> Gateway:
    now = timezone.now()
    Gateway.objects.filter(online_until__lt=now - timedelta(days=1)).delete()
    facts = {"key": key, "port": port, "has_tls": has_tls, "started_at": now}
    gateway, _ = Gateway.objects.update_or_create(
        relay=relay, defaults=facts | {"online_until": now + _BELIEVED_FOR}
    )
    online_presences().filter(gateway=gateway).update(online_until=now)
    return gateway


def close_gateway(gateway: Gateway) -> None:
    online_presences().filter(gateway=gateway).update(online_until=timezone.now())
    Gateway.objects.filter(pk=gateway.pk).update(online_until=timezone.now())


@transaction.atomic
def report_presences(
    gateway: Gateway, online: Mapping[int, Streams], gone: Collection[int]
) -> None:
    """By version id. Those in `online` are believed for a few heartbeats."""
    now = timezone.now()
    Gateway.objects.filter(pk=gateway.pk).update(online_until=now + _BELIEVED_FOR)
    online_presences().filter(gateway=gateway, version__in=gone).update(online_until=now)
    Presence.objects.bulk_create(
        [
            Presence(
                version_id=version,
                gateway=gateway,
                streams=streams.total,
                idle_streams=streams.idle,
                online_until=now + _BELIEVED_FOR,
            )
            for version, streams in online.items()
        ],
        update_conflicts=True,
        unique_fields=["version"],
        update_fields=["gateway", "streams", "idle_streams", "online_until"],
    )


def cancel_filler_of_absent_bots() -> None:
    """A ladder match that has not begun is nothing to a bot that has gone offline."""
    filler = Match.objects.filter(kind=Match.Kind.LADDER, status=Match.Status.QUEUED)
    offline = Version.objects.filter(runtime=Version.REMOTE_RUNTIME).exclude(
        pk__in=online_presences().values("version")
    )
    if stranded := list(filler.filter(seats__version__in=offline).values_list("pk", flat=True)):
        cancel_matches(filler.filter(pk__in=stranded))
