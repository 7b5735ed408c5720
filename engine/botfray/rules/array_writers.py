"""Writes the fields of an observation into a flat array of zeros, for `learning.flattening`.

They are here so that they are compiled with the rules. Each takes a field of a protobuf message, or
its plain value as `learning.layout` describes it.
"""

from collections.abc import Callable
from functools import lru_cache
from struct import pack
from typing import Any


class Writer:
    """Writes a number or a flag. `array` is a memoryview of floats, which is quick to set."""

    def write(self, value: Any, array: Any, start: int) -> None:
        if value:
            array[start] = value


class OneHotWriter(Writer):
    def __init__(self, places: dict[Any, int]) -> None:
        self.places = places

    def write(self, value: Any, array: Any, start: int) -> None:
        place = self.places.get(value)
        if place is not None:
            array[start + place] = 1.0


class TallyWriter(Writer):
    def __init__(self, places: dict[Any, int], marks_last: bool) -> None:
        self.places = places
        self.marks_last = marks_last

    def write(self, value: Any, array: Any, start: int) -> None:
        if not value:
            return
        for each in value:
            place = self.places.get(each)
            if place is not None:
                array[start + place] += 1.0
        if self.marks_last:
            array[start + self.places[value[-1]]] += 0.5


class RowWriter(Writer):
    def __init__(self, length: int) -> None:
        self.length = length

    def write(self, value: Any, array: Any, start: int) -> None:
        count = len(value)
        for index in range(self.length):
            array[start + index] = value[index] if index < count else -1.0


class PictureWriter(Writer):
    def __init__(self, height: int, width: int, symbols: str) -> None:
        self.height = height
        self.width = width
        self.symbols = symbols

    def write(self, value: Any, array: Any, start: int) -> None:
        marks = _marks(tuple(value), self.height, self.width, self.symbols)
        array[start : start + len(marks)] = marks


@lru_cache(maxsize=256)
def _marks(lines: tuple[str, ...], height: int, width: int, symbols: str) -> Any:
    text = "".join([line.ljust(width, "\0") for line in lines]).ljust(height * width, "\0")
    marks = [character == symbol for character in text for symbol in symbols]
    return memoryview(pack(f"{len(marks)}f", *marks)).cast("f")


class Field:
    def __init__(self, name: str, may_be_absent: bool, offset: int, writer: Writer) -> None:
        self.name = name
        self.may_be_absent = may_be_absent
        self.offset = offset
        self.writer = writer


class MessageWriter(Writer):
    def __init__(self, fields: list[Field], marks_existence: bool) -> None:
        self.fields = fields
        self.marks_existence = marks_existence

    def write(self, value: Any, array: Any, start: int) -> None:
        if self.marks_existence:
            array[start] = 1.0
        if isinstance(value, tuple):
            self._write_plain(value, array, start)
            return
        for field in self.fields:
            if not field.may_be_absent or value.HasField(field.name):
                field.writer.write(getattr(value, field.name), array, start + field.offset)

    def _write_plain(self, values: tuple[Any, ...], array: Any, start: int) -> None:
        if len(values) != len(self.fields):
            raise ValueError(f"{values!r} must hold {[field.name for field in self.fields]}.")
        for index, field in enumerate(self.fields):
            value = values[index]
            if value is not None:
                field.writer.write(value, array, start + field.offset)


class SlotsWriter(Writer):
    def __init__(
        self, each: Writer, count: int, width: int, place: Callable[[Any], int] | None
    ) -> None:
        self.each = each
        self.count = count
        self.width = width
        self.place = place

    def write(self, value: Any, array: Any, start: int) -> None:
        if isinstance(value, dict):
            for slot, item in value.items():
                self._write_slot(slot, item, array, start)
        else:
            place = self.place
            for index, item in enumerate(value):
                self._write_slot(index if place is None else place(item), item, array, start)

    def _write_slot(self, slot: int, item: Any, array: Any, start: int) -> None:
        if slot < self.count:
            self.each.write(item, array, start + slot * self.width)
