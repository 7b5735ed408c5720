"""Checks the marks that a bot draws on the board, and holds them to their limits."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypedDict

from botfray import wire
from botfray.v1 import bot_pb2

MAX_MATCH_MARKS = 20_000
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "grey")
COLOUR_PATTERN = f"^(|{'|'.join(COLOURS)}|#[0-9a-f]{{6}})$"

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Mark(TypedDict):
    """A label and a colour on the square named `place`. Either of them may be empty."""

    place: str
    label: str
    colour: str


class MarkRecorder:
    """Collects one seat's marks by step, and a warning for the first mistake of each kind.

    `square_names` has the game's squares by number. Without it, a place is kept as it was given.
    """

    def __init__(self, square_names: Mapping[int, str] | None = None) -> None:
        self.marks: list[tuple[int, list[Mark]]] = []
        self._square_names = square_names
        self._warnings: dict[str, tuple[int, str]] = {}
        self._room = MAX_MATCH_MARKS

    @property
    def warnings(self) -> list[tuple[int, str]]:
        """Lines for the bot's log, each with its step."""
        return list(self._warnings.values())

    def add(self, step: int, given: Sequence[bot_pb2.Mark]) -> None:
        if len(given) > (most := wire.MAX_MOVE_MARKS):
            self._warn("move", step, f"A move keeps {most} marks, so the rest are dropped.")
        marks = []
        for each in given[:most]:
            if not self._room:
                limit = f"A match keeps {MAX_MATCH_MARKS:,} marks, so the rest are dropped."
                self._warn("match", step, limit)
                break
            if place := self._place(step, _cut(each.place)):
                colour = self._colour(step, _cut(each.colour))
                marks.append(Mark(place=place, label=_cut(each.label), colour=colour))
                self._room -= 1
        if marks:
            self.marks.append((step, marks))

    def _place(self, step: int, given: str) -> str:
        place = given if self._square_names is None else self._places.get(_spelling(given), "")
        if not place:
            self._warn("place", step, f"There is no square {given!r}, so its mark is dropped.")
        return place

    @cached_property
    def _places(self) -> dict[str, str]:
        """Each square's name, by its number and by its plainest spelling."""
        names = self._square_names or {}
        by_number = {str(number): name for number, name in names.items()}
        return by_number | {_spelling(name): name for name in names.values()}

    def _colour(self, step: int, given: str) -> str:
        colour = given.strip().lower().replace("gray", "grey")
        if re.fullmatch(COLOUR_PATTERN, colour):
            return colour
        choices = f"Choose from: {', '.join(COLOURS)} or #rrggbb."
        self._warn("colour", step, f"A mark cannot have the colour {given!r}. {choices}")
        return ""

    def _warn(self, kind: str, step: int, text: str) -> None:
        self._warnings.setdefault(kind, (step, f"[{text}]\n"))


def _cut(text: str) -> str:
    return _CONTROLS.sub(" ", text[: wire.MAX_MARK_CHARACTERS])


def _spelling(name: str) -> str:
    """Forgives case, spaces and brackets: "C3" is "c3", and "4,7" is "(4, 7)"."""
    return re.sub(r"[\s()]", "", name).lower()
