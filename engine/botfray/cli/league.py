"""`botfray league`: creates and runs leagues on a site, and prints what the site says of them."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from botfray.cli.app import make_app
from botfray.cli.options import Address, AsJson, Token
from botfray.cli.organising import find_site, print_table, read_settings_file
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.site_api import Server

app = make_app("Organise and enter leagues on a server.")

Item = Mapping[str, Any]  # a JSON object from the API
File = Annotated[Path, typer.Argument(help="A league file, in TOML.")]
League = Annotated[int, typer.Argument(help="The league's id.", min=1)]
Bot = Annotated[str, typer.Argument(help="owner/name")]
Reason = Annotated[str, typer.Option(help="For the league's public log.")]
Season = Annotated[int | None, typer.Option(help="By default the latest.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Check it, and show its next starts.")]
Preview = Annotated[bool, typer.Option("--dry-run", help="Only show what it would undo.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the season to end.")]


def _send(site: "Server", file: Path, league: int | None, dry_run: bool) -> dict[str, Any]:
    """Sends a league file, to create a league, to update `league`, or for a preview of either."""
    body = {"content": json.dumps(read_settings_file(file))}
    if dry_run:
        edited = {"league": league} if league else {}
        return dict(site.call("POST", "leagues/preview", params=edited, **body))
    return dict(
        site.call(*(("PUT", f"leagues/{league}") if league else ("POST", "leagues")), **body)
    )


def _report(site: "Server", league: dict[str, Any], as_json: bool, wait: bool = False) -> None:
    """Prints a league. With `wait`, it also waits for the season's end and prints the standings."""
    if not as_json:
        _print_league(league)
    if wait:
        while league["status"] not in ("finished", "cancelled"):
            time.sleep(1)
            league = site.call("GET", f"leagues/{league['id']}")
        if not as_json:
            _print_standings(site.all_pages(f"leagues/{league['id']}/standings"))
    if as_json:
        print(json.dumps(league))
    if wait and league["status"] == "cancelled":
        note = league["season"]["note"] if league["season"] else ""
        raise BotfrayError(f"{league['name']} was cancelled. {note}".strip())


