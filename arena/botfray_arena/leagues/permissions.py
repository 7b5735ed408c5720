"""Checks what a user may do with a league: who runs it, who may enter, and the operator's caps.

Each `require_` function raises an error that tells the user why not. The caps do not bind staff,
apart from that on memory.
"""

from bisect import bisect_left
from itertools import pairwise
from math import ceil

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q
from django.utils import timezone

from botfray import games
from botfray.errors import BotfrayError
from botfray.referee.clock import longest_match, match_seconds
from botfray.rules.setup import Pack
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.formats.config import MOST_ENTRANTS, LeagueConfig, MatchRules
from botfray_arena.formats.stages import most_season_matches
from botfray_arena.models import Bot, Entrant, League, Season, User

# Enough starts to find the closest two of any schedule that a person would write.
_STARTS_CHECKED = 100


def may_organise(user: User | AnonymousUser, league: League) -> bool:
    """Returns whether `lock_as_organiser` would let the user act, for a page to offer that."""
    return league.is_run_by(user) and not league.is_cancelled


def may_withdraw(user: User | AnonymousUser, entrant: Entrant) -> bool:
    """Returns whether the user owns the entrant's bot, or runs its league."""
    return entrant.league.is_run_by(user) or entrant.bot.is_open_to(user)


def may_make_rated(user: User) -> bool:
    """Returns whether the user may have a league's results count on the ladder."""
    return user.is_staff


def lock_as_organiser(user: User, league: League) -> None:
    """Locks a league for a change, if the user runs it and it has not been cancelled."""
    require_organiser(user, league)
    league.lock()
    require_not_cancelled(league)


def require_organiser(user: User, league: League) -> None:
    """Refuses anyone but the league's organiser and staff."""
    if not league.is_run_by(user):
        who = (
            f"an organiser of {league.contest}"
            if league.contest
            else f"its organiser, {league.organiser},"
        )
        raise NotAllowedError(f"Only {who} can do that in {league}.")


def require_not_cancelled(league: League) -> None:
    if league.is_cancelled:
        raise BotfrayError(f"{league} was cancelled.")


def require_may_enter(user: User, league: League, bot: Bot, status: str | None) -> None:
    """Refuses unless the user runs the league, or owns the bot and the league is open to it.

    `status` is the bot's present status in the league, if it has one.
    """
    if league.contest and not bot.is_house:
        raise BotfrayError(f"{league} enters each team's chosen bot by itself.")
    if league.is_run_by(user):
        return
    if not bot.owner.has_member(user):
        raise NotAllowedError(f"{bot} is not your bot.")
    if status == Entrant.Status.DISQUALIFIED:
        raise NotAllowedError(f"{bot} was disqualified. Only the organiser can let it back.")
    if league.config.entry != "open" and status not in Entrant.LISTED:
        raise NotAllowedError(f"{league} is by invitation. Ask {league.organiser} for one.")


def require_clock_within_caps(user: User, config: MatchRules, of: str = "league") -> None:
    """Refuses a clock that is too long. Remote bots use no CPU here, so theirs has no cap."""
    if user.is_staff or _is_remote_only(config):
        return
    advice = " One for remote bots only may have more." if isinstance(config, LeagueConfig) else ""
    for name, seconds, most in (
        ("bank", config.clock.bank, settings.BOTFRAY_LEAGUE_BANK_SECONDS),
        ("increment", config.clock.increment, settings.BOTFRAY_LEAGUE_INCREMENT_SECONDS),
    ):
        if seconds is not None and seconds > most:
            raise NotAllowedError(
                f"This site limits a {of}'s {name} to {most:g} s.{advice}", key=("clock", name)
            )


def _is_remote_only(config: MatchRules) -> bool:
    return isinstance(config, LeagueConfig) and config.remote_only


def require_gap_between_starts(user: User, config: LeagueConfig) -> None:
    """Refuses a schedule whose starts are too close together."""
    if user.is_staff:
        return
    starts = config.schedule.starts(timezone.now(), _STARTS_CHECKED)
    gap = settings.BOTFRAY_LEAGUE_GAP_MINUTES
    if any((later - start).total_seconds() < 60 * gap for start, later in pairwise(starts)):
        raise NotAllowedError(
            f"This site wants at least {gap:g} minutes between a league's starts.",
            key=("schedule", "cron"),
        )


