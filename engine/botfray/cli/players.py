"""Turns the BOT arguments of a command into players."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from botfray.builds.local import local_player_for
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.manifest import read_manifest
from botfray.bundles.runtimes import runtimes
from botfray.errors import BotfrayError, UsageError
from botfray.libraries.requirements import read_requirements, takes_libraries
from botfray.referee.players import LocalPlayer, house_player
from botfray.rules.game import Game, Variant


def seats_for(game: Game, variant: Variant, bots: int) -> int:
    """Returns the number of seats in a match of `bots` bots, each with a seat or a side."""
    if bots in variant.seats:
        return bots
    if bots in variant.side_counts:
        return variant.seats_for(bots)
    counts = " or ".join(map(str, sorted({*variant.seats, *variant.side_counts})))
    raise UsageError(f"{game.id}:{variant.id} takes {counts} bots, not {bots}.")


def find_players(bots: Sequence[str], game: Game, cleanup: ExitStack) -> list[LocalPlayer]:
    return [_find_player(bot, game, cleanup) for bot in bots]


def _find_player(bot: str, game: Game, cleanup: ExitStack) -> LocalPlayer:
    house = {each.name: each for each in game.house_bots}
    if bot in house:
        return house_player(bot, house[bot])
    path = Path(bot).resolve()
    if not path.exists():
        raise BotfrayError(
            f"There is no file or folder {bot}, and no house bot of that name ({', '.join(house)})."
        )
    try:
        name, program = find_program(path, game.id, cleanup)
    except BotfrayError as error:
        raise BotfrayError(f"{bot}: {error}") from None
    return local_player_for(name, replace(program, libraries=_missing_libraries(bot, program)))


def _missing_libraries(bot: str, program: Program) -> Path | None:
    """Returns a folder with the bot's libraries, or None if it is to use this Python's.

    It uses this Python's if they meet its requirements. It also does, with a warning, if the
    requirements cannot be installed, since the author may have all that it really imports.
    """
    if program.is_lone_file or not takes_libraries(program.runtime):
        return None
    try:
        if requirements := read_requirements(program.folder).lines:
            from botfray.libraries.local import are_installed, installed, remembered_lock

            if not are_installed(requirements):
                return installed(remembered_lock(requirements))
    except BotfrayError as error:
        print(f"{bot} runs with the libraries of this Python. {error}", file=sys.stderr)
    return None


def find_program(
    path: Path, game: str, cleanup: ExitStack, copy_in: Path | None = None
) -> tuple[str, Program]:
    """Returns the name and the program of the bot at `path`.

    Source runs where it is, so that a traceback points at the author's own files. What must be
    compiled or made executable runs from a mended copy, as on a server. The copy is made in
    `copy_in`.
    """
    for runtime in runtimes().values():
        if (
            path.is_file()
            and path.suffix.lower() in runtime.suffixes
            and not runtime.executes_entry
        ):
            return path.stem, Program.of_file(runtime, path)
    if path.is_dir():
        manifest = read_manifest(path, [], default_name=path.name, game=game)
        runtime = runtimes()[manifest.runtime]
        if not (runtime.has_product or runtime.executes_entry):
            return manifest.name, Program.in_place(path, manifest)
    scratch = Path(
        cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-", dir=copy_in))
    )
    bundle = open_bundle(path, scratch, game=game)
    return bundle.manifest.name, Program.from_bundle(bundle)
