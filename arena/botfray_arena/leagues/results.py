"""Reports a league's results: its archive, its bots' faults, and exports as CSV and iCalendar."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from icalendar import Calendar, Event, Timezone, TimezoneStandard

from botfray.errors import BotfrayError
from botfray_arena.formats.config import TieBreak
from botfray_arena.formats.ties import exact
from botfray_arena.leagues.scheduling import planned_starts
from botfray_arena.leagues.standings import Placing, Standings
from botfray_arena.models import Bot, League, Season, Seat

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


def season_archive(league: League) -> QuerySet[Season]:
    """Returns all of a league's seasons, with their champions."""
    return league.seasons.select_related("champion__bot__owner")


def faulty_seats(season: Season) -> QuerySet[Seat]:
    """Returns the seats that were forfeited by a crash, a timeout or another fault in a season."""
    seats = Seat.objects.filter(match__fixture__season=season, match__is_void=False)
    # A fault in a round that is not yet revealed would give its result away.
    shown = Q(match__is_withheld=False) | Q(match__fixture__tie__is_decided=True)
    return seats.filter(shown).exclude(fault="").order_by("match", "number")


def faults_by_bot(season: Season) -> list[tuple[Bot, list[tuple[str, int]]]]:
    """Returns each bot that had a fault, with how often it had each kind, the commonest first."""
    kinds: dict[Bot, Counter[str]] = defaultdict(Counter)
    for seat in faulty_seats(season).select_related("bot__owner"):
        kinds[seat.bot][seat.fault] += 1
    return [(bot, kinds[bot].most_common()) for bot in sorted(kinds, key=str)]


def standing_rows(season: Season | None, stage: int | None = None) -> list[dict[str, Any]]:
    """Returns the rows of one stage's tables, or by default the overall standings.

    There, each entrant's figures are those of the last stage that it reached. The list is empty
    until the season, or that stage, is drawn.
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
    standings, stages = Standings(season), len(season.config.stages)
    if stage is None:
        return standings.all_placings()
    if not 1 <= stage <= stages:
        raise BotfrayError(f"Season {season.number} has no stage {stage}. It has {stages}.")
    groups = [table for table in standings.groups if table.group.stage == stage]
    return [placing for table in groups for placing in standings.group_placings(table)]


def standings_csv(season: Season | None, stage: int | None = None) -> str:
    """Returns `standing_rows` as CSV, with a column for each tie-break that is in use."""
    rows = standing_rows(season, stage)
    used = [n for n in TieBreak if n not in _COLUMNS and any(n in r["tie_breaks"] for r in rows)]
    return _csv([*_COLUMNS, *used, "move"], (row["tie_breaks"] | row for row in rows))


def results_csv(season: Season | None) -> str:
    """Returns CSV with a row for each entrant of each decided tie, in every stage."""
    return _csv(_RESULT_COLUMNS, _result_rows(season) if season else [])


def _result_rows(season: Season) -> Iterator[dict[str, Any]]:
    standings, faults = Standings(season), defaultdict(list)
    for tie_id, bot_id, kind in faulty_seats(season).values_list(
        "match__fixture__tie", "bot", "fault"
    ):
        faults[tie_id, bot_id].append(kind)
    bots = {entrant: each.bot for entrant, each in standings.participants.items()}
    for table in standings.groups:
        for stored, tie in zip(table.stored, table.ties, strict=True):
            for entrant in (each for each in tie.order if each not in table.group.baselines):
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
                    "status": standings.participants[entrant].status,
                    "decided_by": table.decided_by(stored),
                }


def _csv(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    """Writes rows as CSV.

    A bot's name starts with a letter or a digit, so no spreadsheet takes a cell for a formula.
    """
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def schedule_calendar(league: League, site: str) -> bytes:
    """Returns a league's past and coming starts as iCalendar.

    A start keeps its id when it becomes a season, so that a subscriber sees it once.
    """
    calendar = Calendar()
    calendar.add("prodid", "-//Botfray//Leagues//EN")
    calendar.add("version", "2.0")
    prefix = f"{league.contest}: " if league.contest else ""
    calendar.add("x-wr-calname", prefix + league.name)
    seasons = league.seasons.order_by("-number")[:_CALENDAR_SEASONS]
    starts = [(season.starts_at, season) for season in seasons][::-1]
    for start, season in [*starts, *((s, None) for s in planned_starts(league, _CALENDAR_STARTS))]:
        event = Event()
        event.add("uid", f"league-{league.pk}-{start:%Y%m%dT%H%M%S%f}@{site.partition('://')[2]}")
        event.add("dtstamp", timezone.now())
        event.add("dtstart", start)
        event.add("dtend", start + _USUAL_LENGTH)
        event.add("summary", prefix + str(season or league))
        config = (season or league).config
        event.add("description", f"{config.summary}. {config.description}".strip())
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
