"""Finds the installed games, through the entry points of the group `botfray.games`.

An entry point is named for its game's id, and leads to a `Game`. Or it leads to a `GameFamily`,
whose games have ids that begin with its name and a hyphen. A game is imported when it is first
asked for, and one that fails to load affects no other.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from botfray import origin, wire
from botfray.errors import BotfrayError, UsageError, unknown
from botfray.rules.game import Game, GameFamily, Messages, as_id
from botfray.rules.setup import Setup
from botfray.v1 import match_pb2

if TYPE_CHECKING:
    from importlib.metadata import Distribution, EntryPoint

GROUP = "botfray.games"


def get(name: str) -> Game:
    """Returns the game with that id, however it is spelled, or raises `UsageError`."""
    game_id = as_id(name)
    for point in _entry_points():
        if game_id == point.name or game_id.startswith(f"{point.name}-"):
            game = _load_game(point, game_id)
            if isinstance(game, str):
                raise UsageError(game)
            if game is not None:
                return game
    raise unknown("game", name, ids())


def find(name: str) -> Game | None:
    """Returns None for a game that is not installed, or does not load."""
    with suppress(UsageError):
        return get(name)
    return None


def every() -> list[Game]:
    """Returns the games that load, in the order in which lists show them."""
    return list(_scan()[0])


def ids() -> list[str]:
    return [game.id for game in every()]


def problems() -> list[str]:
    """Returns a sentence for each installed game that cannot be used."""
    return list(_scan()[1])


@cache
def plugin_paths() -> list[Path]:
    """Returns the package and the .dist-info folder of each plug-in, which a sandbox must show.

    The rest of an editable project is left out, since it may hold its author's secrets.
    """
    paths: list[Path] = []
    for point in filter(_is_plugin, _entry_points()):
        if (spec := find_spec(point.module.partition(".")[0])) is None or point.dist is None:
            continue
        places = list(spec.submodule_search_locations or [spec.origin or ""])
        records = [file.locate() for file in point.dist.files or () if file.name == "METADATA"]
        paths += [Path(place) for place in places if place]
        paths += [Path(str(file)).parent for file in records]
    return paths


def plugin_distributions(games: Iterable[str]) -> "list[Distribution]":
    """Returns the installed plug-ins that provide any of these games."""
    wanted = [f"{game}-" for game in games]
    return [
        point.dist
        for point in filter(_is_plugin, _entry_points())
        if point.dist and any(game.startswith(f"{point.name}-") for game in wanted)
    ]


@cache
def messages_of(game: str) -> Messages:
    """Returns a game's message classes. For a game in proto/, it does not import the rules."""
    return wire.bundled_messages(game) or get(game).messages


def setup_of(
    game: str,
    variant: str | None = None,
    *,
    seats: int | None = None,
    pack: str | PathLike[str] | None = None,
    **options: object,
) -> Setup:
    """Returns the setup that these choices give. `pack` is the file of a data pack."""
    rules = get(game)
    own_pack = None if pack is None else rules.read_pack(Path(pack))
    return rules.setup(variant, seats=seats, options=options, pack=own_pack)


def setup_from(message: match_pb2.Setup) -> Setup:
    """Returns a match's setup. Raises unless the installed rules are the ones that it has."""
    game = get(message.game)
    if message.rules_version != game.rules_version:
        raise BotfrayError(
            f"The match has version {message.rules_version} of the {game.name} rules, and this "
            f"Botfray has version {game.rules_version}, so it cannot run them. "
            "Install the Botfray that played the match."
        )
    return game.setup(
        message.variant,
        seats=len(message.sides),
        options=wire.options_from(message),
        pack=game.restore_pack(message.pack_json),
    )


@cache
def _entry_points() -> "list[EntryPoint]":
    """Lists them in the order in which they may claim an id: Botfray's own, then longer names."""
    # A bot that needs no rules does not pay for this import.
    from importlib.metadata import entry_points

    return sorted(
        entry_points(group=GROUP),
        key=lambda point: (_is_plugin(point), -len(point.name), _package(point)),
    )


@cache
def _scan() -> tuple[list[Game], list[str]]:
    games: dict[str, Game] = {}
    found: list[str] = []
    for point in _entry_points():
        target = _load_target(point)
        try:
            offered = list(target.ids()) if isinstance(target, GameFamily) else [point.name]
        except Exception as error:
            found.append(_failure(point, point.name, error))
            continue
        if isinstance(target, GameFamily):
            # A family may choose its games by a setting, which a site's client does not have.
            offered += [each for each in origin.games() if each.startswith(f"{point.name}-")]
        for game_id in dict.fromkeys(offered):
            game = _load_game(point, game_id)
            if isinstance(game, str):
                found.append(game)
            elif game is None or find(game_id) is not game:
                why = "Another game has that id, or it does not start with the entry point's name."
                found.append(_failure(point, game_id, BotfrayError(why)))
            else:
                games[game_id] = game
    return sorted(games.values(), key=lambda game: (game.position, game.id)), found


@cache
def _load_target(point: "EntryPoint") -> Game | GameFamily | str:
    """Imports what an entry point leads to. Returns a sentence if that fails."""
    try:
        target = point.load()
        if not isinstance(target, Game | GameFamily):
            raise BotfrayError(f"{point.value} is not a Game.")
    except (Exception, SystemExit) as error:
        return _failure(point, point.name, error)
    return target


def _load_game(point: "EntryPoint", game_id: str) -> Game | str | None:
    """Returns the game, or why it failed, or None if the entry point does not offer that id."""
    target = _load_target(point)
    if isinstance(target, str):
        return target
    if isinstance(target, GameFamily):
        if not game_id.startswith(f"{point.name}-"):
            return None
    elif game_id != point.name:
        return None
    # Failures are not kept, since anyone can make a site ask a family for new ids.
    try:
        return _checked_game(point, game_id)
    except (Exception, SystemExit) as error:
        return _failure(point, game_id, error)


@cache
def _checked_game(point: "EntryPoint", game_id: str) -> Game:
    target = point.load()
    game: Game = target.load(game_id) if isinstance(target, GameFamily) else target
    if game.id != game_id:
        raise BotfrayError(f"Its entry point says {game_id!r}, and its Game says {game.id!r}.")
    # A site sets up every variant as it starts. Reading our own packs here would slow down bots.
    if _is_plugin(point):
        for variant in game.variants:
            game.setup(variant.id, options=variant.ladder_options)
    return game


def _failure(point: "EntryPoint", game_id: str, error: BaseException) -> str:
    cause = str(error) if isinstance(error, BotfrayError) else f"{type(error).__name__}: {error}"
    cause = " ".join(cause.split())
    return f"The game {game_id}, of the package {_package(point)}, cannot be used. {cause}"


def _is_plugin(point: "EntryPoint") -> bool:
    return _package(point) != "botfray"


@cache
def _package(point: "EntryPoint") -> str:
    return point.dist.name if point.dist else point.module
