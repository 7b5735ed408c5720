"""Plans when a league's seasons start, opens each as its entry closes, and follows edits."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import logging_failure
from botfray_arena.formats.config import LeagueConfig
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.permissions import require_room_for_league
from botfray_arena.leagues.seasons import open_season
from botfray_arena.models import League, Season, User
from botfray_arena.site_games import has_rules, offered_ids

STARTS_SHOWN = 5


def plan_next_start(league: League, start: datetime | None) -> None:
    """Stores a league's next start and its entry deadline. None means that none is planned."""
    league.next_start = start
    league.next_closing = start - league.config.entry_lead if start else None
    league.save(update_fields=["next_start", "next_closing"])


def open_due_seasons() -> None:
    """Opens a season for each league whose entry deadline has passed.

    Starts that fall due during a season, a pause or an outage wait, and are made up by one season.
    """
    now = timezone.now()
    due = League.objects.filter(next_closing__lte=now, is_paused=False).exclude(
        seasons__status__in=Season.LIVE
    )
    for league in due.filter(game__in=offered_ids()):
        with logging_failure(f"open a season of league {league.pk}"), transaction.atomic():
            if not has_rules(league.game, league.config.variant):
                continue
            league.lock()
            if league.next_start and due.filter(pk=league.pk).exists():
                schedule = league.config.schedule
                start = schedule.last_start(league.next_start, now)
                closes_at = league.contest.closes_at if league.contest else None
                if schedule.cron and closes_at and closes_at < start:
                    plan_next_start(league, None)  # Its contest is over.
                    continue
                plan_next_start(league, schedule.next_start(start))
                open_season(league, None, start)


def planned_starts(league: League, count: int) -> list[datetime]:
    """Returns up to `count` coming starts for which no season has been opened yet."""
    if league.next_start is None:
        return []
    later = league.config.schedule.starts(max(league.next_start, timezone.now()), count - 1)
    return [league.next_start, *later]


def upcoming_starts(league: League, count: int = STARTS_SHOWN) -> list[datetime]:
    """Returns up to `count` coming starts, including that of a season waiting to be drawn."""
    season, planned = league.latest_season(), planned_starts(league, count)
    if season and season.status == Season.Status.STARTING:
        return [season.starts_at, *planned][:count]
    return planned


def reschedule(user: User, league: League, before: LeagueConfig | None) -> list[str]:
    """Plans the next start after the schedule or the entry deadline has been set or changed.

    It returns a note if that moves a season which was waiting to start.
    """
    config, season, notes = league.config, league.live_season(), []
    schedule = config.schedule
    if before and before.schedule == schedule:
        # A single start that has been used must not come round again.
        if before.entry_lead == config.entry_lead or league.next_start is None:
            return []
    elif before and season:
        is_waiting = before.schedule.at or season.closed_at < season.starts_at
        if season.status == Season.Status.STARTING and is_waiting:
            notes.append(_move(user, season, config))
            season = league.live_season()
            if season and schedule.at:
                plan_next_start(league, None)
                return notes
        elif before.schedule.at and schedule.at and league.next_start is None:
            raise BotfrayError(
                f"Season {season.number} has begun, so its date cannot be moved. Pause the league "
                "to hold it up, or set a date for another season once this one is over."
            )
    if schedule.deadline:
        if (start := start_at_deadline(league)) is None:
            raise BotfrayError("Only a league of a contest that has a deadline can start at it.")
        require_room_for_league(league)
        plan_next_start(league, start)
        return notes
    # A start whose entry has closed is a season already.
    taken = [season.starts_at] if season else []
    start = schedule.next_start(max([timezone.now() + config.entry_lead, *taken]))
    if start is not None:
        require_room_for_league(league)
    elif not schedule.is_at_once:
        which = "whose entry deadline is" if config.entry_lead else "that is"
        raise BotfrayError(f"The schedule has no start {which} still to come.")
    plan_next_start(league, start)
    return notes


def start_at_deadline(league: League) -> datetime | None:
    """Returns the start of a league that begins at its contest's deadline, if there is one.

    It leaves the site a moment to finish checking the uploads that arrived in time.
    """
    if league.contest is None or league.contest.closes_at is None:
        return None
    grace = timedelta(seconds=settings.BOTFRAY_DEADLINE_GRACE_SECONDS)
    return max(league.contest.closes_at + grace, timezone.now())


def _move(user: User, season: Season, config: LeagueConfig) -> str:
    """Moves a waiting season to the new schedule's first start, and returns a note on that.

    If the new deadline is still to come, the season is deleted, so that entry opens again.
    """
    start = config.schedule.next_start(timezone.now())
    if start and start - config.entry_lead <= timezone.now():
        season.starts_at = start
        season.rules["schedule"] = config.schedule.model_dump(mode="json")
        season.save(update_fields=["starts_at", "rules"])
        text = f"Moved the start of season {season.number}. Its entry stays closed."
    else:
        season.delete()
        verb = "Moved" if start else "Called off"
        text = f"{verb} the start of season {season.number}. Its entry is open again."
    record(season.league, user, "move", text)
    return text
