"""`botfray league`: makes and runs leagues on a site."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from botfray.cli.account import Address, Token
from botfray.cli.running import make_app
from botfray.cli.start import AsJson
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.cli.server import Server

app = make_app("Organise and enter leagues on a server.")

File = Annotated[Path, typer.Argument(help="A league file, in TOML.")]
League = Annotated[int, typer.Argument(help="The league's id.", min=1)]
Bot = Annotated[str, typer.Argument(help="owner/name")]
Reason = Annotated[str, typer.Option(help="For the league's public log.")]
Season = Annotated[int | None, typer.Option(help="By default the latest.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Check it, and show its next starts.")]
Preview = Annotated[bool, typer.Option("--dry-run", help="Only show what it would undo.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the season to end.")]


def _site(server: str | None, token: str | None, *, reading: bool = False) -> "Server":
    from botfray.cli.server import Server, address_of

    return Server(address_of(server), "") if reading else Server.find(server, token)


def _everything(site: "Server", route: str, **parameters: Any) -> list[dict[str, Any]]:
    wanted = {"limit": 200} | {key: value for key, value in parameters.items() if value}
    page = site.call("GET", route, params=wanted)
    items: list[dict[str, Any]] = page["items"]
    while page["next"]:
        page = site.call("GET", route, params=wanted | {"cursor": page["next"]})
        items += page["items"]
    return items


def _send(site: "Server", file: Path, league: int | None, dry_run: bool) -> dict[str, Any]:
    from botfray.cli.league_file import read_league_file

    body = {"content": json.dumps(read_league_file(file))}
    if dry_run:
        edited = {"league": league} if league else {}
        return dict(site.call("POST", "leagues/preview", params=edited, **body))
    return dict(
        site.call(*(("PUT", f"leagues/{league}") if league else ("POST", "leagues")), **body)
    )


def _report(site: "Server", league: dict[str, Any], as_json: bool, wait: bool = False) -> None:
    from botfray.cli import league_report

    if not as_json:
        league_report.print_league(league)
    if wait:
        while league["status"] not in ("finished", "cancelled"):
            time.sleep(1)
            league = site.call("GET", f"leagues/{league['id']}")
        if not as_json:
            league_report.print_standings(_everything(site, f"leagues/{league['id']}/standings"))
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
    site = _site(server, token)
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
    site = _site(server, token)
    _report(site, _send(site, file, league, dry_run), as_json)


@app.command("list")
def list_leagues(
    game: str = "",
    organiser: str = "",
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """List the leagues, newest first."""
    from botfray.cli.league_report import print_leagues

    site = _site(server, token, reading=True)
    leagues = _everything(site, "leagues", game=game, organiser=organiser)
    print(json.dumps(leagues)) if as_json else print_leagues(leagues)


@app.command()
def show(
    league: League,
    wait: Wait = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Show a league's status, entrants and next starts."""
    site = _site(server, token, reading=True)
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
    from botfray.cli.league_report import print_standings

    site, route = _site(server, token, reading=True), f"leagues/{league}/standings"
    which = {key: value for key, value in (("season", season), ("stage", stage)) if value}
    if as_csv:
        print(site.fetch("GET", f"{route}.csv", params=which).text, end="")
    else:
        rows = _everything(site, route, **which)
        print(json.dumps(rows)) if as_json else print_standings(rows)


@app.command()
def calendar(league: League, server: Address = None, token: Token = None) -> None:
    """Print the schedule as iCalendar."""
    site = _site(server, token, reading=True)
    print(site.fetch("GET", f"leagues/{league}/schedule.ics").text, end="")


@app.command()
def log(
    league: League, as_json: AsJson = False, server: Address = None, token: Token = None
) -> None:
    """Print the audit log."""
    from botfray.cli.league_report import print_log

    entries = _everything(_site(server, token, reading=True), f"leagues/{league}/audit")[::-1]
    print(json.dumps(entries)) if as_json else print_log(entries)


@app.command()
def enter(league: League, bot: Bot, server: Address = None, token: Token = None) -> None:
    """Enter your bot, or accept its invitation. As the organiser, invite another's."""
    print(_site(server, token).call("POST", f"leagues/{league}/enter", json={"bot": bot})["note"])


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
    _correct(_site(server, token), f"leagues/{league}/void", body, dry_run)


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
    _correct(_site(server, token), f"leagues/{league}/reinstate", body, dry_run)


def _on_an_entrant(action: str) -> Callable[..., None]:
    def command(
        league: League, bot: Bot, reason: Reason = "", server: Address = None, token: Token = None
    ) -> None:
        body = {"bot": bot, "reason": reason}
        answer = _site(server, token).call("POST", f"leagues/{league}/{action}", json=body)
        print(*answer["notes"], sep="\n")

    return command


def _on_a_league(action: str) -> Callable[..., None]:
    def command(
        league: League, reason: Reason = "", server: Address = None, token: Token = None
    ) -> None:
        site = _site(server, token)
        after = site.call("POST", f"leagues/{league}/{action}", json={"reason": reason})
        season = f", season {after['season']['number']}," if action == "cancel-season" else ""
        print(f"{after['name']}{season} is {after['status']}.")

    return command


for _action, _help in (
    ("withdraw", "Take a bot out. Its results stand, and it forfeits the rest."),
    ("disqualify", "Strike a bot from the season, and bar it from entering."),
):
    app.command(_action, help=_help)(_on_an_entrant(_action))
for _action, _help in (
    ("start", "Start a season now."),
    ("pause", "Start no more matches. Those that are running finish."),
    ("resume", "Go on after a pause."),
    ("cancel-season", "Cancel the season under way. The schedule goes on."),
    ("cancel", "Cancel the league for good."),
):
    app.command(_action, help=_help)(_on_a_league(_action))
