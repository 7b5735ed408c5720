"""The description of a game: all that the rest of the platform knows about it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from botfray.errors import BotfrayError, UsageError, concerning, unknown
from botfray.rules.setup import RANDOM_OPENING, Option, OptionValue, Pack, Setup
from botfray.v1.general_pb2 import TextAction, TextEvent, TextObservation

if TYPE_CHECKING:
    from botfray.rules.packs import PackModel
    from botfray.rules.state import State

MAX_ID_LENGTH = 40


def as_id(name: str) -> str:
    """Forgives case and spacing: `Tactical Tech` and `tactical_tech` are `tactical-tech`."""
    # No id is that long, and normalising takes time as the square of a run of accents.
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", name[:1000]).strip().lower())


def require_id(text: str, what: str) -> None:
    """Raises unless the text is fit for addresses, for folders' names and for the database."""
    if len(text) > MAX_ID_LENGTH or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", text):
        raise UsageError(
            f"{text!r} cannot be the id of {what}: use up to {MAX_ID_LENGTH} small letters, "
            "digits and single hyphens."
        )


class Messages(NamedTuple):
    """The protobuf message classes of one game. An event has a field `text`."""

    observation: Any
    event: Any
    action: Any


GENERAL_MESSAGES = Messages(TextObservation, TextEvent, TextAction)


@dataclass(frozen=True)
class Variant:
    """One way to play a game. Each has a ladder of its own."""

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
    """A bot that comes with a game.

    `target` is "module:Class". Raise `version` whenever its play changes. A game lists its house
    bots weakest first. One that `is_costly` uses much of its clock, so ladders pair it sparingly.
    """

    name: str
    version: int
    target: str
    is_costly: bool = False


@dataclass(frozen=True)
class Ending:
    """The words for one of an `Outcome`'s reasons. They follow "greedy wins", or "Draw".

    In them, "{score}" stands for the scores of the two best sides.
    """

    reason: str
    won: str
    drawn: str = ""
    tie_break: str = ""  # in place of `won`, when those two scores are equal
    adds_partners: bool = False  # a side's score is the sum of its seats', not that of each


RANDOM_BOT = HouseBot("random", 1, "botfray.sdk.house:RandomBot")


_FIELD_TYPES: dict[str, Any] = {
    "name": str,
    "folder": Path,
    "start": Callable,
    "messages": Messages,
    "increment": int | float,
    "most_turns": Callable,
    "square_names": Callable,
}


