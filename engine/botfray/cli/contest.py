"""`botfray contest`: creates a contest, imports its roster, and fetches its grades and sources."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from botfray.cli.app import make_app
from botfray.cli.options import Address, AsJson, Token
from botfray.cli.organising import find_site, print_table, read_settings_file
from botfray.errors import BotfrayError, UsageError

if TYPE_CHECKING:
    from botfray.site_api import Server

app = make_app("Organise a class or a contest on a server.")

Slug = Annotated[str, typer.Argument(help="The contest's slug.")]
File = Annotated[Path, typer.Argument(help="A contest file, in TOML.")]
League = Annotated[int | None, typer.Option(help="The id of a gauntlet, if there are several.")]


def contest_route(slug: str) -> str:
    if "/" in slug:
        raise UsageError(
            "Name the contest by its slug, such as algo in /contests/algo/. To join one by a "
            "link, open that in a browser."
        )
    return f"contests/{quote(slug, safe='')}"


def _report(contest: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(contest))
        return
    print(f"{contest['name']} is {contest['visibility']}: {contest['url']}")
    if contest["link"]:
        print(f"The link to join is {contest['link']}")
    print(*contest.get("notes", ()), sep="\n", end="\n" if contest.get("notes") else "")


@app.command()
def create(
    file: File, as_json: AsJson = False, server: Address = None, token: Token = None
) -> None:
    """Make a contest from a file."""
    body = json.dumps(read_settings_file(file))
    _report(find_site(server, token).call("POST", "contests", content=body), as_json)


@app.command()
def update(
    slug: Slug, file: File, as_json: AsJson = False, server: Address = None, token: Token = None
) -> None:
    """Change the settings that a file gives. The others stay."""
    values = read_settings_file(file, keeps_pack=True)
    site = find_site(server, token)
    _report(site.call("PATCH", contest_route(slug), content=json.dumps(values)), as_json)


@app.command()
def roster(
    slug: Slug,
    file: Annotated[Path, typer.Argument(help="CSV or xlsx, with a column email or username.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    no_mail: Annotated[bool, typer.Option("--no-mail", help="Send no invitation.")] = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Import a roster. Importing again changes only what differs."""
    from botfray.documents import read_document

    answer = find_site(server, token).call(
        "POST",
        f"{contest_route(slug)}/roster",
        params={"dry_run": dry_run, "send": not no_mail},
        files={"file": ("roster", read_document(file))},
    )
    if as_json:
        print(json.dumps(answer))
        return
    shown = [row for row in answer["rows"] if dry_run or row["action"] != "keep"]
    keys = ["row", "action", "email", "username", "name", "team", "student_id"]
    if shown:
        lines = [[*(row[key] for key in keys), "; ".join(row["changes"])] for row in shown]
        print_table(["Row", "Action", "Email", "User", "Name", "Team", "Id", ""], lines)
    counts = ", ".join(f"{action} {count}" for action, count in answer["counts"].items() if count)
    outcome = f"It would {counts}. Nothing was changed." if dry_run else f"Imported: {counts}."
    print(outcome, *answer["notes"], sep="\n")


def _table(site: "Server", route: str, output: Path | None, league: int | None = None) -> None:
    """Prints a table as CSV, or saves it as CSV or xlsx, as the file's name says."""
    kind = "xlsx" if output and output.suffix.lower() == ".xlsx" else "csv"
    data = site.fetch("GET", f"{route}.{kind}", params={"league": league} if league else {}).content
    if output:
        _save(output, data)
    else:
        # As bytes, so that a redirect to a file gives UTF-8 on every system.
        sys.stdout.buffer.write(data)


def _save(output: Path, data: bytes) -> None:
    try:
        output.write_bytes(data)
    except OSError as error:
        raise BotfrayError(f"Cannot write {output}: {error.strerror}.") from None
    print(f"Wrote {output}.")


TableFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file. By default, print CSV.")
]


@app.command()
def links(
    slug: Slug, output: TableFile = None, server: Address = None, token: Token = None
) -> None:
    """Get the link of everyone who has yet to accept."""
    _table(find_site(server, token), f"{contest_route(slug)}/invitations", output)


@app.command()
def grades(
    slug: Slug,
    output: TableFile = None,
    league: League = None,
    server: Address = None,
    token: Token = None,
) -> None:
    """Get a row for each student, with their team's version and marks."""
    _table(find_site(server, token), f"{contest_route(slug)}/grades", output, league)


@app.command()
def sources(
    slug: Slug,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default SLUG-sources.zip.")
    ] = None,
    league: League = None,
    server: Address = None,
    token: Token = None,
) -> None:
    """Download every team's frozen version, as one zip."""
    route, which = f"{contest_route(slug)}/sources.zip", {"league": league} if league else {}
    data = find_site(server, token).fetch("GET", route, params=which).content
    _save(output or Path(f"{slug}-sources.zip"), data)


@app.command()
def extend(
    slug: Slug,
    team: Annotated[str, typer.Argument(help="A team, or a member's user name, address or id.")],
    until: Annotated[str, typer.Argument(help='Such as "2027-03-08 17:00", in its time zone.')],
    server: Address = None,
    token: Token = None,
) -> None:
    """Give one team a later deadline. It is then graded alone."""
    body = {"team": team, "until": until}
    answer = find_site(server, token).call("POST", f"{contest_route(slug)}/extensions", json=body)
    print(f"The deadline of {answer['title']} is {answer['deadline']}.")


@app.command()
def announce(
    slug: Slug,
    text: Annotated[str, typer.Argument(help="In Markdown.")],
    server: Address = None,
    token: Token = None,
) -> None:
    """Post an announcement, and tell every member."""
    find_site(server, token).call(
        "POST", f"{contest_route(slug)}/announcements", json={"text": text}
    )
    print("It is posted.")
