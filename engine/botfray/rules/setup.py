"""All that fixes the rules of one match, apart from its seed: its options, pack and seats."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from botfray.errors import UsageError

OptionValue = bool | int | str

_FLAG_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True)
class Option:
    """A flag, a number within `bounds`, or one of `choices`, by the type of its default."""

    name: str
    default: OptionValue
    help: str
    bounds: tuple[int, int] = (0, 1_000)
    choices: tuple[str, ...] = ()

    def check(self, value: object) -> OptionValue:
        """Returns the value in this option's type. It may be text, from a command or a form."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text in _FLAG_WORDS:
                return _FLAG_WORDS[text]
            wanted = "on or off"
        elif isinstance(self.default, int):
            low, high = self.bounds
            if text.isdecimal() and len(text) < 10 and low <= int(text) <= high:
                return int(text)
            wanted = f"a whole number from {low} to {high}"
        else:
            if text in self.choices:
                return text
            wanted = f"one of {', '.join(self.choices)}"
        raise UsageError(f"Option {self.name} must be {wanted}, not {value!r}.")


# For games with no chance, in which two deterministic bots would play the same match every time.
RANDOM_OPENING = Option(
    "random_opening", False, "Start with a few moves, picked by the seed, that decide nothing."
)


@dataclass(frozen=True)
class Pack:
    """A validated data pack. Equal packs hash alike, so tables built from one can be cached."""

    json: str
    digest: str
    data: Any  # the game's own pydantic model

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pack) and other.digest == self.digest


@dataclass(frozen=True)
class Setup:
    game: str
    variant: str
    rules_version: int
    sides: tuple[int, ...]  # by seat
    options: Mapping[str, OptionValue]  # every option of the variant
    pack: Pack | None
    # The game's board.js, with which a notebook draws a state.
    board: Path | None = field(default=None, compare=False, repr=False)

    @property
    def seats(self) -> int:
        return len(self.sides)

    @property
    def side_count(self) -> int:
        return max(self.sides) + 1

    @property
    def pack_digest(self) -> str:
        return self.pack.digest if self.pack else ""

    def flag(self, name: str) -> bool:
        return bool(self.options[name])

    def number(self, name: str) -> int:
        return int(self.options[name])

    def choice(self, name: str) -> str:
        return str(self.options[name])
