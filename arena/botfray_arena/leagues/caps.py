"""The operator's limits on organisers. A league that staff organise is free of them."""

from bisect import bisect_left
from itertools import pairwise
from math import ceil

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from botfray import games
from botfray.referee.clock import longest_match
from botfray.rules.setup import Pack
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.formats.charter import MOST_ENTRANTS, Charter
from botfray_arena.formats.progression import most_season_matches
from botfray_arena.models import League, Season, User

# Enough starts to find the closest two of any schedule that a person would write.
_STARTS_CHECKED = 100


def require_charter_within_caps(user: User, charter: Charter) -> None:
    if user.is_staff:
        return
    for name, seconds, most in (
        ("bank", charter.clock.bank, settings.BOTFRAY_LEAGUE_BANK_SECONDS),
        ("increment", charter.clock.increment, settings.BOTFRAY_LEAGUE_INCREMENT_SECONDS),
    ):
        if seconds is not None and seconds > most:
            raise NotAllowedError(
                f"This site limits a league's {name} to {most:g} s.", key=("clock", name)
            )
    starts = charter.schedule.starts(timezone.now(), _STARTS_CHECKED)
    gap = settings.BOTFRAY_LEAGUE_GAP_MINUTES
    if any((later - start).total_seconds() < 60 * gap for start, later in pairwise(starts)):
        raise NotAllowedError(
            f"This site wants at least {gap:g} minutes between a league's starts.",
            key=("schedule", "cron"),
        )


def require_matches_within_caps(user: User, charter: Charter, pack: Pack | None) -> None:
    """One match must not be able to hold a worker's slot for longer than the operator allows."""
    if user.is_staff:
        return
    game, most = games.get(charter.game), settings.BOTFRAY_LEAGUE_MATCH_MINUTES
    variant, sides = game.variant(charter.variant), max(stage.sides for stage in charter.stages)
    setup = game.setup(
        variant.id, seats=variant.seats_for(sides), options=charter.options, pack=pack
    )
    if (minutes := longest_match(setup, charter.limits) / 60) > most:
        raise NotAllowedError(
            f"With this clock and these options a match could take {ceil(minutes):,} minutes, and "
            f"this site's limit is {most:g}. Shorten the clock, or the game.",
            key=("clock", "increment"),
        )


def require_room_for_league(league: League) -> None:
    """For one that is about to be scheduled or started."""
    organiser, most = league.organiser, settings.BOTFRAY_LEAGUES_AN_ORGANISER
    organiser.lock()
    is_live = Q(next_start__isnull=False) | Q(seasons__status__in=Season.LIVE)
    others = organiser.leagues.filter(is_live).exclude(pk=league.pk).distinct()
    if not organiser.is_staff and others.count() >= most:
        raise QuotaError(
            f"You have {most} leagues scheduled or running, which is the limit. Cancel one first."
        )


def most_entrants(league: League) -> int:
    """The largest field that the league's own limit and the site's caps allow."""
    most = league.charter.max_entrants or MOST_ENTRANTS
    if league.organiser.is_staff:
        return most
    charter, cap = league.charter, settings.BOTFRAY_LEAGUE_MATCHES
    sizes = range(1, min(most, settings.BOTFRAY_LEAGUE_ENTRANTS) + 1)
    return bisect_left(
        sizes, True, key=lambda n: most_season_matches(charter.stages, n, charter.divisions) > cap
    )


def require_room_for_max_entrants(league: League) -> None:
    """Otherwise entry would stop short of what the league offers, at some later entrant's cost."""
    if wanted := league.charter.max_entrants:
        try:
            require_field_within_caps(league, wanted)
        except NotAllowedError as error:
            why = f"{error} At most {most_entrants(league)} would fit."
            raise NotAllowedError(why, key=("max_entrants",)) from None


def require_field_within_caps(league: League, entrants: int) -> None:
    charter, is_free = league.charter, league.organiser.is_staff
    most = MOST_ENTRANTS if is_free else settings.BOTFRAY_LEAGUE_ENTRANTS
    most = min(most, charter.max_entrants or most)
    if entrants > most:
        raise NotAllowedError(f"{league} has room for {most} entrants, not {entrants}.")
    matches = most_season_matches(charter.stages, entrants, charter.divisions)
    if not is_free and matches > settings.BOTFRAY_LEAGUE_MATCHES:
        raise NotAllowedError(
            f"With {entrants} entrants a season could take {matches:,} matches, and this site's "
            f"limit is {settings.BOTFRAY_LEAGUE_MATCHES:,}."
        )


def require_room_for_replay(user: User, season: Season) -> None:
    most = settings.BOTFRAY_LEAGUE_MATCHES
    if not user.is_staff and season.fixtures.filter(match__is_void=True).count() >= most:
        raise QuotaError(f"This season has had {most:,} matches voided, which is the limit.")
