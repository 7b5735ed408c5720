"""`botfray login` and `botfray submit`."""

import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from botfray.cli.start import AsJson
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.cli.server import Server

Address = Annotated[
    str | None,
    typer.Option("--server", envvar="BOTFRAY_SERVER", metavar="URL", help="The site's address."),
]
Token = Annotated[str | None, typer.Option(envvar="BOTFRAY_TOKEN", help="Your API token.")]


def login(server: Address = None, token: Token = None) -> None:
    """Check an API token, and remember it and its server."""
    from botfray.cli.server import Server, address_of

    if not token and sys.stdin.isatty():
        print(f"Make a token at {address_of(server)}/tokens/ and paste it here.")
        token = typer.prompt("Token", hide_input=True)
    token = token or sys.stdin.readline().strip()
    if not token:
        raise BotfrayError(f"No token was given. Make one at {address_of(server)}/tokens/.")
    site = Server.find(server, token)
    user = site.call("GET", "me")
    site.save()
    print(f"Logged in to {site.address} as {user['name']}.")


def submit(
    path: Annotated[Path, typer.Argument(help="A folder, an archive or one source file.")],
    game: Annotated[str, typer.Option(help="For a bot with no bot.toml.")] = "",
    name: Annotated[str, typer.Option(help="Instead of the name in bot.toml.")] = "",
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the trial matches.")] = False,
    as_json: AsJson = False,
    server: Address = None,
    token: Token = None,
) -> None:
    """Upload a bot. It plays a trial match, and then joins the ladder."""
    import tempfile

    from botfray.bundles.bundle import open_bundle
    from botfray.cli.server import Server

    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        bundle = open_bundle(path, Path(scratch, "files"), name=name, game=game)
        site = Server.find(server, token)
        archive = Path(scratch, f"{bundle.manifest.name}.zip")
        bundle.write_zip(archive)
        fields = {"name": bundle.manifest.name, "game": bundle.manifest.game}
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
        raise BotfrayError(f"{version['name']} failed its trial. Any earlier version stays active.")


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
    for entry in version["entries"]:
        print(f"{version['game']}:{entry['variant']}: {entry['summary']}")
        if entry["log"]:
            print(entry["log"])
    if version["waiting_for"]:
        print(version["waiting_for"])
