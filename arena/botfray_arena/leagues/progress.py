"""Takes seasons as far as their results allow. All is worked out afresh, so repeats are safe."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from botfray.rules.chance import fresh_seed
from botfray_arena.errors import DATABASE_OUTAGES
from botfray_arena.formats.progression import qualifiers
from botfray_arena.formats.stage import due_ties
from botfray_arena.leagues.audit import record
from botfray_arena.leagues.fixtures import play_tie
from botfray_arena.leagues.seasons import draw_season, draw_stage, end_season, follow_trials
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.matches.waking import wake_all_after_commit, worker_slots
from botfray_arena.models import Match, Season, Tie

# Enough to keep a cluster busy, while one tick of a large round robin stays short.
TIES_AT_ONCE = 64
# Long series are queued a part at a time for the same reason. The ties share this many matches.
MATCHES_AT_ONCE = 64
_LEAST_MATCHES_A_TIE = 4

logger = logging.getLogger(__name__)


def advance_seasons() -> None:
    live = Season.objects.filter(status__in=Season.LIVE, league__is_paused=False)
    for season in live.filter(starts_at__lte=timezone.now()):
        try:
            # Most ticks find nothing to do, and then take no lock.
            if _idle_ties(season) or not _open_ties(season).exists():
                advance_season(season)
        except DATABASE_OUTAGES:
            raise  # for the tick to report, once
        except Exception:
            logger.exception("Season %s could not go on", season.pk)


@transaction.atomic
def advance_season(season: Season) -> None:
    league = season.league
    league.lock()
    season.refresh_from_db(fields=["status"])
    if league.is_paused or not season.is_live or timezone.now() < season.starts_at:
        return
    awaits_trials = follow_trials(season)
    if season.status == Season.Status.STARTING:
        if awaits_trials and timezone.now() < season.starts_at + season.charter.no_show_wait:
            return
        draw_season(season)
    while season.status == Season.Status.RUNNING and _step(Tables(season)):
        pass
    wake_all_after_commit()


def _open_ties(season: Season) -> QuerySet[Tie]:
    return Tie.objects.filter(group__season=season, is_decided=False)


def _idle_ties(season: Season) -> set[int]:
    """Of the first ties that are due, those with no match to wait for."""
    pending = [Match.Status.QUEUED, Match.Status.RUNNING, Match.Status.FAILED]
    is_busy = Exists(Match.objects.filter(fixture__tie=OuterRef("pk"), status__in=pending))
    due = _open_ties(season).filter(due_at__lte=timezone.now()).order_by("round", "pk")
    first = due.annotate(is_busy=is_busy).values_list("pk", "is_busy")[:TIES_AT_ONCE]
    return {tie for tie, busy in first if not busy}


def _step(tables: Tables) -> bool:
    """Whether it made or decided anything, so that there may be more to do."""
    idle, moved = _idle_ties(tables.season), False
    share = max(MATCHES_AT_ONCE, 2 * worker_slots()) // max(1, _open_ties(tables.season).count())
    for table in tables.groups:
        for tie in table.stored:
            if tie.pk in idle:
                play_tie(tables, table, tie, max(share, _LEAST_MATCHES_A_TIE))
                moved |= tie.is_decided
    for division in tables.divisions:
        moved |= _extend(tables, division)
    if not moved and not _open_ties(tables.season).exists():
        _close(tables)
    return moved


def _extend(tables: Tables, division: int) -> bool:
    """Adds the ties or the stage that are due, if any are."""
    groups = tables.latest_groups(division)
    if sum(_add_due_ties(table) for table in groups):
        return True
    stages, number = tables.season.charter.stages, groups[0].group.stage
    if number == len(stages) or not all(tie.is_decided for t in groups for tie in t.stored):
        return False
    orders = [[row.entrant for row in t.rows if row.entrant not in tables.gone] for t in groups]
    if field := qualifiers(stages[number - 1], orders, stages[number]):
        draw_stage(tables.season, division, number + 1, field)
    return bool(field)


def _add_due_ties(table: GroupTable) -> int:
    group, pace = table.group, timedelta(minutes=table.stage.minutes_a_round)
    made = Tie.objects.bulk_create(
        Tie(
            group=group,
            key=tie.key,
            round=tie.round,
            entrants=list(tie.entrants),
            through=tie.through,
            seed=str(fresh_seed()),
            due_at=group.started_at + (tie.round - 1) * pace,
        )
        for tie in due_ties(table.stage, group.field, table.ties, table.gone)
    )
    return len(made)


def _close(tables: Tables) -> None:
    season = tables.season
    first = tables.placings(1)[0].participant
    season.champion = None if first.is_gone else first.version
    end_season(season, Season.Status.FINISHED)
    verdict = f"{season.champion} won" if season.champion else "Nobody was left to win"
    record(season.league, None, "finish", f"{verdict} season {season.number}.")
