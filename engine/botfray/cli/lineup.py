"""Turns the BOT arguments of a command into players."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from botfray.bundles.bundle import open_bundle
from botfray.bundles.manifest import read_manifest
from botfray.bundles.program import Program
from botfray.bundles.runtimes import runtimes
from botfray.bundles.seating import own_player
from botfray.errors import BotfrayError, UsageError
from botfray.referee.players import LocalPlayer, house_player
from botfray.rules.game import Game, Variant


def seats_for(game: Game, variant: Variant, bots: int) -> int:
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
    return own_player(name, program)


def find_program(
    path: Path, game: str, cleanup: ExitStack, copy_in: Path | None = None
) -> tuple[str, Program]:
    """With the bot's name.

    Source runs where it is, so that a traceback points at the author's own files. What must be
    compiled or made executable runs from a mended copy, as on a server.
    """
    for runtime in runtimes().values():
        if (
            path.is_file()
            and path.suffix.lower() in runtime.suffixes
            and not runtime.executes_entry
        ):
            return path.stem, Program(runtime, path.parent, path.name, is_lone_file=True)
    if path.is_dir():
        manifest = read_manifest(path, [], default_name=path.name, game=game)
        runtime = runtimes()[manifest.runtime]
        if not (runtime.has_product or runtime.executes_entry):
            return manifest.name, Program(runtime, path, manifest.entry)
    scratch = Path(
        cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-", dir=copy_in))
    )
    bundle = open_bundle(path, scratch, game=game)
    return bundle.manifest.name, bundle.program
