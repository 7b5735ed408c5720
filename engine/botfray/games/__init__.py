"""The installed games, and a way to run their rules without a referee.

>>> state = new("tactigonium", seed=1)
>>> state.to_act()
(0, 1)

Botfray's own four games are the folders of this package. `IDS` lists the ids of all that are
installed.
"""

from os import PathLike
from typing import TYPE_CHECKING

from botfray.registry import every, get, ids, setup_of
from botfray.rules.chance import seed_or_fresh
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING, SPECTATOR

__all__ = ["EVERYTHING", "IDS", "SPECTATOR", "State", "every", "get", "new", "start"]

if TYPE_CHECKING:
    IDS: list[str]
else:

    def __getattr__(name: str) -> object:
        # Listing the games imports them all, so it waits until somebody asks.
        if name == "IDS":
            return ids()
        raise AttributeError(f"module 'botfray.games' has no attribute {name!r}")


def new(
    game: str,
    variant: str | None = None,
    *,
    seed: int | None = None,
    seats: int | None = None,
    pack: str | PathLike[str] | None = None,
    **options: object,
) -> State:
    """Returns the opening position of a match. `pack` is the file of a data pack of your own."""
    return start(setup_of(game, variant, seats=seats, pack=pack, **options), seed)


def start(setup: Setup, seed: int | None = None) -> State:
    """Returns the opening position of a match with that setup."""
    return get(setup.game).start(setup, seed_or_fresh(seed))
