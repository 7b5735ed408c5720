"""The games, and a way to run their rules without a referee.

>>> state = new("tactigonium", seed=1)
>>> state.to_act()
(0, 1)
"""

from importlib import import_module
from os import PathLike
from pathlib import Path

from botfray.errors import unknown
from botfray.rules.chance import seed_or_fresh
from botfray.rules.game import Game, as_id
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING, SPECTATOR

__all__ = ["EVERYTHING", "IDS", "SPECTATOR", "State", "every", "get", "new", "start"]

# Each has a package here with a game.py that defines GAME, and a .proto file of the same name.
IDS = [
    "tactigonium",
    "tech",
    "tactical-tech",
    "tag-raid",
]


def get(name: str) -> Game:
    if as_id(name) not in IDS:
        raise unknown("game", name, IDS)
    game: Game = import_module(f"botfray.games.{as_id(name).replace('-', '_')}.game").GAME
    return game


def every() -> list[Game]:
    return [get(name) for name in IDS]


def new(
    game: str,
    variant: str | None = None,
    *,
    seed: int | None = None,
    seats: int | None = None,
    pack: str | PathLike[str] | None = None,
    **options: object,
) -> State:
    """The opening position of a match. `pack` is the file of a data pack of your own."""
    rules = get(game)
    own_pack = None if pack is None else rules.read_pack(Path(pack))
    return start(rules.setup(variant, seats=seats, options=options, pack=own_pack), seed)


def start(setup: Setup, seed: int | None = None) -> State:
    return get(setup.game).start(setup, seed_or_fresh(seed))
