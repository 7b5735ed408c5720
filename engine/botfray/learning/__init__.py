"""The games as PettingZoo environments, for reinforcement learning."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from botfray import games
from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.learning.environment import Environment


def env(
    game: str, variant: str | None = None, *, render_mode: str | None = None, **choices: Any
) -> "Environment":
    """Also takes what `games.new` does: `seats`, `pack` and options. `reset` takes the seed."""
    if find_spec("pettingzoo") is None:
        raise BotfrayError("PettingZoo is missing. Install Botfray with its extra: botfray[rl].")
    from botfray.learning.environment import Environment

    return Environment(games.new(game, variant, seed=0, **choices).setup, render_mode)
