"""Writes a protobuf message into a flat array, always at the same places."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from numpy.typing import NDArray

from botfray.learning.layout import Picture, Row, Shape, Slots, Tally

Array = NDArray[np.float32]
Writer = Callable[[Any, Array, int], None]  # (value, array, where it starts)


@dataclass(frozen=True)
class Block:
    """The part of the array that one field fills."""

    names: list[str]  # one for each value
    write: Writer
    grid: tuple[int, ...] = ()


def field_blocks(
    message: Descriptor, shapes: Mapping[str, Shape], path: str = ""
) -> dict[str, Block]:
    """Returns a block for each field. Each block's `write` takes the whole message."""
    return {
        field.name: _reading(field, _block(field, shapes, path + field.name))
        for field in message.fields
        if shapes.get(path + field.name, ...) is not None
    }


def joined(blocks: Mapping[str, Block]) -> Block:
    names: list[str] = []
    writers = []
    for field, block in blocks.items():
        writers.append((block.write, len(names)))
        names += [field + name for name in block.names]

    def write(message: Any, array: Array, start: int) -> None:
        for write_field, offset in writers:
            write_field(message, array, start + offset)

    return Block(names, write)


def _reading(field: FieldDescriptor, block: Block) -> Block:
    name, may_be_absent = field.name, field.has_presence

    def write(message: Any, array: Array, start: int) -> None:
        if not may_be_absent or message.HasField(name):
            block.write(getattr(message, name), array, start)

    return Block(block.names, write, block.grid)


def _block(field: FieldDescriptor, shapes: Mapping[str, Shape], path: str) -> Block:
    shape = shapes.get(path)
    if isinstance(shape, Tally):
        return _tally(field, shape)
    if isinstance(shape, Row):
        return _row(shape)
    if isinstance(shape, Picture):
        return _picture(shape)
    if shape is None and (field.is_repeated or field.type == field.TYPE_STRING):
        raise LookupError(f"The game's layout gives no shape for {path}.")
    if field.message_type is not None:
        message = _message(field.message_type, shapes, path)
        return message if shape is None else _slots(message, shape)
    if field.enum_type is not None:
        return _tally(field, Tally([value.number for value in field.enum_type.values][1:]))
    return Block([""], lambda value, array, start: array.__setitem__(start, value))


def _message(message: Descriptor, shapes: Mapping[str, Shape], path: str) -> Block:
    fields = joined(field_blocks(message, shapes, f"{path}."))

    def write(value: Any, array: Array, start: int) -> None:
        array[start] = 1
        fields.write(value, array, start + 1)

    return Block([".exists", *(f".{name}" for name in fields.names)], write)


def _slots(each: Block, shape: Slots) -> Block:
    count, width = prod(shape.grid), len(each.names)

    def write(values: Any, array: Array, start: int) -> None:
        for index, value in enumerate(values):
            slot = index if shape.place is None else shape.place(value)
            if slot < count:
                each.write(value, array, start + slot * width)

    names = [f"[{slot}]{name}" for slot in range(count) for name in each.names]
    return Block(names, write, shape.grid)


def _tally(field: FieldDescriptor, shape: Tally) -> Block:
    places = {value: place for place, value in enumerate(dict.fromkeys(shape.values))}
    members = field.enum_type.values if field.enum_type else []
    labels: dict[object, str] = {each.number: each.name for each in members}
    is_list = field.is_repeated

    def write(values: Any, array: Array, start: int) -> None:
        for value in values if is_list else [values]:
            if value in places:
                array[start + places[value]] += 1
        if shape.marks_last and values:
            array[start + places[values[-1]]] += 0.5

    return Block([f"={labels.get(value, value)}" for value in places], write)


def _row(shape: Row) -> Block:
    def write(values: Any, array: Array, start: int) -> None:
        array[start : start + shape.length] = [*values, *[-1] * shape.length][: shape.length]

    return Block([f"[{index}]" for index in range(shape.length)], write)


def _picture(shape: Picture) -> Block:
    height, width = shape.grid

    def write(lines: Any, array: Array, start: int) -> None:
        text = "".join([line.ljust(width, "\0") for line in lines]).ljust(height * width, "\0")
        marks = np.array(list(text))[:, None] == np.array(list(shape.symbols))
        array[start : start + marks.size] = marks.ravel()

    names = [f"[{spot}]={symbol}" for spot in range(height * width) for symbol in shape.symbols]
    return Block(names, write, shape.grid)