def require_memory_within_cap(config: MatchRules, of: str = "league") -> None:
    """Refuses a memory limit above the operator's cap.

    This binds staff too, since a worker that runs out of memory loses other people's matches.
    """
    most = settings.BOTFRAY_LEAGUE_MEMORY_MB
    if config.memory_mb is not None and config.memory_mb > most:
        raise NotAllowedError(
            f"This site limits a {of}'s memory to {most:,} MB for each bot.", key=("memory_mb",)
        )


def require_matches_within_caps(
    user: User, config: MatchRules, pack: Pack | None, sides: int
) -> None:
    """Refuses settings under which one match could hold a worker's slot for too long."""
    if user.is_staff:
        return
    game, limits = games.get(config.game), config.limits
    variant = game.variant(config.variant)
    sides = max(min(variant.side_counts), sides)
    setup = game.setup(
        variant.id, seats=variant.seats_for(sides), options=config.options, pack=pack
    )
    if _is_remote_only(config):
        # A remote bot is charged wall time, so it can take no longer than its clock shows.
        allowance = limits.bank + game.most_turns(setup) * limits.increment
        seconds = match_seconds(limits, [allowance] * setup.seats)
        most = settings.BOTFRAY_LEAGUE_REMOTE_MATCH_MINUTES
    else:
        seconds, most = longest_match(setup, limits), settings.BOTFRAY_LEAGUE_MATCH_MINUTES
    if (minutes := seconds / 60) > most:
        raise NotAllowedError(
            f"With this clock and these options a match could take {ceil(minutes):,} minutes, and "
            f"this site's limit is {most:g}. Shorten the clock, or the game.",
            key=("clock", "increment"),
        )


def require_room_for_league(league: League) -> None:
    """Refuses to schedule or start a league if its organiser has too many others under way."""
    organiser, most = league.organiser, settings.BOTFRAY_LEAGUES_AN_ORGANISER
    organiser.lock()
    is_live = Q(next_start__isnull=False) | Q(seasons__status__in=Season.LIVE)
    others = organiser.leagues.filter(is_live).exclude(pk=league.pk).distinct()
    if not organiser.is_staff and others.count() >= most:
        raise QuotaError(
            f"You have {most} leagues scheduled or running, which is the limit. Cancel one first."
        )


def most_entrants(league: League) -> int:
    """Returns the largest field that `require_field_within_caps` accepts."""
    sizes = range(1, _entrant_limit(league) + 1)
    return bisect_left(sizes, True, key=lambda size: bool(why_too_many(league, size)))


def require_room_for_max_entrants(league: League) -> None:
    """Refuses a `max_entrants` that the caps would not let the league reach.

    Otherwise a later entrant would be turned away from a league that seemed to have room.
    """
    wanted = league.config.max_entrants
    if wanted and (why := why_too_many(league, wanted)):
        fitting = f"At most {most_entrants(league)} would fit."
        raise NotAllowedError(f"{why} {fitting}", key=("max_entrants",))


def require_field_within_caps(league: League, entrants: int) -> None:
    """Refuses a number of entrants that is too many, or that would play too many matches."""
    if why := why_too_many(league, entrants):
        raise NotAllowedError(why)


def require_room_for_replay(user: User, season: Season) -> None:
    """Refuses a correction once the season has had as many matches voided as the cap allows."""
    most = settings.BOTFRAY_LEAGUE_MATCHES
    if not user.is_staff and season.fixtures.filter(match__is_void=True).count() >= most:
        raise QuotaError(f"This season has had {most:,} matches voided, which is the limit.")


def _entrant_limit(league: League) -> int:
    most: int = MOST_ENTRANTS if league.organiser.is_staff else settings.BOTFRAY_LEAGUE_ENTRANTS
    return min(most, league.config.max_entrants or most)


def why_too_many(league: League, entrants: int) -> str:
    """Returns why the league cannot have this many entrants, or "" if it can."""
    contest = league.contest
    # A contest's own cap on members bounds its leagues' fields.
    if not contest and entrants > (most := _entrant_limit(league)):
        return f"{league} has room for {most} entrants, not {entrants}."
    if league.organiser.is_staff:
        return ""
    cap = settings.BOTFRAY_CONTEST_MATCHES if contest else settings.BOTFRAY_LEAGUE_MATCHES
    matches = most_season_matches(league.config.stages, entrants, league.config.divisions)
    if matches > cap:
        return (
            f"With {entrants} entrants a season could take {matches:,} matches, and this site's "
            f"limit is {cap:,}."
        )
    return ""
