"""Standings and results as rows and CSV, and the schedule as iCalendar."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from icalendar import Calendar, Event, Timezone, TimezoneStandard

from botfray.errors import BotfrayError
from botfray_arena.formats.rules import TieBreak
from botfray_arena.formats.ties import exact
from botfray_arena.leagues.faults import faulty_seats
from botfray_arena.leagues.starts import planned_starts
from botfray_arena.leagues.tables import Placing, Tables
from botfray_arena.models import League, Season

_COLUMNS = [
    *("division", "rank", "bot", "version", "status", "seed", "stage", "group"),
    *("played", "wins", "draws", "losses", "points", "score"),
]
_RESULT_COLUMNS = [
    *("division", "stage", "group", "round", "bot", "opponents"),
    *("points", "score", "absent", "faults", "status", "decided_by"),
]
_CALENDAR_STARTS = 52
_CALENDAR_SEASONS = 100
_USUAL_LENGTH = timedelta(hours=1)


def standing_rows(season: Season | None, stage: int | None = None) -> list[dict[str, Any]]:
    """The tables of one stage, or else each entrant from the last stage that it reached.

    Empty until the season, or that stage, is drawn.
    """
    return [
        {
            "division": placing.group.division,
            "rank": placing.rank,
            "bot": str(placing.participant.bot),
            "version": version.number if (version := placing.participant.version) else None,
            "status": placing.participant.status,
            "seed": placing.participant.seed,
            "stage": placing.group.stage,
            "group": placing.group.number,
            **{column: getattr(placing.row, column) for column in _COLUMNS[8:]},
            "tie_breaks": placing.row.tie_breaks,
            "move": placing.move,
        }
        for placing in (_placings(season, stage) if season else [])
    ]


def _placings(season: Season, stage: int | None) -> list[Placing]:
    tables, stages = Tables(season), len(season.charter.stages)
    if stage is None:
        return tables.all_placings()
    if not 1 <= stage <= stages:
        raise BotfrayError(f"Season {season.number} has no stage {stage}. It has {stages}.")
    groups = [table for table in tables.groups if table.group.stage == stage]
    return [placing for table in groups for placing in tables.group_placings(table)]


def standings_csv(season: Season | None, stage: int | None = None) -> str:
    rows = standing_rows(season, stage)
    used = [n for n in TieBreak if n not in _COLUMNS and any(n in r["tie_breaks"] for r in rows)]
    return _csv([*_COLUMNS, *used, "move"], (row["tie_breaks"] | row for row in rows))


def results_csv(season: Season | None) -> str:
    """A row for each entrant of each decided tie, in every stage."""
    return _csv(_RESULT_COLUMNS, _result_rows(season) if season else [])


def _result_rows(season: Season) -> Iterator[dict[str, Any]]:
    tables, faults = Tables(season), defaultdict(list)
    for tie_id, bot_id, kind in faulty_seats(season).values_list(
        "match__fixture__tie", "bot", "fault"
    ):
        faults[tie_id, bot_id].append(kind)
    bots = {entrant: each.bot for entrant, each in tables.participants.items()}
    for table in tables.groups:
        for stored, tie in zip(table.stored, table.ties, strict=True):
            for entrant in tie.order:
                yield {
                    "division": table.group.division,
                    "stage": table.group.stage,
                    "group": table.group.number,
                    "round": tie.round,
                    "bot": bots[entrant],
                    "opponents": " ".join(str(bots[each]) for each in tie.order if each != entrant),
                    "points": exact(tie.points(entrant)),
                    "score": exact(float(tie.score(entrant))),
                    "absent": int(tie.result is not None and entrant in tie.result.absent),
                    "faults": " ".join(faults[stored.pk, bots[entrant].pk]),
                    "status": tables.participants[entrant].status,
                    "decided_by": table.decided_by(stored),
                }


def _csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    """A bot's name starts with a letter or a digit, so no cell can be taken for a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def schedule_calendar(league: League, site: str) -> bytes:
    """A start keeps its id when it becomes a season, so a subscriber sees it once."""
    calendar = Calendar()
    calendar.add("prodid", "-//Botfray//Leagues//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", league.name)
    seasons = league.seasons.order_by("-number")[:_CALENDAR_SEASONS]
    starts = [(season.starts_at, season) for season in seasons][::-1]
    for start, season in [*starts, *((s, None) for s in planned_starts(league, _CALENDAR_STARTS))]:
        event = Event()
        event.add("uid", f"league-{league.pk}-{start:%Y%m%dT%H%M%S%f}@{site.partition('://')[2]}")
        event.add("dtstamp", timezone.now())
        event.add("dtstart", start)
        event.add("dtend", start + _USUAL_LENGTH)
        event.add("summary", str(season or league))
        charter = (season or league).charter
        event.add("description", f"{charter.summary}. {charter.description}".strip())
        event.add("url", site + (season or league).get_absolute_url())
        if season and season.status == Season.Status.CANCELLED:
            event.add("status", "CANCELLED")
        calendar.add_component(event)
    # RFC 5545 wants at least one component, and a time zone is one that no calendar shows.
    if not calendar.subcomponents:
        calendar.add_component(_utc_zone())
    return bytes(calendar.to_ical())


def _utc_zone() -> Timezone:
    zone, always = Timezone(), TimezoneStandard()
    zone.add("tzid", "UTC")
    always.add("dtstart", datetime(1970, 1, 1))
    always.add("tzoffsetfrom", timedelta(0))
    always.add("tzoffsetto", timedelta(0))
    zone.add_component(always)
    return zone
