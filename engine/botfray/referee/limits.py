"""What each seat may use."""

from dataclasses import dataclass, fields, replace
from typing import Any

from botfray.errors import UsageError
from botfray.rules.game import Game
from botfray.v1 import match_pb2

_MOST = 86_400


@dataclass(frozen=True)
class Limits:
    """Times are in seconds."""

    startup: float = 10.0
    bank: float = 10.0
    increment: float = 0.5
    memory_mb: int = 512
    match: float = 30 * 60

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not 0 <= value <= _MOST or (value == 0 and field.name != "increment"):
                raise UsageError(f"The {field.name} limit must be above 0 and at most {_MOST:,}.")

    @staticmethod
    def default_for(game: Game) -> "Limits":
        return Limits(increment=game.increment)

    def changed(self, **values: Any) -> "Limits":
        """With those of the values that are not None."""
        return replace(self, **{name: value for name, value in values.items() if value is not None})

    def message(self) -> match_pb2.Limits:
        return match_pb2.Limits(
            startup_ms=round(self.startup * 1000),
            bank_ms=round(self.bank * 1000),
            increment_ms=round(self.increment * 1000),
            memory_mb=self.memory_mb,
            match_ms=round(self.match * 1000),
        )
