"""When a league's seasons are to start, and how an edit moves them."""

from datetime import datetime

from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.formats.charter import Charter
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.caps import require_room_for_league
from botfray_arena.leagues.listing import latest_season
from botfray_arena.leagues.seasons import plan_next_start
from botfray_arena.models import League, Season, User

STARTS_SHOWN = 5


def planned_starts(league: League, count: int) -> list[datetime]:
    """Those whose entry is still open."""
    if league.next_start is None:
        return []
    later = league.charter.schedule.starts(max(league.next_start, timezone.now()), count - 1)
    return [league.next_start, *later]


def upcoming_starts(league: League, count: int = STARTS_SHOWN) -> list[datetime]:
    """With that of a season which is waiting to be drawn."""
    season, planned = latest_season(league), planned_starts(league, count)
    if season and season.status == Season.Status.STARTING:
        return [season.starts_at, *planned][:count]
    return planned


def reschedule(user: User, league: League, before: Charter | None) -> list[str]:
    """Follows a change of the schedule or the entry deadline. Returns what became of a season."""
    charter, season, notes = league.charter, league.live_season(), []
    schedule = charter.schedule
    if before and before.schedule == schedule:
        # A single start that has been used must not come round again.
        if before.entry_lead == charter.entry_lead or league.next_start is None:
            return []
    elif before and season:
        is_waiting = before.schedule.at or season.closed_at < season.starts_at
        if season.status == Season.Status.STARTING and is_waiting:
            notes.append(_move(user, season, charter))
            season = league.live_season()
            if season and schedule.at:
                plan_next_start(league, None)
                return notes
        elif before.schedule.at and schedule.at and league.next_start is None:
            raise BotfrayError(
                f"Season {season.number} has begun, so its date cannot be moved. Pause the league "
                "to hold it up, or set a date for another season once this one is over."
            )
    # A start whose entry has closed is a season already.
    taken = [season.starts_at] if season else []
    start = schedule.next_start(max([timezone.now() + charter.entry_lead, *taken]))
    if start is not None:
        require_room_for_league(league)
    elif not schedule.is_at_once:
        which = "whose entry deadline is" if charter.entry_lead else "that is"
        raise BotfrayError(f"The schedule has no start {which} still to come.")
    plan_next_start(league, start)
    return notes


def _move(user: User, season: Season, charter: Charter) -> str:
    """To the new schedule's first start. If its deadline is still to come, entry opens again."""
    start = charter.schedule.next_start(timezone.now())
    if start and start - charter.entry_lead <= timezone.now():
        season.starts_at = start
        season.rules["schedule"] = charter.schedule.model_dump(mode="json")
        season.save(update_fields=["starts_at", "rules"])
        text = f"Moved the start of season {season.number}. Its entry stays closed."
    else:
        season.delete()
        verb = "Moved" if start else "Called off"
        text = f"{verb} the start of season {season.number}. Its entry is open again."
    record(season.league, user, "move", text)
    return text
