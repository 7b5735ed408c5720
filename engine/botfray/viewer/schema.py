"""Describes protobuf messages to static/protobuf.js, which decodes them in the browser.

Frames and events are sent as protobuf beside this schema. The browser decodes only those that it
shows, which is far quicker than turning every frame into JSON on the server.
"""

from typing import Any

from google.protobuf.descriptor import Descriptor


def schema_of(*messages: Descriptor) -> dict[str, Any]:
    """Returns the fields of these messages and of all that they contain, by full name."""
    schema: dict[str, Any] = {}
    waiting = list(messages)
    while waiting:
        message = waiting.pop()
        if message.full_name in schema:
            continue
        fields = schema[message.full_name] = {}
        for field in message.fields:
            entry: dict[str, Any] = {
                "name": field.name,
                "type": field.type,
                "repeated": field.is_repeated,
                "optional": field.has_presence,
            }
            if field.message_type:
                entry["message"] = field.message_type.full_name
                waiting.append(field.message_type)
            if field.enum_type:
                entry["names"] = {value.number: value.name for value in field.enum_type.values}
            fields[field.number] = entry
    return schema
