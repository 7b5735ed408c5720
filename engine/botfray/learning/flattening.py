"""Gives each field of a protobuf message its place in a flat array, and a name for each value."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

import numpy as np
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from numpy.typing import NDArray

from botfray.learning.layout import Picture, Row, Shape, Slots, Tally
from botfray.rules import array_writers as writers

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Block:
    """The part of the array that one field fills."""

    names: list[str]  # one for each value
    writer: writers.Writer
    grid: tuple[int, ...] = ()


def field_blocks(
    message: Descriptor, shapes: Mapping[str, Shape], path: str = ""
) -> dict[FieldDescriptor, Block]:
    return {
        field: _block(field, shapes, path + field.name)
        for field in message.fields
        if shapes.get(path + field.name, ...) is not None
    }


def joined(blocks: Mapping[FieldDescriptor, Block], *, is_nested: bool = False) -> Block:
    """Returns the block of a message. A nested one begins with a value that says that it exists."""
    names, dot = ([".exists"], ".") if is_nested else ([], "")
    fields = []
    for field, block in blocks.items():
        fields.append(writers.Field(field.name, field.has_presence, len(names), block.writer))
        names += [dot + field.name + name for name in block.names]
    return Block(names, writers.MessageWriter(fields, is_nested))


def _block(field: FieldDescriptor, shapes: Mapping[str, Shape], path: str) -> Block:
    shape = shapes.get(path)
    if isinstance(shape, Tally):
        return _tally(field, shape)
    if isinstance(shape, Row):
        names = [f"[{index}]" for index in range(shape.length)]
        return Block(names, writers.RowWriter(shape.length))
    if isinstance(shape, Picture):
        return _picture(shape)
    if shape is None and (field.is_repeated or field.type == field.TYPE_STRING):
        raise LookupError(f"The game's layout gives no shape for {path}.")
    if field.message_type is not None:
        message = joined(field_blocks(field.message_type, shapes, f"{path}."), is_nested=True)
        return message if shape is None else _slots(message, shape)
    if field.enum_type is not None:
        return _tally(field, Tally([value.number for value in field.enum_type.values][1:]))
    return Block([""], writers.Writer())


def _slots(each: Block, shape: Slots) -> Block:
    count = prod(shape.grid)
    names = [f"[{slot}]{name}" for slot in range(count) for name in each.names]
    writer = writers.SlotsWriter(each.writer, count, len(each.names), shape.place)
    return Block(names, writer, shape.grid)


def _tally(field: FieldDescriptor, shape: Tally) -> Block:
    places = {value: place for place, value in enumerate(dict.fromkeys(shape.values))}
    members = field.enum_type.values if field.enum_type else []
    labels: dict[object, str] = {each.number: each.name for each in members}
    names = [f"={labels.get(value, value)}" for value in places]
    if field.is_repeated:
        return Block(names, writers.TallyWriter(places, shape.marks_last))
    return Block(names, writers.OneHotWriter(places))


def _picture(shape: Picture) -> Block:
    height, width = shape.grid
    names = [f"[{spot}]={symbol}" for spot in range(height * width) for symbol in shape.symbols]
    return Block(names, writers.PictureWriter(height, width, shape.symbols), shape.grid)
