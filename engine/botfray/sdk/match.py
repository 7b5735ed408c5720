"""What a bot knows from the start of a match."""

from functools import cached_property
from random import Random
from typing import Any

from botfray import registry, wire
from botfray.rules.setup import OptionValue, Setup
from botfray.v1 import bot_pb2


class Match:
    """The facts of one match. Take all your randomness from `rng`, and your play repeats."""

    def __init__(self, start: bot_pb2.Start) -> None:
        self._start = start
        self.game: str = start.setup.game
        self.variant: str = start.setup.variant
        self.seat: int = start.seat
        self.sides: tuple[int, ...] = tuple(start.setup.sides)  # by seat; partners share one
        self.options: dict[str, OptionValue] = wire.options_from(start.setup)
        self.params: dict[str, Any] = wire.params_from(start)  # those of bot.toml
        self.increment: float = start.limits.increment_ms / 1000  # seconds for each game turn
        self.memory_mb: int = start.limits.memory_mb
        self.rng = Random(start.bot_seed)

    @cached_property
    def setup(self) -> Setup:
        """The match's rules, with the data pack in `setup.pack.data`. Loads the rules library."""
        return registry.setup_from(self._start.setup)
