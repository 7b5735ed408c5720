"""A replay as the JSON that static/viewer.js reads.

Frames and events stay protobuf, in base64, beside a schema. The browser decodes only those that it
shows, which is far quicker than turning every frame into JSON here.
"""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from google.protobuf.descriptor import Descriptor

from botfray import wire
from botfray.documents import parse_json
from botfray.replays.reader import Replay
from botfray.results import headline
from botfray.v1 import match_pb2, replay_pb2


def match_json(replay: Replay) -> dict[str, Any]:
    setup, outcome = replay.header.setup, replay.ending.outcome
    opening = opening_json(setup, replay.players)
    result = headline(replay.players, setup.sides, outcome.ranks, outcome.reason)
    return opening | {"result": result, "chunks": replay.chunk_count}


def opening_json(setup: match_pb2.Setup, players: list[str]) -> dict[str, Any]:
    """All that the viewer needs to follow a match that is still running."""
    messages = wire.messages_of(setup.game)
    schema: dict[str, Any] = {}
    return {
        "setup": {
            "game": setup.game,
            "variant": setup.variant,
            "sides": list(setup.sides),
            "options": wire.options_from(setup),
            "pack": parse_json(setup.pack_json or "null", "The match's data pack"),
        },
        "players": players,
        "observation": describe_message(messages.observation.DESCRIPTOR, schema),
        "event": describe_message(messages.event.DESCRIPTOR, schema),
        "schema": schema,
    }


def chunk_json(chunk: replay_pb2.ReplayChunk) -> list[dict[str, Any]]:
    return [
        {
            "times": [[made.seat, made.charged_us] for made in step.decisions],
            "events": _items(step.events),
            "frames": _items(step.frames),
        }
        for step in chunk.steps
    ]


def _items(items: Iterable[replay_pb2.ReplayItem]) -> list[tuple[int, str]]:
    return [(item.audience, b64encode(item.message).decode()) for item in items]


def describe_message(message: Descriptor, schema: dict[str, Any]) -> str:
    """Adds the message and all that it contains to the schema. Returns its name there."""
    if message.full_name not in schema:
        fields = schema[message.full_name] = {}
        for field in message.fields:
            entry: dict[str, Any] = {
                "name": field.name,
                "type": field.type,
                "repeated": field.is_repeated,
                "optional": field.has_presence,
            }
            if field.message_type:
                entry["message"] = describe_message(field.message_type, schema)
            if field.enum_type:
                entry["names"] = {value.number: value.name for value in field.enum_type.values}
            fields[field.number] = entry
    return message.full_name
