"""The time and memory that each seat may use."""

from dataclasses import dataclass, fields, replace
from typing import Any

from botfray.errors import UsageError
from botfray.rules.game import Game
from botfray.v1 import match_pb2

_MOST = 86_400


def milliseconds(seconds: float) -> int:
    """Returns a time as the protocol carries it, which stops at about 49 days."""
    return min(max(0, round(seconds * 1000)), 2**32 - 1)


@dataclass(frozen=True)
class Limits:
    """A time control, in seconds, and a memory limit.

    A bot has `startup` to connect. It then has `bank`, and gains `increment` at each game turn.
    """

    startup: float = 10.0
    bank: float = 10.0
    increment: float = 0.5
    memory_mb: int = 512

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not 0 <= value <= _MOST or (value == 0 and field.name != "increment"):
                name, unit = ("memory", "MB") if field.name == "memory_mb" else (field.name, "s")
                least = "0 or more" if name == "increment" else "above 0"
                raise UsageError(f"The {name} limit must be {least} and at most {_MOST:,} {unit}.")

    @staticmethod
    def default_for(game: Game) -> "Limits":
        return Limits(increment=game.increment)

    def changed(self, **values: Any) -> "Limits":
        """Returns a copy with the given fields replaced. A value of None changes nothing."""
        return replace(self, **{name: value for name, value in values.items() if value is not None})

    def message(self, match_seconds: float = 0.0) -> match_pb2.Limits:
        """Returns the limits as a message, with `match_seconds` as the limit on the whole match."""
        return match_pb2.Limits(
            startup_ms=milliseconds(self.startup),
            bank_ms=milliseconds(self.bank),
            increment_ms=milliseconds(self.increment),
            memory_mb=self.memory_mb,
            match_ms=milliseconds(match_seconds),
        )
