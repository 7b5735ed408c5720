"""Converts between the engine's values and the protobuf messages of proto/."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from botfray.rules.game import Messages
from botfray.rules.outcome import Outcome
from botfray.rules.setup import OptionValue, Setup
from botfray.v1 import bot_pb2, match_pb2

ParamValue = bool | int | float | str
Params = Mapping[str, ParamValue]

PROTOCOL_VERSION = 1
SERVICE = "botfray.v1.BotService"
RELAY_SERVICE = "botfray.v1.RelayService"
ADDRESS_VARIABLE = "BOTFRAY_ADDRESS"
TOKEN_VARIABLE = "BOTFRAY_SEAT_TOKEN"
SANDBOX_VARIABLE = "BOTFRAY_SANDBOXED"  # set where no file outlives the bot
MAX_NOTE_CHARACTERS = 1_000
# With these, a move that has all its marks and a full note fits in one message.
MAX_MOVE_MARKS = 300
MAX_MARK_CHARACTERS = 16  # of a place, and of a label
MAX_COLOUR_CHARACTERS = 8
# No game uses this. The SDK sends it for an answer that is no action at all.
NOT_AN_ACTION = 2**32 - 1

# For both ends of a connection to a gateway. A silent one is given up within 5 s, which is half
# of the default bank.
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 2_000),
    ("grpc.keepalive_timeout_ms", 3_000),
    ("grpc.http2.ping_timeout_ms", 3_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
]


def bundled_messages(game: str) -> Messages | None:
    """Finds a game's messages in proto/ by their names, without importing its rules."""
    prefix = "".join(word.capitalize() for word in game.split("-"))
    try:
        module = import_module(f"botfray.v1.{game.replace('-', '_')}_pb2")
        return Messages(
            *(getattr(module, prefix + kind) for kind in ("Observation", "Event", "Action"))
        )
    except (ImportError, AttributeError, ValueError):
        return None


def type_url(message_class: Any) -> str:
    return f"type.googleapis.com/{message_class.DESCRIPTOR.full_name}"


def setup_message(setup: Setup) -> match_pb2.Setup:
    message = match_pb2.Setup(
        game=setup.game,
        variant=setup.variant,
        rules_version=setup.rules_version,
        sides=setup.sides,
        pack_json=setup.pack.json if setup.pack else "",
        pack_digest=setup.pack_digest,
    )
    for name, value in setup.options.items():
        if isinstance(value, bool):
            message.options.add(name=name, flag=value)
        elif isinstance(value, int):
            message.options.add(name=name, number=value)
        else:
            message.options.add(name=name, choice=value)
    return message


def options_from(message: match_pb2.Setup) -> dict[str, OptionValue]:
    return {
        option.name: getattr(option, option.WhichOneof("value") or "choice")
        for option in message.options
    }


def set_params(start: bot_pb2.Start, params: Params) -> None:
    if params:
        start.params.update(params)


def params_from(start: bot_pb2.Start) -> dict[str, Any]:
    """Returns a bot's parameters. The message has one kind of number, so whole ones become ints."""
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in sorted(start.params.items())
    }


def outcome_message(outcome: Outcome) -> match_pb2.Outcome:
    return match_pb2.Outcome(ranks=outcome.ranks, scores=outcome.scores, reason=outcome.reason)


def outcome_from(message: match_pb2.Outcome) -> Outcome:
    return Outcome(tuple(message.ranks), tuple(message.scores), message.reason)
