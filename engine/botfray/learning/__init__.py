"""The games as environments for reinforcement learning, and replays as training examples.

These functions import on demand, since a hosted bot imports this package for `encoding` alone.
"""

from collections.abc import Iterator
from importlib.util import find_spec
from os import PathLike
from typing import TYPE_CHECKING, Any

from botfray import registry
from botfray.errors import BotfrayError
from botfray.origin import install_command

if TYPE_CHECKING:
    from botfray.learning.environment import Environment
    from botfray.learning.one_seat import VectorEnvironment
    from botfray.learning.replay_examples import Example
    from botfray.replays.reader import Replay


def env(
    game: str,
    variant: str | None = None,
    *,
    render_mode: str | None = None,
    viewer: int | None = None,
    **choices: Any,
) -> "Environment":
    """Returns a game's environment. It takes `seats`, `pack` and options, as `games.new` does.

    It renders what the seat that is due may see, or else what `viewer` may.
    """
    _require("pettingzoo", "PettingZoo")
    from botfray.learning.environment import Environment

    return Environment(registry.setup_of(game, variant, **choices), render_mode, viewer)


def vector_env(
    game: str,
    variant: str | None = None,
    count: int = 64,
    opponent: str | None = None,
    *,
    seat: int | None = None,
    render_mode: str | None = None,
    **choices: Any,
) -> "VectorEnvironment":
    """Returns a Gymnasium vector environment of `count` matches, with one seat in each to learn.

    The house bot `opponent`, by default `greedy`, holds all the others. With no `seat`, each match
    draws one. It takes `seats`, `pack` and options, as `games.new` does.
    """
    _require("gymnasium", "Gymnasium")
    from botfray.learning.one_seat import VectorEnvironment

    setup = registry.setup_of(game, variant, **choices)
    return VectorEnvironment(setup, count, opponent, seat, render_mode)


def examples(replay: "Replay | str | PathLike[str]") -> "Iterator[Example]":
    """Yields an example for each decision in a replay, which may also be a file or an address."""
    from botfray.learning.replay_examples import examples_in

    return examples_in(replay)


def _require(package: str, title: str) -> None:
    if find_spec(package) is None:
        raise BotfrayError(f"{title} is missing. Run: {install_command('pettingzoo')}")
