"""The JSON in which the stdio bridge, the rules server and `botfray trace` write messages."""

import json
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message


def fields_of(message: Message) -> dict[str, Any]:
    """Returns protobuf's JSON form, with the .proto's field names and with defaults present."""
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


# The starters' parsers rely on having no spaces, and escapes only for control characters.
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def line_of(value: object) -> bytes:
    return _ENCODER.encode(value).encode() + b"\n"