@dataclass(frozen=True, kw_only=True)
class Game:
    """All that the platform knows about a game. Only the first four fields are required.

    `folder` may hold board.js, rules.md and starter.py. It holds pack.toml if there is a
    `pack_model`.
    """

    id: str
    name: str
    folder: Path
    start: "Callable[[Setup, int], State]"  # (setup, seed)
    summary: str = ""
    publisher: str = ""
    rules_version: int = 1
    # The first variant is the default.
    variants: tuple[Variant, ...] = (Variant("standard", "One against one."),)
    # The bot `random` is added if it is missing, since it is every new bot's first opponent.
    house_bots: tuple[HouseBot, ...] = ()
    messages: Messages = GENERAL_MESSAGES
    # Builds a whole state that agrees with what a seat sees: (setup, seat, observation, rng).
    sample: "Callable[[Setup, int, Any, Random], State] | None" = None
    endings: tuple[Ending, ...] = ()
    increment: float = 0.5  # seconds, in the default time control
    pack_model: "type[PackModel] | None" = None
    # Raises UsageError if options, seats and pack are each valid but do not fit together.
    check: Callable[[Setup], None] | None = None
    # The most that `State.turns` can reach for one seat, which a match's time limit allows for.
    most_turns: Callable[[Setup], int] = lambda setup: 200
    # The "module:function" that gives a setup's `Layout`, for the learning environment.
    layout: str = ""
    # The module that lets a person play by clicking the board. It has `choices(turn)`, which yields
    # each `sdk.choices.Choice`, and may have `is_setting_up(turn)`.
    gestures: str = ""
    # The board's name for each square, by the game's number for it, so that a bot can mark either.
    square_names: Callable[[Setup], Mapping[int, str] | None] = lambda setup: None
    # Lists of games go by this number, and then by id.
    position: int = 100

    def __post_init__(self) -> None:
        """Refuses here, with the field's name, what would otherwise fail on a site."""
        # It is compiled, and a bot that never uses the rules should not wait for them to load.
        from botfray.rules.viewers import MAX_SEATS

        require_id(self.id, "a game")
        numbers = [self.rules_version, self.position, *(bot.version for bot in self.house_bots)]
        if not all(isinstance(number, int) and 0 <= number < 2**31 for number in numbers):
            raise BotfrayError("rules_version, position and a bot's version must be whole numbers.")
        for name, kind in _FIELD_TYPES.items():
            if not isinstance(getattr(self, name), kind):
                raise BotfrayError(f"Game.{name} cannot be {getattr(self, name)!r}.")
        if not self.variants:
            raise BotfrayError(f"{self.id} has no variant.")
        for variant in self.variants:
            require_id(variant.id, "a variant")
            if not variant.seats or not all(2 <= count <= MAX_SEATS for count in variant.seats):
                raise BotfrayError(f"{self.id}:{variant.id} must have 2 to {MAX_SEATS} seats.")
        for bot in self.house_bots:
            require_id(bot.name, "a house bot")
            if bot.name == "human":
                raise BotfrayError("No house bot can be named human, which stands for a person.")
        if RANDOM_BOT.name not in (bot.name for bot in self.house_bots):
            object.__setattr__(self, "house_bots", (RANDOM_BOT, *self.house_bots))

    @property
    def anchor(self) -> HouseBot:
        """The house bot that its ladders rate 1500: `greedy`, or its own first, or `random`."""
        return min(self.house_bots, key=lambda bot: (bot.name != "greedy", bot.name == "random"))

    @cached_property
    def board(self) -> Path | None:
        return self._file("board.js")

    @cached_property
    def rules_page(self) -> Path | None:
        return self._file("rules.md")

    @cached_property
    def starter(self) -> Path | None:
        return self._file("starter.py")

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
            pack = self._stock_pack
        sides = chosen.sides(seats)
        setup = Setup(self.id, chosen.id, self.rules_version, sides, values, pack, self.board)
        if self.check is not None:
            self.check(setup)
        return setup

    @cached_property
    def _stock_pack(self) -> Pack:
        # As text, since detecting a file's encoding takes longer than a bot's whole start.
        path = self.folder / "pack.toml"
        return self.parse_pack(path.read_text(encoding="utf-8-sig"), str(path))

    # These import on demand: pydantic is slow to load, and a game with no pack never needs it.

    def read_pack(self, path: Path) -> Pack:
        from botfray.documents import read_document

        return self.parse_pack(read_document(path), str(path))

    def parse_pack(self, toml: bytes | str, source: str) -> Pack:
        from botfray.rules.packs import pack_from_toml

        return pack_from_toml(self._required_pack_model(), toml, source)

    def restore_pack(self, json: str) -> Pack | None:
        """Returns the pack that a `Pack.json` came from, or None for the empty text."""
        if not json:
            return None
        from botfray.rules.packs import pack_from_json

        return pack_from_json(self._required_pack_model(), json)

    def _file(self, name: str) -> Path | None:
        return path if (path := self.folder / name).is_file() else None

    def _required_pack_model(self) -> "type[PackModel]":
        if self.pack_model is None:
            raise UsageError(f"{self.name} has no house values, so it takes no data pack.")
        return self.pack_model


@dataclass(frozen=True)
class GameFamily:
    """Many games behind one entry point, such as those of another library."""

    # Returns the ids on offer. Each begins with the entry point's name and a hyphen.
    ids: Callable[[], Iterable[str]]
    # Returns the game with an id, or raises `BotfrayError` with the reason why it cannot.
    load: Callable[[str], Game]
