"""Makes a league, and changes its charter. A refusal leaves nothing behind."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from botfray.errors import BotfrayError, concerning
from botfray_arena.errors import NotAllowedError, StaleEditError
from botfray_arena.formats.charter import Charter
from botfray_arena.formats.divisions import fewest_entrants
from botfray_arena.formats.progression import most_season_matches
from botfray_arena.formats.rules import Stage
from botfray_arena.leagues.audit import record, require_organiser, take_charge
from botfray_arena.leagues.caps import (
    most_entrants,
    require_charter_within_caps,
    require_matches_within_caps,
    require_room_for_league,
    require_room_for_max_entrants,
)
from botfray_arena.leagues.drafts import Draft, read_draft, stages_as_given
from botfray_arena.leagues.entrants import list_entrants, require_eligible, require_workable_field
from botfray_arena.leagues.progress import advance_season
from botfray_arena.leagues.seasons import open_season, plan_next_start
from botfray_arena.leagues.starts import reschedule, upcoming_starts
from botfray_arena.models import DataPack, Entrant, League, User

_SIZE = ("variant", "options", "clock", "stages", "max_entrants", "divisions")


@dataclass(frozen=True)
class Preview:
    charter: Charter
    starts: list[datetime]  # empty for a league that starts at once
    entrants: int
    most_entrants: int  # as many as can enter by themselves, or else `entrants`
    most_matches: int
    notes: list[str]


def create_league(user: User, values: Mapping[str, Any]) -> League:
    draft = _read(user, values)
    with transaction.atomic():
        league = _found(user, draft)
        if league.charter.schedule.is_at_once:
            advance_season(open_season(league, user))
    return league


def edit_league(
    user: User, league: League, values: Mapping[str, Any], revision: str = ""
) -> list[str]:
    """Replaces the charter, for the seasons whose entry has not closed. Returns notes on that.

    `revision` is that of the league from which the values began, if they came from a form.
    """
    with _editing(user, league, lambda: values) as draft:
        return _edit(user, league, draft, revision)


def amend_league(user: User, league: League, changes: Mapping[str, Any]) -> list[str]:
    """As `edit_league`, but what is not given stays as it is."""

    def amended() -> Mapping[str, Any]:
        values: dict[str, Any] = league.rules | {"stages": stages_as_given(league.charter)}
        if "stages" not in changes and changes.keys() & Stage.model_fields.keys():
            stages = values.pop("stages")
            if "format" not in changes:
                values |= stages[0] if len(stages) == 1 else {"stages": stages}
        return values | dict(changes)

    with _editing(user, league, amended) as draft:
        return _edit(user, league, draft)


def preview_league(user: User, values: Mapping[str, Any], league: League | None = None) -> Preview:
    """Goes through with it, to find every refusal, and then takes it all back."""
    if league is None:
        draft = _read(user, values)
        with transaction.atomic():
            return _preview_and_undo(_found(user, draft), [])
    league = League.objects.get(pk=league.pk)
    with _editing(user, league, lambda: values) as draft:
        return _preview_and_undo(league, _edit(user, league, draft))


@transaction.atomic
def start_season(user: User, league: League, reason: str = "") -> None:
    """Now. A league that was to start once starts early, and a recurring one keeps its schedule."""
    take_charge(user, league)
    live = league.live_season()
    if live and live.starts_at <= timezone.now():
        raise BotfrayError(f"Season {live.number} of {league} is not over yet.")
    if league.is_paused:
        raise BotfrayError(f"{league} is paused. Resume it first.")
    if live:
        live.starts_at = timezone.now()
        live.save(update_fields=["starts_at"])
        record(league, user, "start", f"Started season {live.number} early.", reason)
        advance_season(live)
        return
    require_room_for_league(league)
    _require_enough(league, [Entrant.Status.ENTERED])
    if league.charter.schedule.at:
        plan_next_start(league, None)
    advance_season(open_season(league, user, reason=reason))


def _read(user: User, values: Mapping[str, Any], present_pack: DataPack | None = None) -> Draft:
    """This parses a pack and works through a schedule, so no transaction may be open."""
    draft = read_draft(values, present_pack)
    if draft.charter.rated and not user.is_staff:
        why = "Only staff can make a league rated, or change one that stays rated."
        raise NotAllowedError(why, key=("rated",))
    require_charter_within_caps(user, draft.charter)
    return draft


@contextmanager
def _editing(
    user: User, league: League, values: Callable[[], Mapping[str, Any]]
) -> Iterator[Draft]:
    """Reads the draft, then locks the league. If another edit came between, it reads it again."""
    require_organiser(user, league)
    while True:
        league.reload()
        basis = (league.rules, league.pack_id)
        draft = _read(user, values(), league.pack)
        with transaction.atomic():
            take_charge(user, league)
            if (league.rules, league.pack_id) == basis:
                yield draft
                return


def _edit(user: User, league: League, draft: Draft, revision: str = "") -> list[str]:
    before, pack, is_stale = league.charter, league.pack_id, revision not in ("", league.revision)
    order = list(league.entrants.values_list("pk", flat=True))
    if draft.charter.game != before.game:
        raise BotfrayError(f"{league} is a {before.game} league. Make a new one for another game.")
    changed = [key for key, value in draft.charter if value != getattr(before, key)]
    if (draft.pack.digest if draft.pack else None) != pack:
        changed.append("data pack")
    notes = _adopt(user, league, draft, before)
    if list(league.entrants.filter(pk__in=order).values_list("pk", flat=True)) != order:
        changed.append("order of entrants")
    if is_stale and changed:
        raise StaleEditError(
            "The league was edited after you opened this form. It now differs from the form in: "
            f"{_listed(changed)}. Save again to replace that, or reload the page to see it."
        )
    if changed:
        record(league, user, "edit", f"Changed: {_listed(changed)}.")
    if (season := league.live_season()) and set(changed) - {"name", "description", "schedule"}:
        notes.append(f"Season {season.number} keeps the rules that it had when its entry closed.")
    return notes


def _preview_and_undo(league: League, notes: list[str]) -> Preview:
    charter = league.charter
    count = league.entrants.filter(status__in=Entrant.LISTED).count()
    can_fill = charter.entry == "open" and league.next_start is not None
    size = max(count, most_entrants(league)) if can_fill else count
    matches = most_season_matches(charter.stages, size, charter.divisions)
    preview = Preview(charter, upcoming_starts(league), count, size, matches, notes)
    transaction.set_rollback(True)
    return preview


def _found(user: User, draft: Draft) -> League:
    league = League.objects.create(organiser=user, rules={})
    record(league, user, "create", "Made the league.")
    _adopt(user, league, draft, None)
    if draft.charter.schedule.is_at_once:
        require_room_for_league(league)
        if invited := league.entrants.filter(status=Entrant.Status.INVITED).first():
            raise NotAllowedError(
                f"Entering {invited.bot} needs its owner's consent. "
                "Give the league a schedule, and the owner is invited.",
                key=("entrants",),
            )
        _require_enough(league, [Entrant.Status.ENTERED])
    elif draft.charter.entry == "invited" and draft.entrants:
        _require_enough(league, list(Entrant.LISTED))
    return league


def _adopt(user: User, league: League, draft: Draft, before: Charter | None) -> list[str]:
    charter, old_pack = draft.charter, league.pack_id
    # A league that an operator or an upgrade has put over the caps can still be renamed, say.
    is_resized = before is None or any(getattr(before, k) != getattr(charter, k) for k in _SIZE)
    league.charter, league.rules = charter, charter.model_dump(mode="json")
    league.name, league.game, league.pack = charter.name, charter.game, None
    if pack := draft.pack:
        league.pack, _ = DataPack.objects.get_or_create(digest=pack.digest, json=pack.json)
    league.save()
    if is_resized:
        require_room_for_max_entrants(league)
    if is_resized or league.pack_id != old_pack:
        require_matches_within_caps(user, charter, draft.pack)
    with concerning("schedule"):
        notes = reschedule(user, league, before)
    if before and (before.variant, before.allow_remote) != (charter.variant, charter.allow_remote):
        for entrant in league.entrants.filter(status__in=Entrant.LISTED):
            require_eligible(entrant.bot, charter)
    with concerning("entrants"):
        notes += list_entrants(user, league, draft.entrants)
        require_workable_field(league)
    return notes


def _listed(keys: list[str]) -> str:
    return ", ".join(keys).replace("_", " ")


def _require_enough(league: League, statuses: list[Entrant.Status]) -> None:
    charter = league.charter
    needed = fewest_entrants(charter.stages) * charter.divisions
    if (count := league.entrants.filter(status__in=statuses).count()) < needed:
        why = f"Too few entrants: {league} needs at least {needed}, and has {count}."
        raise BotfrayError(why, key=("entrants",))
