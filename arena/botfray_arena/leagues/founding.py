"""Makes a league, and changes its charter. A refusal leaves nothing behind."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.formats.charter import Charter
from botfray_arena.formats.progression import fewest_entrants, most_season_matches
from botfray_arena.formats.rules import Stage
from botfray_arena.leagues.audit import record, take_charge
from botfray_arena.leagues.caps import require_charter_within_caps, require_room_for_league
from botfray_arena.leagues.drafts import Draft, read_draft
from botfray_arena.leagues.entrants import list_entrants, require_eligible, require_workable_field
from botfray_arena.leagues.progress import advance_season
from botfray_arena.leagues.seasons import open_season, plan_next_start
from botfray_arena.models import DataPack, Entrant, League, Season, User

STARTS_SHOWN = 5


@dataclass(frozen=True)
class Preview:
    charter: Charter
    starts: list[datetime]  # empty for a league that starts at once
    entrants: int
    most_matches: int


@transaction.atomic
def create_league(user: User, values: Mapping[str, Any]) -> League:
    league = _found(user, values)
    if league.charter.schedule.is_at_once:
        advance_season(open_season(league, user))
    return league


@transaction.atomic
def edit_league(user: User, league: League, values: Mapping[str, Any]) -> None:
    """Replaces the charter, for the seasons whose entry has not closed."""
    take_charge(user, league)
    before, pack = league.charter, league.pack_id
    order = list(league.entrants.values_list("pk", flat=True))
    draft = read_draft(values, league.pack)
    if draft.charter.game != before.game:
        raise BotfrayError(f"{league} is a {before.game} league. Make a new one for another game.")
    _adopt(user, league, draft, before)
    changed = [key for key, value in draft.charter if value != getattr(before, key)]
    if league.pack_id != pack:
        changed.append("data pack")
    if list(league.entrants.filter(pk__in=order).values_list("pk", flat=True)) != order:
        changed.append("order of entrants")
    if changed:
        record(league, user, "edit", f"Changed: {', '.join(changed).replace('_', ' ')}.")


@transaction.atomic
def amend_league(user: User, league: League, changes: Mapping[str, Any]) -> None:
    """As `edit_league`, but what is not given stays as it is."""
    take_charge(user, league)
    values = dict(league.rules)
    if "stages" not in changes and changes.keys() & Stage.model_fields.keys():
        stages = values.pop("stages")
        if "format" not in changes:
            values |= stages[0] if len(stages) == 1 else {"stages": stages}
    edit_league(user, league, values | dict(changes))


@transaction.atomic
def preview_league(user: User, values: Mapping[str, Any], league: League | None = None) -> Preview:
    """Goes through with it, to find every refusal, and then takes it all back."""
    if league is None:
        league = _found(user, values)
    else:
        league = League.objects.get(pk=league.pk)
        edit_league(user, league, values)
    charter = league.charter
    count = league.entrants.filter(status__in=Entrant.LISTED).count()
    most = most_season_matches(charter.stages, count, charter.divisions)
    preview = Preview(charter, upcoming_starts(league), count, most)
    transaction.set_rollback(True)
    return preview


def upcoming_starts(league: League, count: int = STARTS_SHOWN) -> list[datetime]:
    if league.next_start is None:
        return []
    later = league.charter.schedule.starts(max(league.next_start, timezone.now()), count - 1)
    return [league.next_start, *later]


@transaction.atomic
def start_season(user: User, league: League, reason: str = "") -> None:
    """Now. A league that was to start once starts early, and a recurring one keeps its schedule."""
    take_charge(user, league)
    if live := league.seasons.filter(status__in=Season.LIVE).first():
        raise BotfrayError(f"Season {live.number} of {league} is not over yet.")
    if league.is_paused:
        raise BotfrayError(f"{league} is paused. Resume it first.")
    require_room_for_league(league)
    _require_enough(league, [Entrant.Status.ENTERED])
    if league.charter.schedule.at:
        plan_next_start(league, None)
    advance_season(open_season(league, user, reason=reason))


def _found(user: User, values: Mapping[str, Any]) -> League:
    draft = read_draft(values)
    league = League.objects.create(organiser=user, rules={})
    record(league, user, "create", "Made the league.")
    _adopt(user, league, draft, None)
    if draft.charter.schedule.is_at_once:
        require_room_for_league(league)
        if invited := league.entrants.filter(status=Entrant.Status.INVITED).first():
            raise NotAllowedError(
                f"Entering {invited.bot} needs its owner's consent. "
                "Give the league a schedule, and the owner is invited."
            )
        _require_enough(league, [Entrant.Status.ENTERED])
    elif draft.charter.entry == "invited" and draft.entrants:
        _require_enough(league, list(Entrant.LISTED))
    return league


def _adopt(user: User, league: League, draft: Draft, before: Charter | None) -> None:
    charter = draft.charter
    if charter.rated and not user.is_staff:
        raise NotAllowedError("Only staff can make a league rated, or change one that stays rated.")
    require_charter_within_caps(user, charter)
    league.charter, league.rules = charter, charter.model_dump(mode="json")
    league.name, league.game, league.pack = charter.name, charter.game, None
    if pack := draft.pack:
        league.pack, _ = DataPack.objects.get_or_create(digest=pack.digest, json=pack.json)
    league.save()
    if before is None or _timing(before) != _timing(charter):
        _reschedule(league)
    if before and (before.variant, before.allow_remote) != (charter.variant, charter.allow_remote):
        for entrant in league.entrants.filter(status__in=Entrant.LISTED):
            require_eligible(entrant.bot, charter)
    list_entrants(user, league, draft.entrants)
    require_workable_field(league)


def _timing(charter: Charter) -> tuple[object, ...]:
    return charter.schedule, charter.entry_closes_minutes


def _reschedule(league: League) -> None:
    charter = league.charter
    # A start whose entry has closed is a season already, and must not come round again.
    taken = league.seasons.filter(status__in=Season.LIVE).values_list("starts_at", flat=True)
    start = charter.schedule.next_start(max([timezone.now() + charter.entry_lead, *taken]))
    if start is not None:
        require_room_for_league(league)
    elif not charter.schedule.is_at_once:
        which = "whose entry deadline is" if charter.entry_lead else "that is"
        raise BotfrayError(f"The schedule has no start {which} still to come.")
    plan_next_start(league, start)


def _require_enough(league: League, statuses: list[Entrant.Status]) -> None:
    charter = league.charter
    needed = fewest_entrants(charter.stages) * charter.divisions
    if (count := league.entrants.filter(status__in=statuses).count()) < needed:
        raise BotfrayError(f"Too few entrants: {league} needs at least {needed}, and has {count}.")
