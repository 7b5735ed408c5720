"""Registers bots that run on their owners' machines, and records which of them are online."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray.bundles.manifest import Manifest, as_bot_name
from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import acting_account, lock_as_member
from botfray_arena.accounts.tokens import token_digest
from botfray_arena.bots.availability import (
    HEARTBEAT_LIFETIME,
    no_show_cutoff,
    no_show_seats,
    offline_seats,
    online_presences,
    overdue_seats,
    steady_gateways,
)
from botfray_arena.bots.submission import create_version
from botfray_arena.errors import NotAllowedError
from botfray_arena.matches.queueing import cancel_matches
from botfray_arena.models import Entry, Gateway, Match, Presence, User, Version
from botfray_arena.site_games import offered_game
from botfray_arena.workers import missing_runtimes, upload_problem, worker_slots

# A bot that is leaving repeats its announcement, which lapses by itself if the bot stays.
_LEAVING_FOR = timedelta(seconds=10)


@dataclass(frozen=True)
class Streams:
    """How many streams a remote bot has connected, and how many of them have no match."""

    total: int
    idle: int


@transaction.atomic
def register_remote(
    user: User,
    name: str,
    game: str,
    variants: Sequence[str] = (),
    *,
    new_version: bool = False,
    team: str = "",
) -> Version:
    """Returns the version that a remote bot connects as.

    That is the bot's latest version, if it is remote and enters the same variants. Otherwise a new
    one is made, and its trials are queued.
    """
    rules, name = offered_game(game), as_bot_name(name)
    asked = list(dict.fromkeys(rules.variant(each) for each in variants or [""]))
    solo = [each for each in asked if not each.teams] or [
        each for each in rules.variants if not each.teams
    ][:1]
    if not solo:
        raise BotfrayError(f"{rules.name} has only team variants, which remote bots cannot enter.")
    wanted = [each.id for each in solo]
    owner = acting_account(user, team=team)
    if owner.contest_id:
        raise BotfrayError("A contest takes no remote bots, since their code cannot be frozen.")
    lock_as_member(user, owner)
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
    return create_version(user, owner, manifest, timezone.now(), mended=remarks)


def require_own_remote_version(user: User, version_id: int) -> None:
    """Raises NotAllowedError unless the user owns this remote version. Staff are no exception."""
    own = Version.objects.filter(bot__owner__members=user, runtime=Version.REMOTE_RUNTIME)
    if not own.filter(pk=version_id).exists():
        raise NotAllowedError(f"Version {version_id} is not a remote bot of {user}'s.")


def still_owned(connected: Collection[tuple[int, str]]) -> set[tuple[int, str]]:
    """Returns the pairs of a version's id and a token in which the token's user still owns it."""
    versions = Version.objects.filter(pk__in={version for version, _ in connected})
    owned = set(versions.values_list("pk", "bot__owner__members__tokens__digest"))
    return {pair for pair in connected if (pair[0], token_digest(pair[1])) in owned}


def open_gateway(relay: str, key: str, port: int, *, has_tls: bool) -> Gateway:
    """Records that a gateway has started, with no bot connected to it yet."""
    now = timezone.now()
    Gateway.objects.filter(online_until__lt=now - timedelta(days=1)).delete()
    facts = {"key": key, "port": port, "has_tls": has_tls, "started_at": now}
    gateway, _ = Gateway.objects.update_or_create(
        relay=relay, defaults=facts | {"online_until": now + HEARTBEAT_LIFETIME}
    )
    online_presences().filter(gateway=gateway).update(online_until=now)
    return gateway


def close_gateway(gateway: Gateway) -> None:
    """Records that a gateway has stopped, and that its bots are offline."""
    online_presences().filter(gateway=gateway).update(online_until=timezone.now())
    Gateway.objects.filter(pk=gateway.pk).update(online_until=timezone.now())


@transaction.atomic
def report_presences(
    gateway: Gateway, online: Mapping[int, Streams], gone: Collection[int]
) -> None:
    """Records a gateway's heartbeat, with the ids of the versions that are online or have gone.

    A version counts as online for HEARTBEAT_LIFETIME, unless a later heartbeat renews it.
    """
    now = timezone.now()
    row = Gateway.objects.filter(pk=gateway.pk)
    if not steady_gateways().filter(pk=gateway.pk).update(online_until=now + HEARTBEAT_LIFETIME):
        # After a stall or an outage of the database, its bots get the time that a restart gives.
        row.update(started_at=now, online_until=now + HEARTBEAT_LIFETIME)
    online_presences().filter(gateway=gateway, version__in=gone).update(online_until=now)
    Presence.objects.bulk_create(
        [
            Presence(
                version_id=version,
                gateway=gateway,
                streams=streams.total,
                idle_streams=streams.idle,
                online_until=now + HEARTBEAT_LIFETIME,
            )
            for version, streams in online.items()
        ],
        update_conflicts=True,
        unique_fields=["version"],
        update_fields=["gateway", "streams", "idle_streams", "online_until"],
    )


def lock_presences() -> None:
    """Locks the gateways, so that no remote bot goes offline or starts leaving meanwhile."""
    list(Gateway.objects.select_for_update(no_key=True).order_by("pk"))


@transaction.atomic
def announce_leaving(user: User, version_id: int) -> int:
    """Stops new pairings for a few seconds. Returns how many ladder matches it has yet to play."""
    require_own_remote_version(user, version_id)
    lock_presences()
    Presence.objects.filter(version=version_id).update(leaving_until=timezone.now() + _LEAVING_FOR)
    owed = Match.objects.unfinished().filter(kind=Match.Kind.LADDER, seats__version=version_id)
    _move_to_front(owed)
    return owed.count()


def review_remote_pairings() -> None:
    """Hurries or cancels the ladder matches that have waited too long for a remote bot."""
    queued = Match.objects.filter(
        kind=Match.Kind.LADDER, status=Match.Status.QUEUED, has_remote_bots=True
    )
    if not queued.exists():
        return
    # Old pairings go first, or an owner could keep the bot's streams busy with challenges.
    _move_to_front(queued.filter(created_at__lt=no_show_cutoff()))
    excused = (
        overdue_seats()
        .filter(match__in=queued)
        .exclude(pk__in=no_show_seats().filter(match__in=queued))
    )
    # A bot need not stay for a match that the site cannot play.
    stranded = offline_seats().filter(match__in=_unplayable(queued))
    if dropped := [
        match for seats in (excused, stranded) for match in seats.values_list("match", flat=True)
    ]:
        cancel_matches(queued.filter(pk__in=dropped))


def _unplayable(matches: QuerySet[Match]) -> QuerySet[Match]:
    """Returns those of the matches that no online worker could play."""
    if not worker_slots():
        return matches
    if upload_problem():
        return matches.filter(has_uploads=True)
    return matches.filter(seats__version__runtime__in=list(missing_runtimes()))


def _move_to_front(matches: QuerySet[Match]) -> None:
    behind = matches.filter(status=Match.Status.QUEUED, priority__gt=0)
    if ids := list(behind.values_list("pk", flat=True)):
        Match.objects.filter(pk__in=ids).update(priority=0)
