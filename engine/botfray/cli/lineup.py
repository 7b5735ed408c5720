"""Turns the BOT arguments of a command into players."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from botfray.bundles.bundle import open_bundle
from botfray.bundles.manifest import read_manifest
from botfray.bundles.runtimes import RUNTIMES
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
    # Files and folders run where they are, so that a traceback points at the author's own source.
    for runtime in RUNTIMES.values():
        if path.is_file() and path.suffix.lower() == runtime.suffix:
            return LocalPlayer(path.stem, runtime.command(path.name), path.parent)
    try:
        if path.is_dir():
            manifest = read_manifest(path, [], default_name=path.name, game=game.id)
        else:
            scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
            manifest, path = open_bundle(path, scratch, game=game.id).manifest, scratch
    except BotfrayError as error:
        raise BotfrayError(f"{bot}: {error}") from None
    return LocalPlayer(manifest.name, manifest.command(), path)
