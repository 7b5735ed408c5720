"""How a game says what its observation and its actions are as arrays.

A number or a flag is one value as it stands, an enum is one-hot, and a message is a value that
says whether it exists, followed by its fields. Lists and texts need one of the shapes below.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tally:
    """For each of the values, how often it occurs. A field that is no list comes out one-hot."""

    values: Sequence[object]
    marks_last: bool = False  # the last of the list counts a half more


@dataclass(frozen=True)
class Row:
    """The first `length` numbers of a list, filled up with -1."""

    length: int


@dataclass(frozen=True)
class Slots:
    """A list of messages on a grid. With no `place` they go in order, as far as there is room."""

    grid: tuple[int, ...]
    place: Callable[[Any], int] | None = None  # counted along the rows


@dataclass(frozen=True)
class Picture:
    """Lines of text, with each character one-hot."""

    grid: tuple[int, int]
    symbols: str


Shape = Tally | Row | Slots | Picture | None  # None leaves the field out


@dataclass(frozen=True)
class Layout:
    shapes: Mapping[str, Shape]  # by a field's path, such as "players.supply"
    actions: Sequence[int]  # every one that could ever be legal, after `shorten`
    # Drops the parts of an action that the position implies, to keep that list short.
    shorten: Callable[[int], int] = int
    # Takes a state and a viewer, and gives the observation in plain values, which is quicker than
    # building its message. A message is a tuple of the fields that are not left out, in order, with
    # None for an absent one. `Slots` that have a `place` are a dict by that place.
    plain: Callable[[Any, int], tuple[Any, ...]] | None = None
