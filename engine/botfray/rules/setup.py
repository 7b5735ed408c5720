"""All that fixes the rules of one match, apart from its seed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from botfray.rules.options import OptionValue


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