@app.command()
def create(
    file: File,
    dry_run: DryRun = False,
    wait: Wait = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Make a league from a file. With no schedule it starts at once."""
    site = find_site(server, token)
    _report(site, _send(site, file, None, dry_run), as_json, wait and not dry_run)


@app.command()
def update(
    league: League,
    file: File,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Make a league agree with a file, for the seasons to come."""
    site = find_site(server, token)
    _report(site, _send(site, file, league, dry_run), as_json)


@app.command("list")
def list_leagues(
    game: str = "",
    organiser: str = "",
    contest: str = "",
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """List the leagues, newest first."""

    site = find_site(server, token, reading=True)
    leagues = site.all_pages("leagues", game=game, organiser=organiser, contest=contest)
    print(json.dumps(leagues)) if as_json else _print_leagues(leagues)


@app.command()
def show(
    league: League,
    wait: Wait = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Show a league's status, entrants and next starts."""
    site = find_site(server, token, reading=True)
    _report(site, site.call("GET", f"leagues/{league}"), as_json, wait)


@app.command()
def standings(
    league: League,
    season: Season = None,
    stage: Annotated[int | None, typer.Option(help="Only this stage's tables.", min=1)] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Print a season's table."""

    site, route = find_site(server, token, reading=True), f"leagues/{league}/standings"
    which = {key: value for key, value in (("season", season), ("stage", stage)) if value}
    if as_csv:
        print(site.fetch("GET", f"{route}.csv", params=which).text, end="")
    else:
        rows = site.all_pages(route, **which)
        print(json.dumps(rows)) if as_json else _print_standings(rows)


@app.command()
def calendar(league: League, server: Address = None, token: Token = None) -> None:
    """Print the schedule as iCalendar."""
    site = find_site(server, token, reading=True)
    print(site.fetch("GET", f"leagues/{league}/schedule.ics").text, end="")


@app.command()
def log(
    league: League, as_json: AsJson = False, server: Address = None, token: Token = None
) -> None:
    """Print the audit log."""

    entries = find_site(server, token, reading=True).all_pages(f"leagues/{league}/audit")[::-1]
    print(json.dumps(entries)) if as_json else _print_log(entries)


@app.command()
def enter(league: League, bot: Bot, server: Address = None, token: Token = None) -> None:
    """Enter your bot, or accept its invitation. As the organiser, invite another's."""
    print(
        find_site(server, token).call("POST", f"leagues/{league}/enter", json={"bot": bot})["note"]
    )


def _correct(site: "Server", route: str, body: dict[str, Any], dry_run: bool) -> None:
    answer = site.call("POST", f"{route}/preview" if dry_run else route, json=body)
    print(*answer["notes"], sep="\n")
    if dry_run:
        if answer["undone"]:
            print("Those matches are:", *answer["undone"])
        print("Nothing was changed.")


@app.command()
def void(
    league: League,
    match: int,
    reason: Reason = "",
    dry_run: Preview = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Take a match's result back, and play it again."""
    body = {"match": match, "reason": reason}
    _correct(find_site(server, token), f"leagues/{league}/void", body, dry_run)


@app.command()
def reinstate(
    league: League,
    bot: Bot,
    reason: Reason = "",
    dry_run: Preview = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Undo a disqualification."""
    body = {"bot": bot, "reason": reason}
    _correct(find_site(server, token), f"leagues/{league}/reinstate", body, dry_run)


@app.command()
def reveal(
    league: League,
    number: Annotated[int, typer.Argument(metavar="ROUND", help="It must be the next.")],
    stage: int = 1,
    reason: Reason = "",
    server: Address = None,
    token: Token = None,
) -> None:
    """Show a round that was played in secret."""
    body = {"round": number, "stage": stage, "reason": reason}
    find_site(server, token).call("POST", f"leagues/{league}/reveal", json=body)
    print(f"Round {number} is revealed.")


def _entrant_command(action: str) -> Callable[..., None]:
    """Makes the command for an action on one entrant."""

    def command(
        league: League, bot: Bot, reason: Reason = "", server: Address = None, token: Token = None
    ) -> None:
        body = {"bot": bot, "reason": reason}
        answer = find_site(server, token).call("POST", f"leagues/{league}/{action}", json=body)
        print(*answer["notes"], sep="\n")

    return command


def _league_command(action: str) -> Callable[..., None]:
    """Makes the command for an action on a whole league."""

    def command(
        league: League, reason: Reason = "", server: Address = None, token: Token = None
    ) -> None:
        site = find_site(server, token)
        after = site.call("POST", f"leagues/{league}/{action}", json={"reason": reason})
        season = f", season {after['season']['number']}," if action == "cancel-season" else ""
        print(f"{after['name']}{season} is {after['status']}.")

    return command


for _action, _help in (
    ("withdraw", "Take a bot out. Its results stand, and it forfeits the rest."),
    ("disqualify", "Strike a bot from the season, and bar it from entering."),
):
    app.command(_action, help=_help)(_entrant_command(_action))
for _action, _help in (
    ("start", "Start a season now."),
    ("pause", "Start no more matches. Those that are running finish."),
    ("resume", "Go on after a pause."),
    ("cancel-season", "Cancel the season under way. The schedule goes on."),
    ("cancel", "Cancel the league for good."),
):
    app.command(_action, help=_help)(_league_command(_action))


def _local(moment: str, zone: str) -> str:
    from zoneinfo import ZoneInfo

    return f"{datetime.fromisoformat(moment).astimezone(ZoneInfo(zone)):%a %Y-%m-%d %H:%M %Z}"


def _print_league(league: Item) -> None:
    """Prints a league, or the preview of one."""
    if "charter" in league:
        config, starts = league["charter"], league["starts"]
        size = f"{league['entrants']} entrants"
        if league["most_entrants"] > league["entrants"]:
            size += f" (and room for {league['most_entrants']})"
        size += f", and at most {league['most_matches']} matches"
        print(f"{config['name']} would have {size} a season. Nothing was saved.")
    else:
        config, starts = league, league["next_starts"]
        status = league["overall_status"]
        print(f"League {league['id']}, {league['name']}, is {status}: {league['url']}")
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
            *(_local(s, config["schedule"]["timezone"]) for s in starts),
            sep="\n  ",
        )


def _print_leagues(leagues: Sequence[Item]) -> None:
    keys = ["id", "name", "game", "variant", "status", "organiser", "champion"]
    rows = [{**each, "status": each["overall_status"]} for each in leagues]
    print_table([key.capitalize() for key in keys], [[row[k] for k in keys] for row in rows])


def _print_standings(rows: Sequence[Item]) -> None:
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
    print_table(["#", "Bot", *(key.replace("_", " ").capitalize() for key in figures)], lines)


def _print_log(entries: Sequence[Item]) -> None:
    rows = [
        [_local(each["created_at"], "UTC"), each["user"], f"{each['text']} {each['reason']}"]
        for each in entries
    ]
    print_table(["When", "Who", "What"], rows)
