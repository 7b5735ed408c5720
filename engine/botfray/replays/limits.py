"""How large a replay may be. The writer and the reader both keep to these limits.

Protobuf gives two bytes of input an object of a hundred, so fields are counted before it parses.
"""

from dataclasses import dataclass
from functools import cache

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError

from botfray.errors import BotfrayError

MAX_FILE_BYTES = 32_000_000
MAX_CHUNKS = 20_000
MAX_STEPS = 200_000
MAX_CHUNK_BYTES = 16_000_000
# In one chunk, and in all the records round the chunks. A chunk of ours has up to about 6,000.
MAX_CHUNK_FIELDS = 50_000
MAX_FIELDS = 10_000_000
# Four seats that move all that they can, for 500 rounds of Tactical Tech, come to about 440 MB.
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ITEM_BYTES = 256_000
MAX_TEXT_BYTES = 4_000
_MAX_BYTES_OF = {
    "botfray.v1.ReplayRecord.chunk": MAX_FILE_BYTES,
    "botfray.v1.ReplayItem.message": MAX_ITEM_BYTES,
    "botfray.v1.ReplayMessageTypes.descriptors": MAX_ITEM_BYTES,
    "botfray.v1.Setup.pack_json": 1_000_000,
}
_VARINT, _LENGTH = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}  # by wire type


class LimitError(BotfrayError):
    """A replay is past a limit. The message continues a sentence such as "The replay has"."""


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"more than the limit of {limit:,} {what}")


@dataclass
class Totals:
    """Running counts over a replay's steps, which the limits apply to."""

    steps: int = 0
    fields: int = 0
    unpacked_bytes: int = 0
    # A frame is stored once, but counts here for each viewer and step that it lasts.
    frame_bytes: int = 0

    def check(self) -> None:
        require_at_most(self.steps, MAX_STEPS, "steps")
        require_at_most(self.fields, MAX_FIELDS, "fields")
        require_at_most(self.unpacked_bytes, MAX_UNPACKED_BYTES, "bytes unpacked")
        require_at_most(self.frame_bytes, MAX_UNPACKED_BYTES, "bytes of frames")


def count_fields(data: bytes, kind: Descriptor, where: str, counted: int = 0) -> int:
    """Adds to `counted` the fields of a serialised message, at every depth, and checks their sizes.

    Each byte of a packed list counts as one. Raises `DecodeError` if it is not a message.
    """
    counted = _count(data, 0, len(data), kind, counted)
    require_at_most(counted, MAX_CHUNK_FIELDS, f"fields in {where}")
    return counted


def _count(data: bytes, at: int, end: int, kind: Descriptor, counted: int) -> int:
    known = _fields_of(kind)
    while at < end and counted <= MAX_CHUNK_FIELDS:
        counted += 1
        tag, at = read_varint(data, at)
        if tag & 7 in _FIXED_BYTES:
            at += _FIXED_BYTES[tag & 7]
            continue
        if tag & 7 not in (_VARINT, _LENGTH):
            raise DecodeError
        size, at = read_varint(data, at)
        if tag & 7 == _VARINT:
            continue
        if at + size > end:
            raise DecodeError
        name, inner, most = known.get(tag >> 3, ("", None, size))
        if inner is not None:
            counted = _count(data, at, at + size, inner, counted)
        elif most is None:
            counted += size
        elif size > most:
            require_at_most(size, most, f"bytes in one {name}")
        at += size
    return counted


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """Returns the number, and the place after it."""
    if at < len(data) and data[at] < 128:
        return data[at], at + 1
    number = 0
    for index, byte in enumerate(data[at : at + 10]):
        number |= (byte & 127) << 7 * index
        if byte < 128:
            return number, at + index + 1
    raise DecodeError


@cache
def _fields_of(kind: Descriptor) -> dict[int, tuple[str, Descriptor | None, int | None]]:
    """Returns, by field number, its name, its message type, and its most bytes if it has any."""
    sized = (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES)
    return {
        field.number: (
            f"{kind.name}.{field.name}",
            field.message_type,
            _MAX_BYTES_OF.get(field.full_name, MAX_TEXT_BYTES) if field.type in sized else None,
        )
        for field in kind.fields
    }
