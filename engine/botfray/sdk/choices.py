"""What a person can do on the board at a turn, each as one gesture."""

from dataclasses import dataclass
from random import Random
from typing import Any

from botfray import registry
from botfray.errors import NoSampleError
from botfray.sdk.turn import Turn


@dataclass(frozen=True)
class Choice:
    """One or more actions that a person picks together, by clicking along `path`.

    Choices with the same path are offered side by side under their labels, with the first picked.
    One with no path is a button that plays at once.
    """

    # Played in order, for as long as each is legal. Leave out any that the rules will force.
    actions: tuple[int, ...]
    text: str
    # Each click is a place of the board, or a `button`.
    path: tuple[str, ...] = ()
    # A short name, where `text` is too long for a button.
    label: str = ""
    # The places that a piece passes through, both ends included, to be drawn as a line.
    route: tuple[str, ...] = ()
    # What may replace the last action: one for each direction, evenly clockwise from the east.
    facings: tuple[int, ...] = ()
    # Whether the last click plays it, with no confirmation.
    is_instant: bool = False


def button(name: str, detail: str = "") -> str:
    """Returns a click of a path that is a button by the board. `detail` is its second line."""
    return f"[{name}\n{detail}]" if detail else f"[{name}]"


def fixed_sample(turn: Turn) -> Any:
    """Returns a state that agrees with what the seat sees, and is the same at each call."""
    game = registry.get(turn.match.game)
    if game.sample is None:
        raise NoSampleError(game.name)
    return game.sample(turn.match.setup, turn.seat, turn.observation, Random(0))
