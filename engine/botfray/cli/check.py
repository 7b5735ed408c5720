"""`botfray check`, which puts a bot through a server's checks, build and trials on this machine."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botfray.cli.options import Address
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.builds.hosts import Host
    from botfray.bundles.runtimes import Runtime
    from botfray.libraries.provided import SiteLibraries
    from botfray.referee.players import Player
    from botfray.rules.game import Game


def check(
    path: Annotated[Path, typer.Argument(help="A folder, an archive or one source file.")],
    game: Annotated[str, typer.Option(help="For a bot with no bot.toml.")] = "",
    name: Annotated[str, typer.Option(help="Instead of the name in bot.toml.")] = "",
    server: Address = None,
) -> None:
    """Say what a server would say to this upload: its checks, its build and its trials."""
    import tempfile
    from dataclasses import replace

    from botfray import games
    from botfray.builds.building import build
    from botfray.builds.program import Program
    from botfray.bundles.bundle import open_bundle
    from botfray.folders import make_world_readable
    from botfray.libraries.requirements import read_requirements, takes_libraries
    from botfray.referee.limits import Limits

    # Windows may still hold a file of a bot that has just ended.
    with tempfile.TemporaryDirectory(prefix="botfray-", ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        bundle = open_bundle(path, scratch / "files", name=name, game=game)
        manifest, program = bundle.manifest, Program.from_bundle(bundle)
        bundle.write_zip(scratch / "upload.zip")
        program.runtime.require()
        wanted = read_requirements(bundle.folder) if takes_libraries(program.runtime) else None
        for line in bundle.mended + (wanted.remarks if wanted else []):
            print(line)
        print(
            f"{manifest.name}: a {manifest.runtime} bot for {manifest.game}, in {manifest.entry}."
        )
        host, remark = _host(program.runtime)
        # In the sandbox the bot may run as another user, as it does on a worker.
        make_world_readable(bundle.folder)
        result = build(program, scratch / "built", host)
        print(result.log, end="", flush=True)
        if result.problem:
            raise BotfrayError(f"A server would reject {manifest.name}. {result.problem}")
        if wanted:
            program = replace(program, libraries=_libraries(manifest.name, wanted.lines, server))
        rules = games.get(manifest.game)
        built = scratch / "built" if program.runtime.has_product else None
        player = host.player(manifest.name, program, built, Limits.default_for(rules))
        failed = [each for each in manifest.variants if not _passes_trial(player, rules, each)]
    if failed:
        raise BotfrayError(f"A server would reject {manifest.name} in {', '.join(failed)}.")
    print(f"A server would accept {manifest.name}.{remark}")


def _host(runtime: "Runtime") -> "tuple[Host, str]":
    """Returns the sandbox if this machine has one, with a remark for the verdict."""
    from botfray.builds.hosts import UnsandboxedHost

    reason = "Only Linux has one."
    if sys.platform == "linux":
        from botfray.sandbox.host import find_host

        try:
            return find_host(runtime), " It ran in the sandbox."
        except BotfrayError as error:
            reason = str(error).replace(", and restart the worker", "")
    print(f"It runs with no sandbox here, so it can reach more than on a server. {reason}")
    return UnsandboxedHost(), ""


def _libraries(name: str, requirements: list[str], server: str | None) -> Path:
    """Resolves and installs the requirements as the site would, and returns their folder."""
    from botfray.libraries.installing import IndexUnreachableError, LibraryError, describe, pins
    from botfray.libraries.local import installed, nearest_lock, site_lock
    from botfray.libraries.provided import NO_LIBRARIES

    if not requirements:
        return NO_LIBRARIES
    site, verdict = _site_libraries(server), f"A server would reject {name}."
    try:
        lock = site_lock(requirements, site)
        print(describe(lock, site), end="", flush=True)
        if not lock:
            return NO_LIBRARIES
        try:
            own = nearest_lock(requirements, lock, site)
        except LibraryError:
            verdict = f"Cannot check {name} on this machine, though a server may accept it."
            raise
        if others := [pin for pin in pins(own) if pin not in pins(lock)]:
            print(f"This machine needs {', '.join(others)}, which a server would not use.")
        return installed(own, site.max_mb)
    except LibraryError as error:
        print(error.details, end="\n" if error.details else "", flush=True)
        raise BotfrayError(f"{verdict} {error}") from None
    except IndexUnreachableError as error:
        raise BotfrayError(f"Cannot check {name}, which needs libraries. {error}") from None


def _site_libraries(server: str | None) -> "SiteLibraries":
    """Asks the given site, or else the saved login's or the client's own, which libraries it gives.

    With no site, or none that answers, it returns what a site on this Python would say.
    """
    from botfray import origin
    from botfray.documents import validate
    from botfray.libraries.provided import SiteLibraries
    from botfray.site_api import Server, address_of

    try:
        address = address_of(server) if server else Server.find(None, None).address
    except BotfrayError:
        address = origin.address()
    if not address:
        return SiteLibraries.here()
    try:
        # The token in the environment is for the site in the environment, and no other.
        is_own = address == address_of(os.environ.get("BOTFRAY_SERVER"))
        site = Server.for_reading(address, os.environ.get("BOTFRAY_TOKEN") if is_own else None)
        return validate(SiteLibraries, site.call("GET", "libraries"), address)
    except BotfrayError as error:
        print(f"Libraries are chosen for this Python, since the site's is not known. {error}")
        return SiteLibraries.here()


def _passes_trial(player: "Player", game: "Game", variant_name: str) -> bool:
    """Plays and reports one match against `random`. Returns whether the bot had no fault."""
    from botfray.referee.limits import Limits
    from botfray.referee.match import play_match
    from botfray.referee.players import house_player
    from botfray.rules.chance import fresh_seed
    from botfray.rules.game import RANDOM_BOT

    variant = game.variant(variant_name)
    seats = variant.seats_for(variant.side_counts[0])
    setup = game.setup(variant.id, seats=seats, options=variant.ladder_options)
    opponent = house_player(RANDOM_BOT.name, RANDOM_BOT)
    players = [opponent if side else player for side in setup.sides]
    result = play_match(setup, players, fresh_seed(), Limits.default_for(game))
    for fault in result.faults:
        if players[fault.seat] is player:
            print(f"{game.id}:{variant.id}: Failed its trial. {fault.detail}", flush=True)
            print(result.journals[fault.seat].tail())
            return False
    print(
        f"{game.id}:{variant.id}: Passed its trial, with {result.seat_decisions[0]} decisions "
        f"in {result.charged[0]:.2f} s.",
        flush=True,
    )
    return True
