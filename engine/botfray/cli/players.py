"""Turns the BOT arguments of a command into players."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path

from botfray import games
from botfray.builds.local import local_player_for
from botfray.builds.program import Program
from botfray.bundles.bundle import open_bundle
from botfray.bundles.layouts.project import Project
from botfray.bundles.manifest import Manifest, read_manifest
from botfray.bundles.params import as_query, parse_query
from botfray.bundles.runtimes import runtimes
from botfray.cli.versions import download_version, find_version, names_a_version
from botfray.errors import BotfrayError, UsageError
from botfray.libraries.requirements import read_requirements, takes_libraries
from botfray.referee.players import LocalPlayer, house_player
from botfray.rules.game import Game, Variant
from botfray.wire import Params


def seats_for(game: Game, variant: Variant, bots: int) -> int:
    """Returns the number of seats in a match of `bots` bots, each with a seat or a side."""
    if bots in variant.seats:
        return bots
    if bots in variant.side_counts:
        return variant.seats_for(bots)
    counts = " or ".join(map(str, sorted({*variant.seats, *variant.side_counts})))
    raise UsageError(f"{game.id}:{variant.id} takes {counts} bots, not {bots}.")


@dataclass(frozen=True)
class NamedBot:
    """What one BOT argument stands for. A house bot has no `program`."""

    player: LocalPlayer
    program: Program | None = None
    given: Params = field(default_factory=dict)  # the parameters that follow its name

    def fingerprint(self) -> str:
        """Returns a hash of all that decides its play, as far as it can be known."""
        digest = sha256(repr(sorted(self.player.params.items())).encode())
        if (program := self.program) is None:
            digest.update(repr(self.player.command).encode())
            return digest.hexdigest()
        folder = program.folder
        files = (
            program.sources if program.is_lone_file else Project(folder, is_unpacked=False).files
        )
        for name in files:
            with (folder / name).open("rb") as file:
                digest.update(os.fsencode(name) + file_digest(file, sha256).digest())
        return digest.hexdigest()


def split_params(bot: str) -> tuple[str, str]:
    """Splits "mybot?depth=3" at its question mark, unless that is part of a file's name."""
    # Path.exists raises for a name that is too long, as one with many parameters may be.
    if "?" not in bot or os.path.exists(bot):  # noqa: PTH110
        return bot, ""
    name, _, query = bot.rpartition("?")
    return name, query


def find_players(bots: Sequence[str], game: Game, cleanup: ExitStack) -> list[LocalPlayer]:
    return [bot.player for bot in find_bots(bots, game, cleanup)]


def find_bots(bots: Sequence[str], game: Game, cleanup: ExitStack) -> list[NamedBot]:
    """Finds each bot. One that is named with several sets of parameters is built only once."""
    programs = cache(lambda name: _find_bot(name, game, cleanup))
    found = []
    for bot in bots:
        name, query = split_params(bot)
        plain = programs(name)
        try:
            given = params_for(plain.program, query)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
        player = replace(
            plain.player,
            name=plain.player.name + (f"?{as_query(given)}" if given else ""),
            params={**plain.player.params, **given},
        )
        found.append(NamedBot(player, plain.program, given))
    return found


def params_for(program: Program | None, query: str) -> Params:
    if not query:
        return {}
    if program is None:
        raise UsageError("A house bot takes no parameters.")
    declared = program.recipe.params
    # A lone file may have no bot.toml in which to declare them.
    return parse_query(query, None if program.is_lone_file and not declared else declared)


def _house_name(bot: str) -> str:
    """Returns "greedy" for "house/greedy", as sites write it, unless that is a path."""
    return bot if os.path.exists(bot) else bot.removeprefix("house/")  # noqa: PTH110


def _find_bot(bot: str, game: Game, cleanup: ExitStack) -> NamedBot:
    house = {each.name: each for each in game.house_bots}
    if (name := _house_name(bot)) in house:
        return NamedBot(house_player(name, house[name]))
    path, is_version = Path(bot).resolve(), names_a_version(bot)
    if not (bot and path.exists()) and not is_version:
        raise BotfrayError(
            f"There is no file or folder {bot}, and no house bot of that name ({', '.join(house)})."
        )
    try:
        if is_version:
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-"))
            path = download_version(bot, game.id, Path(scratch))
        name, program = find_program(path, game.id, cleanup)
    except BotfrayError as error:
        raise BotfrayError(f"{bot}: {error}") from None
    program = replace(program, libraries=_missing_libraries(bot, program))
    return NamedBot(local_player_for(bot if is_version else name, program), program)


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


def game_named_by(bots: Sequence[str]) -> str:
    """Returns GAME:VARIANT for the first of the bots that names a game."""
    house = {bot.name for game in games.every() for bot in game.house_bots}
    problems = []
    for name in [name for name, _ in map(split_params, bots) if _house_name(name) not in house]:
        try:
            if names_a_version(name):
                version = find_version(name)
                return f"{version['game']}:{version['entries'][0]['variant']}"
            manifest = manifest_of(Path(name))
            return f"{manifest.game}:{manifest.variants[0]}"
        except BotfrayError as error:
            is_found = Path(name).exists() or names_a_version(name)
            problems.append(f"{name}: {error}" if is_found else str(error))
    raise BotfrayError(problems[0]) if problems else UsageError("Pick a game, with --game.")


def warn_of_unlisted_variant(bots: Sequence[str], game: Game, variant: str) -> None:
    """Warns of each bot's folder whose manifest lists only other variants."""
    house = {each.name for each in game.house_bots}
    for name in dict.fromkeys(name for name, _ in map(split_params, bots)):
        if name in house or not os.path.isdir(name):  # noqa: PTH112
            continue
        listed = manifest_of(Path(name), game=game.id).variants
        if listed and variant not in listed:
            advice = f"For its own, write {game.id}:{listed[0]}."
            print(f"{name} does not list the variant {variant}. {advice}", file=sys.stderr)


def manifest_of(path: Path, name: str = "", game: str = "") -> Manifest:
    """Returns a bot's manifest. A folder is read in place, as it may be larger than any upload."""
    if path.is_dir():
        return read_manifest(path, [], default_name=path.resolve().name, name=name, game=game)
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        return open_bundle(path, Path(scratch), name=name, game=game).manifest
