"""Between the engine's values and the protobuf messages of proto/."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from botfray.errors import BotfrayError
from botfray.rules.options import OptionValue
from botfray.rules.outcome import Outcome
from botfray.rules.setup import Setup
from botfray.v1 import match_pb2

PROTOCOL_VERSION = 1
SERVICE = "botfray.v1.BotService"
ADDRESS_VARIABLE = "BOTFRAY_ADDRESS"
TOKEN_VARIABLE = "BOTFRAY_SEAT_TOKEN"
MAX_NOTE_CHARACTERS = 1_000
# No game uses this. The SDK sends it for an answer that is no action at all.
NOT_AN_ACTION = 2**32 - 1


@dataclass(frozen=True)
class GameMessages:
    """The message classes of one game."""

    observation: Any
    event: Any
    action: Any


@cache
def messages_of(game: str) -> GameMessages:
    """Finds them by name, so that reading a turn or a replay does not import the rules."""
    words = game.split("-")
    module_name = f"botfray.v1.{'_'.join(words)}_pb2"
    prefix = "".join(word.capitalize() for word in words)
    try:
        module = import_module(module_name)
        return GameMessages(
            *(getattr(module, prefix + kind) for kind in ("Observation", "Event", "Action"))
        )
    except (ImportError, AttributeError, ValueError):
        raise BotfrayError(f"This Botfray does not know the game {game!r}: upgrade it.") from None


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


def setup_from(message: match_pb2.Setup) -> Setup:
    """Raises unless the installed rules are the ones that the match is played by."""
    from botfray import games

    game = games.get(message.game)
    if message.rules_version != game.rules_version:
        raise BotfrayError(
            f"The match has version {message.rules_version} of the {game.name} rules, and this "
            f"Botfray has version {game.rules_version}, so it cannot run them. "
            "Install the Botfray that played the match."
        )
    return game.setup(
        message.variant,
        seats=len(message.sides),
        options=options_from(message),
        pack=game.restore_pack(message.pack_json),
    )


def outcome_message(outcome: Outcome) -> match_pb2.Outcome:
    return match_pb2.Outcome(ranks=outcome.ranks, scores=outcome.scores, reason=outcome.reason)


def outcome_from(message: match_pb2.Outcome) -> Outcome:
    return Outcome(tuple(message.ranks), tuple(message.scores), message.reason)
