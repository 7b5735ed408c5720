"""The description of a game: all that the rest of the platform knows about it."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from botfray.errors import UsageError, concerning, unknown
from botfray.rules.options import RANDOM_OPENING, Option, OptionValue
from botfray.rules.setup import Pack, Setup
from botfray.rules.state import State

if TYPE_CHECKING:
    from botfray.rules.packs import PackModel


def as_id(name: str) -> str:
    """Forgives case and spacing: `Tactical Tech` and `tactical_tech` are `tactical-tech`."""
    # No id is that long, and normalising takes time as the square of a run of accents.
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", name[:1000]).strip().lower())


@dataclass(frozen=True)
class Variant:
    id: str
    summary: str
    seats: tuple[int, ...] = (2,)  # the counts that it takes; the first is the default
    teams: bool = False  # even seats against odd seats
    options: tuple[Option, ...] = ()

    def sides(self, seats: int) -> tuple[int, ...]:
        return tuple(seat % 2 if self.teams else seat for seat in range(seats))

    @property
    def side_counts(self) -> tuple[int, ...]:
        return (2,) if self.teams else self.seats

    def seats_for(self, sides: int) -> int:
        return self.seats[0] if self.teams else sides

    @property
    def ladder_options(self) -> dict[str, OptionValue]:
        return {RANDOM_OPENING.name: True} if RANDOM_OPENING in self.options else {}


@dataclass(frozen=True)
class HouseBot:
    """`target` is "module:Class". Raise `version` whenever its play changes."""

    name: str
    version: int
    target: str


RANDOM_BOT = HouseBot("random", 1, "botfray.sdk.house:RandomBot")


@dataclass(frozen=True)
class Game:
    """`folder` holds the game's starter.py, and its pack.toml if it has a `pack_model`."""

    id: str
    name: str
    publisher: str
    summary: str
    rules_version: int
    variants: tuple[Variant, ...]  # the first is the default
    house_bots: tuple[HouseBot, ...]
    folder: Path
    start: Callable[[Setup, int], State]  # (setup, seed)
    sample: Callable[[Setup, int, Any, Random], State]  # (setup, seat, observation, rng)
    increment: float = 0.5  # seconds, in the default time control
    pack_model: "type[PackModel] | None" = None
    # Raises UsageError if options, seats and pack are each valid but do not fit together.
    check: Callable[[Setup], None] | None = None
    # The most that `State.turns` can reach for one seat, which a match's time limit allows for.
    most_turns: Callable[[Setup], int] = lambda setup: 200

    def variant(self, name: str | None = None) -> Variant:
        for variant in self.variants:
            if not name or variant.id == as_id(name):
                return variant
        raise unknown(f"{self.name} variant", name, (variant.id for variant in self.variants))

    def house_bot(self, name: str) -> HouseBot:
        for bot in self.house_bots:
            if bot.name == name:
                return bot
        raise unknown(f"{self.name} house bot", name, (bot.name for bot in self.house_bots))

    def summary_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "summary": self.summary,
            "rules_version": self.rules_version,
            "variants": [variant.id for variant in self.variants],
            "house_bots": [bot.name for bot in self.house_bots],
        }

    def setup(
        self,
        variant: str | None = None,
        *,
        seats: int | None = None,
        options: Mapping[str, object] | None = None,
        pack: Pack | None = None,
    ) -> Setup:
        """Checks the choices, and fills in the defaults."""
        chosen = self.variant(variant)
        seats = chosen.seats[0] if seats is None else seats
        if seats not in chosen.seats:
            counts = " or ".join(map(str, chosen.seats))
            raise UsageError(f"{self.id}:{chosen.id} takes {counts} seats, not {seats}.")
        offered = {option.name: option for option in chosen.options}
        values = {name: offered[name].default for name in sorted(offered)}
        for given, value in (options or {}).items():
            name = as_id(given).replace("-", "_")
            if name not in offered:
                raise unknown(f"{self.id}:{chosen.id} option", given, values)
            with concerning(name):
                values[name] = offered[name].check(value)
        if pack is None and self.pack_model is not None:
            pack = self.read_pack(self.folder / "pack.toml")
        setup = Setup(self.id, chosen.id, self.rules_version, chosen.sides(seats), values, pack)
        if self.check is not None:
            self.check(setup)
        return setup

    # These import on demand: pydantic is slow to load, and a game with no pack never needs it.

    def read_pack(self, path: Path) -> Pack:
        from botfray.documents import read_document

        return self.parse_pack(read_document(path), str(path))

    def parse_pack(self, toml: bytes, source: str) -> Pack:
        from botfray.rules.packs import pack_from_toml

        return pack_from_toml(self._required_pack_model(), toml, source)

    def restore_pack(self, json: str) -> Pack | None:
        """The pack that `Pack.json` came from. None for the empty text."""
        if not json:
            return None
        from botfray.rules.packs import pack_from_json

        return pack_from_json(self._required_pack_model(), json)

    def _required_pack_model(self) -> "type[PackModel]":
        if self.pack_model is None:
            raise UsageError(f"{self.name} has no house values, so it takes no data pack.")
        return self.pack_model
