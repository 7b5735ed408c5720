"""`botfray submit` and `botfray status`: upload a bot, and see how your bots are doing."""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from botfray.cli.contest import contest_route
from botfray.cli.options import Address, AsJson, Token
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.bundles.runtimes import Runtime
    from botfray.site_api import Server


def submit(
    path: Annotated[Path, typer.Argument(help="A folder, an archive or one source file.")],
    game: Annotated[str, typer.Option(help="For a bot with no bot.toml.")] = "",
    name: Annotated[str, typer.Option(help="Instead of the name in bot.toml.")] = "",
    contest: Annotated[str, typer.Option(metavar="SLUG", help="Enter it in this contest.")] = "",
    team: Annotated[str, typer.Option(help="Upload it for this team of yours.")] = "",
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the trial matches.")] = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Upload a bot. It plays a trial match, and then joins the ladder."""
    import tempfile

    from botfray.bundles.bundle import open_bundle
    from botfray.bundles.manifest import UnknownRuntimeError
    from botfray.site_api import Server

    if contest and not game:
        game = Server.find(server, token).call("GET", contest_route(contest))["game"]
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        try:
            bundle = open_bundle(path, Path(scratch, "files"), name=name, game=game)
        except UnknownRuntimeError:
            table = _runtimes_of(Server.find(server, token))
            bundle = open_bundle(path, Path(scratch, "again"), name=name, game=game, table=table)
        except BotfrayError:
            # The site may have a game or a rule that this client lacks, and its answer says so.
            with suppress(BotfrayError):
                Server.find(server, token).fetch("GET", "client")
            raise
        site = Server.find(server, token)
        archive = Path(scratch, f"{bundle.manifest.name}.zip")
        bundle.write_zip(archive)
        fields = {"name": bundle.manifest.name, "game": bundle.manifest.game}
        fields |= {"contest": contest, "team": team}
        with archive.open("rb") as file:
            version = site.call("POST", "bots", data=fields, files={"file": file})
    for line in dict.fromkeys(bundle.mended + version["mended"]):
        print(line, file=sys.stderr)
    if not as_json:
        print(f"Uploaded {version['name']}: {version['url']}", flush=True)
    if wait:
        version = _wait_for_trials(site, version)
    if as_json:
        print(json.dumps(version))
    else:
        _print_trials(version)
    if any(entry["status"] == "rejected" for entry in version["entries"]):
        step = "build" if version["build"] == "failed" else "trial"
        raise BotfrayError(
            f"{version['name']} failed its {step}. Any earlier version stays active."
        )


def _runtimes_of(site: "Server") -> "dict[str, Runtime]":
    """Returns the site's runtimes, with enough of each to find a bot's entry but no commands."""
    from botfray.bundles.runtimes import Runtime

    return {
        each["id"]: Runtime(
            title=each["title"], suffixes=each["suffixes"], entries=each["entries"], run=("",)
        )
        for each in site.call("GET", "runtimes")["items"]
    }


def _wait_for_trials(site: "Server", version: dict[str, Any]) -> dict[str, Any]:
    while any(entry["status"] == "trial" for entry in version["entries"]):
        if version["waiting_for"]:
            raise BotfrayError(
                f"{version['name']} is uploaded, and waits. {version['waiting_for']}"
            )
        time.sleep(0.5)
        version = site.call("GET", f"versions/{version['id']}")
    return version


def _print_trials(version: dict[str, Any]) -> None:
    if version["build_log"]:
        print(version["build_log"].rstrip())
    for entry in version["entries"]:
        print(f"{version['game']}:{entry['variant']}: {entry['summary']}")
        if entry["log"]:
            print(entry["log"])
    if version["waiting_for"]:
        print(version["waiting_for"])


def status(as_json: AsJson = False, server: Address = None, token: Token = None) -> None:
    """Show your bots on the site: their ratings, trials and forfeits."""
    from botfray.site_api import Server

    site = Server.find(server, token)
    rows = site.all_pages("me/bots")
    if as_json:
        print(json.dumps(rows))
        return
    if not rows:
        print(f"You have no bot on {site.address} yet. `botfray submit` uploads one.")
    for row in rows:
        print(f"{row['version']} in {row['game']}:{row['variant']}: {row['summary']}")
        if row["elo"] is not None:
            passed = f" It has passed house/{row['passed']}." if row["passed"] else ""
            print(f"  Elo {row['elo']:.0f}, after {row['matches']} rated matches.{passed}")
        if match := row["last_forfeit"]:
            print(f"  Matches lost by a fault: {row['forfeits']}. To find out why, run:")
            print(f"    botfray replay rerun {site.address}/matches/{match}/ --bot PATH")
        print(f"  {row['url']}")
