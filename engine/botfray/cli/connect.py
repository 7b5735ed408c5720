"""`botfray connect`, which enters a bot that runs on this machine on a site's ladder."""

import os
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from botfray.cli.options import Address, Token
from botfray.errors import BotfrayError, UsageError

if TYPE_CHECKING:
    from botfray.remote.address import GatewayAddress
    from botfray.site_api import Server


_LOOKS_AT_A_TRIAL = 20


def connect(
    bot: Annotated[
        str, typer.Argument(metavar="PATH", help="A folder, an archive or one source file.")
    ],
    game: Annotated[str, typer.Option(help="For a bot with no bot.toml.")] = "",
    name: Annotated[str, typer.Option(help="Instead of the name in bot.toml.")] = "",
    team: Annotated[str, typer.Option(help="A team of yours, to own it.")] = "",
    jobs: Annotated[int, typer.Option(min=1, help="Matches at a time.")] = 1,
    new_version: Annotated[
        bool,
        typer.Option("--new-version", help="Rate it as a new version, because it has changed."),
    ] = False,
    gateway: Annotated[
        str, typer.Option(metavar="URL", help="Instead of the one that the site names.")
    ] = "",
    ca: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this certificate for the gateway.")
    ] = None,
    server: Address = None,
    token: Token = None,
) -> None:
    """Keep a bot on this machine playing on a site's ladder, until Ctrl-C."""
    import asyncio

    import platformdirs

    from botfray.builds.local import local_player_for
    from botfray.cli.players import find_program, manifest_of, params_for, split_params
    from botfray.referee.system import new_event_loop
    from botfray.remote.address import GatewayAddress
    from botfray.remote.connector import Connector
    from botfray.remote.session import Destination
    from botfray.site_api import Server

    with ExitStack() as cleanup:
        place, query = split_params(bot)
        path = Path(place)
        manifest = manifest_of(path, name, game)
        roots = _trusted_certificates(ca)
        chosen = GatewayAddress.parse(gateway, "--gateway") if gateway else None
        # Not in /tmp, which may be cleaned during the weeks that this command can run.
        cache = platformdirs.user_cache_path("botfray", ensure_exists=True)
        _, program = find_program(path.resolve(), manifest.game, cleanup, copy_in=cache)
        params = {**program.params, **params_for(program, query)}
        player = replace(local_player_for(manifest.name, program), params=params)
        site = Server.find(server, token)
        offer = site.call("GET", "gateway")
        if jobs > offer["matches_at_once"]:
            raise UsageError(f"This site takes --jobs up to {offer['matches_at_once']}.")
        address = chosen or _address_in(offer, site)
        wanted = {"name": manifest.name, "game": manifest.game, "variants": manifest.variants}
        version = site.call(
            "POST", "bots/remote", json=wanted | {"new_version": new_version, "team": team}
        )
        for line in version["mended"]:
            print(line, file=sys.stderr)
        print(f"Connecting {version['name']} through {address}: {version['url']}", flush=True)

        def find_again() -> GatewayAddress:
            with suppress(BotfrayError):
                return chosen or _address_in(site.call("GET", "gateway"), site)
            return destination.address

        def announce_leaving() -> int:
            return int(site.call("POST", f"versions/{version['id']}/leaving")["ladder_matches"])

        destination = Destination(address, site.token, version["id"], roots, find_again)
        standing = _Standing(site, version)
        connector = Connector(player, destination, site.address, standing.refresh, announce_leaving)
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(connector.run(jobs))


def _trusted_certificates(chosen: Path | None) -> bytes | None:
    """Returns the certificates to trust for the gateway, or None for gRPC's usual ones.

    Without `--ca` they come from SSL_CERT_FILE, which the calls to the site honour but gRPC
    ignores.
    """
    if chosen:
        return chosen.read_bytes()
    usual = Path(os.environ.get("SSL_CERT_FILE", ""))
    return usual.read_bytes() if usual.is_file() else None


def _address_in(offer: dict[str, Any], site: "Server") -> "GatewayAddress":
    """Returns the gateway that the site names, unless it would expose a token that TLS protects."""
    from botfray.remote.address import GatewayAddress

    address = GatewayAddress.parse(offer["url"], "The site's gateway")
    if site.address.startswith("https:") and not address.has_tls:
        raise BotfrayError(
            "The site has TLS but its gateway has none, so your token would travel in the clear. "
            f"If you accept that, add: --gateway {address}"
        )
    return address


class _Standing:
    """Prints the version's place on each ladder, whenever that changes."""

    def __init__(self, site: "Server", version: dict[str, Any]) -> None:
        self._site = site
        self._id = version["id"]
        self._printed: dict[str, str] = {}
        self._print(version)

    def refresh(self) -> None:
        """Prints what a match has changed, and raises if the version has failed every trial."""
        try:
            version = self._site.call("GET", f"versions/{self._id}")
            # The site records a trial a moment after the bot has seen it end.
            for _ in range(_LOOKS_AT_A_TRIAL):
                if all(entry["status"] != "trial" for entry in version["entries"]):
                    break
                time.sleep(0.25)
                version = self._site.call("GET", f"versions/{self._id}")
        except BotfrayError:
            return  # play goes on without the site's pages
        self._print(version)
        if all(entry["status"] == "rejected" for entry in version["entries"]):
            raise BotfrayError(f"{version['name']} failed its trial. Mend it, and connect again.")

    def _print(self, version: dict[str, Any]) -> None:
        for entry in version["entries"]:
            if self._printed.get(entry["variant"]) != entry["summary"]:
                print(f"{version['game']}:{entry['variant']}: {entry['summary']}", flush=True)
            self._printed[entry["variant"]] = entry["summary"]
