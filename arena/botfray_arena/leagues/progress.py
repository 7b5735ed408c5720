"""Takes seasons as far as their results allow. All is worked out afresh, so repeats are safe."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from botfray.rules.chance import fresh_seed
from botfray_arena.errors import logging_failure
from botfray_arena.formats.rules import BRACKETS
from botfray_arena.leagues.endings import finish_season
from botfray_arena.leagues.fixtures import Series, committed_entrants
from botfray_arena.leagues.seasons import draw_season, draw_stage, follow_trials
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.leagues.versions import awaits_workers, is_available
from botfray_arena.matches.waking import wake_all_after_commit, worker_slots
from botfray_arena.models import Match, Season, Tie

# Enough to keep a cluster busy, while one tick of a large round robin stays short.
TIES_AT_ONCE = 64
# Long series are queued a part at a time for the same reason. The ties share this many matches.
MATCHES_AT_ONCE = 64
_LEAST_MATCHES_A_TIE = 4


def advance_seasons() -> None:
    live = Season.objects.filter(status__in=Season.LIVE).select_related("league")
    for season in live.filter(starts_at__lte=timezone.now()):
        with logging_failure(f"advance season {season.pk}"):
            # Most ticks find nothing to do, and then take no lock.
            if _idle_ties(season) or not (season.league.is_paused or _open_ties(season).exists()):
                advance_season(season)


@transaction.atomic
def advance_season(season: Season) -> None:
    """In a pause, results still count, but no round is drawn and no match starts."""
    league = season.league
    league.lock()
    # An edit may have moved the season, or opened its entry again, since it was read.
    current = league.seasons.filter(pk=season.pk).first()
    if current is None or not current.is_live or timezone.now() < current.starts_at:
        return
    season = current
    awaits_trials = follow_trials(season)
    if season.status == Season.Status.STARTING:
        is_early = timezone.now() < season.starts_at + season.charter.no_show_wait
        # A long queue, or an outage of the workers, must not cost an entrant its last upload.
        if league.is_paused or (awaits_trials and (is_early or awaits_workers(season))):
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
                Series(tables, table, tie).play(max(share, _LEAST_MATCHES_A_TIE))
                moved |= tie.is_decided
    if tables.season.league.is_paused:
        # A bracket's next pairings follow from its results, so a pause cannot hold them back.
        brackets = [table for table in tables.groups if table.stage.format in BRACKETS]
        return sum(_add_due_ties(tables, table) for table in brackets) > 0 or moved
    for division in tables.divisions:
        moved |= _extend(tables, division)
    if not moved and not _open_ties(tables.season).exists():
        finish_season(tables)
    return moved


def _extend(tables: Tables, division: int) -> bool:
    """Adds the ties or the stage that are due, if any are."""
    groups = tables.latest_groups(division)
    if sum(_add_due_ties(tables, table) for table in groups):
        return True
    if field := tables.qualifiers(groups):
        for table in groups:
            table.group.withdrawn = sorted(table.withdrawn)
            table.group.disqualified = sorted(table.disqualified)
            table.group.save(update_fields=["withdrawn", "disqualified"])
        draw_stage(tables.season, division, groups[0].group.stage + 1, field)
    return bool(field)


def _add_due_ties(tables: Tables, table: GroupTable) -> int:
    group, pace = table.group, timedelta(minutes=table.stage.minutes_a_round)
    due = table.due_ties
    drawn = {entrant for tie in due for entrant in tie.entrants} - table.gone
    available = {each for each in drawn if is_available(tables.participants[each].version)}
    made = Tie.objects.bulk_create(
        Tie(
            group=group,
            key=tie.key,
            round=tie.round,
            entrants=list(tie.entrants),
            through=tie.through,
            committed=committed_entrants(tables, tie.entrants, available),
            seed=str(fresh_seed()),
            due_at=group.started_at + (tie.round - 1) * pace,
        )
        for tie in due
    )
    return len(made)
