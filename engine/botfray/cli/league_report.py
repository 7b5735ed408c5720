"""Prints what a site says of its leagues."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

Item = Mapping[str, Any]


def _print_table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(heads), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _local(moment: str, zone: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(ZoneInfo(zone)):%a %Y-%m-%d %H:%M %Z}"


def print_league(league: Item) -> None:
    """Takes a league, or the preview of one."""
    if "charter" in league:
        charter, starts = league["charter"], league["starts"]
        size = f"{league['entrants']} entrants"
        if league["most_entrants"] > league["entrants"]:
            size += f" (and room for {league['most_entrants']})"
        size += f", and at most {league['most_matches']} matches"
        print(f"{charter['name']} would have {size} a season. Nothing was saved.")
    else:
        charter, starts = league, league["next_starts"]
        print(f"League {league['id']}, {league['name']}, is {league['status']}: {league['url']}")
        listed = [
            each["bot"] + ("" if each["status"] == "entered" else f" ({each['status']})")
            for each in league["entrants"]
        ]
        print(f"Entrants: {', '.join(listed) or 'none yet'}", flush=True)
        if league["champion"]:
            print(f"Champion of season {league['season']['number']}: {league['champion']}")
    for note in league.get("notes", ()):
        print(note)
    if starts:
        print(
            "Next starts:",
            *(_local(s, charter["schedule"]["timezone"]) for s in starts),
            sep="\n  ",
        )


def print_leagues(leagues: Sequence[Item]) -> None:
    keys = ["id", "name", "game", "variant", "status", "organiser", "champion"]
    _print_table([key.capitalize() for key in keys], [[each[k] for k in keys] for each in leagues])


def print_standings(rows: Sequence[Item]) -> None:
    if not rows:
        print("Nothing has been drawn yet.")
        return
    optional = [key for key in ("division", "stage", "group") if any(r[key] > 1 for r in rows)]
    figures = [*optional, "points", "played", "wins", "draws", "losses"]
    named = (name for row in rows for name in row["tie_breaks"] if name not in figures)
    figures += dict.fromkeys(named)
    lines = []
    for row in rows:
        values = row["tie_breaks"] | row
        marks = [mark for mark in (row["status"], row["move"]) if mark not in ("playing", "")]
        bot = row["bot"] + (f" ({', '.join(marks)})" if marks else "")
        shown = (f"{round(values[key], 2):g}" if key in values else "" for key in figures)
        lines.append([row["rank"], bot, *shown])
    _print_table(["#", "Bot", *(key.replace("_", " ").capitalize() for key in figures)], lines)


def print_log(entries: Sequence[Item]) -> None:
    rows = [
        [_local(each["created_at"], "UTC"), each["user"], f"{each['text']} {each['reason']}"]
        for each in entries
    ]
    _print_table(["When", "Who", "What"], rows)
