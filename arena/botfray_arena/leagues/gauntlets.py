"""Grades a team alone when its extension ends, and shows a gauntlet's matches once all is over.

Every entrant of a gauntlet plays the same seeds, and a replay holds its seed. So the matches are
withheld for as long as a team that can still upload has yet to play them.
"""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from botfray_arena.errors import logging_failure
from botfray_arena.leagues.seasons import open_extension_season
from botfray_arena.models import Account, League, Match, Season

# The tick looks at an older extension only while a gauntlet withholds its seeds for it.
_LOOK_BACK = timedelta(days=30)


def grading_season(league: League) -> Season | None:
    """Returns the last season in which a contest's league graded every team, if there is one."""
    drawn = league.seasons.filter(team=None, status__in=["running", "finished"])
    season = drawn.order_by("number").last()
    return season if season and season.is_grading else None


def teams_to_grade(season: Season) -> QuerySet[Account]:
    """Returns the teams whose extensions end after this season's deadline, and are yet to play."""
    alone = Season.objects.filter(
        league=season.league_id, team=OuterRef("pk"), closed_at=OuterRef("extension_until")
    )
    later = Account.objects.filter(
        contest=season.league.contest_id or 0, extension_until__gt=season.closed_at
    )
    return later.filter(~Exists(alone.filter(number__gt=season.number)))


def grade_extensions() -> None:
    """Opens a season for a team whose extension has ended, in each league that is free for one."""
    ended = timezone.now() - timedelta(seconds=settings.BOTFRAY_DEADLINE_GRACE_SECONDS)
    lately = Account.objects.filter(extension_until__range=(ended - _LOOK_BACK, ended))
    waiting = Season.objects.filter(withholds_seeds=True, is_grading=True)
    free = League.objects.filter(
        Q(contest__in=lately.values("contest")) | Q(pk__in=waiting.values("league")),
        contest__closes_at__lte=ended,
        next_start=None,
        is_paused=False,
        is_cancelled=False,
    ).exclude(seasons__status__in=Season.LIVE)
    for league in free.select_related("contest"):
        main_season = grading_season(league)
        due = (
            teams_to_grade(main_season).filter(extension_until__lte=ended) if main_season else None
        )
        if due is None or not due.exists():
            continue
        with logging_failure(f"grade an extension in league {league.pk}"), transaction.atomic():
            league.lock()
            team, main_season = due.order_by("extension_until").first(), grading_season(league)
            if team and team.extension_until and main_season and not league.live_season():
                open_extension_season(main_season, team, team.extension_until)


def release_gauntlets() -> None:
    """Shows the matches of each gauntlet whose seeds nobody has still to play."""
    over = Season.objects.filter(withholds_seeds=True).exclude(status__in=Season.LIVE)
    for season in over.select_related("league__contest"):
        if _is_still_needed(season):
            continue
        with logging_failure(f"release season {season.pk}"), transaction.atomic():
            season.league.lock()
            if not _is_still_needed(season) and over.filter(pk=season.pk).exists():
                Season.objects.filter(pk=season.pk).update(withholds_seeds=False)
                Match.objects.filter(fixture__season=season).update(is_withheld=False)


def _is_still_needed(season: Season) -> bool:
    league = season.league
    if league.seasons.filter(seed=season.seed, status__in=Season.LIVE).exists():
        return True
    main_season = grading_season(league) if league.contest_id and not league.is_cancelled else None
    return (
        main_season is not None
        and main_season.seed == season.seed
        and teams_to_grade(main_season).exists()
    )
