"""The games as PettingZoo environments, for reinforcement learning."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from botfray import registry
from botfray.errors import BotfrayError
from botfray.origin import install_command

if TYPE_CHECKING:
    from botfray.learning.environment import Environment


def env(
    game: str, variant: str | None = None, *, render_mode: str | None = None, **choices: Any
) -> "Environment":
    """Returns a game's environment. It takes `seats`, `pack` and options, as `games.new` does."""
    if find_spec("pettingzoo") is None:
        raise BotfrayError(f"PettingZoo is missing. Run: {install_command('pettingzoo')}")
    from botfray.learning.environment import Environment

    return Environment(registry.setup_of(game, variant, **choices), render_mode)
