"""The rules server, which runs the rules for a bot that is not written in Python.

A starter's library starts it as a child of the bot, so it shares the bot's sandbox, clock and
memory limit. It never speaks to the referee, and knows only the messages that the bot passes on.
docs/rules-in-any-language.md lists its calls.
"""

import inspect
import json
import os
import sys
from base64 import b64decode
from collections.abc import Callable
from dataclasses import asdict
from itertools import count
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from botfray import registry
from botfray.errors import BotfrayError, UsageError, unknown
from botfray.rules.state import State
from botfray.sdk.json_lines import fields_of, line_of
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.v1 import bot_pb2

Fields = dict[str, Any]


class RulesServer:
    """Answers one bot's calls, and holds its states by number until they are freed."""

    def __init__(self) -> None:
        self._match: Match | None = None
        self._latest_turn: Turn | None = None
        self._states: dict[int, State] = {}
        # No number is used twice, so that a freed state is never taken for a later one.
        self._numbers = count(1)
        self._calls: dict[str, Callable[..., object]] = {
            "message": self.message,
            "turn_text": self.turn_text,
            "sample": self.sample,
            "clone": self.clone,
            "status": self.status,
            "apply": self.apply,
            "observe": self.observe,
            "text": self.text,
            "describe": self.describe,
            "detail": self.detail,
            "playouts": self.playouts,
            "free": self.free,
        }

    def answer(self, line: bytes) -> Fields:
        """Carries out the call on a line, and returns its `result` or its `error`."""
        try:
            name, arguments = _read_call(line)
            if name not in self._calls:
                raise unknown("call", name, self._calls)
            try:
                return {"result": self._calls[name](*arguments)}
            except TypeError:
                # The arguments are counted only now, since that takes longer than most calls.
                _require_arguments(name, self._calls[name], arguments)
                raise
        except (BotfrayError, ValueError) as error:
            return {"error": str(error)}

    def message(self, given: Fields | str) -> None:
        """Takes a Start or a Turn that the bot got. A Start frees the last match's states."""
        response = _read_response(given)
        if response.HasField("start"):
            self._match, self._latest_turn = Match(response.start), None
            self._states.clear()
            # The types inside a Turn's `Any` fields are known once their module is imported.
            registry.messages_of(self._match.game)
        elif response.HasField("turn") and self._match is not None:
            self._latest_turn = Turn(self._match, response.turn)
        else:
            raise UsageError("Pass on the match's Start first, and then a Turn.")

    def turn_text(self) -> str:
        return self._turn.text()

    def sample(self) -> Fields:
        return self._keep(self._turn.sample_state())

    def clone(self, state: int) -> Fields:
        return self._keep(self._state(state).clone())

    def status(self, state: int) -> Fields:
        """Returns all that a search asks at each step, so that one call is enough for a step."""
        found = self._state(state)
        status = {
            "state": state,
            "to_act": found.to_act(),
            "legal_actions": [found.legal_actions(seat) for seat in range(found.setup.seats)],
        }
        return status if found.outcome is None else status | {"outcome": asdict(found.outcome)}

    def apply(self, state: int, seat: int, action: int) -> Fields:
        self._state(state).apply(seat, action)
        return self.status(state)

    def observe(self, state: int, viewer: int) -> Fields:
        return fields_of(self._state(state).observe(viewer))

    def text(self, state: int, viewer: int) -> str:
        return self._state(state).text(viewer)

    def describe(self, state: int, seat: int, action: int) -> str:
        return self._state(state).describe(seat, action)

    def detail(self, state: int, seat: int, action: int) -> Fields:
        return fields_of(self._state(state).action_detail(seat, action))

    def playouts(self, count: int, action: int | None = None, state: int | None = None) -> Fields:
        if type(count) is not int:
            raise UsageError(f"The number of playouts must be a whole number, not {count!r}.")
        start = None if state is None else self._state(state)
        return asdict(self._turn.playouts(count, action, state=start))

    def free(self, state: int) -> None:
        """Forgets a state. To free it again does nothing, so that clean-up code need not check."""
        if type(state) is int:
            self._states.pop(state, None)

    @property
    def _turn(self) -> Turn:
        if self._latest_turn is None:
            raise UsageError("The rules can be used only once the match's first turn has come.")
        return self._latest_turn

    def _keep(self, state: State) -> Fields:
        number = next(self._numbers)
        self._states[number] = state
        return self.status(number)

    def _state(self, number: int) -> State:
        if type(number) is not int or number not in self._states:
            raise UsageError(
                f"There is no state {number!r}: it has been freed, or is from an earlier match."
            )
        return self._states[number]


def _read_call(line: bytes) -> tuple[str, list[Any]]:
    try:
        call = json.loads(line)
    except ValueError:
        call = None
    if not (isinstance(call, list) and call and isinstance(call[0], str)):
        given = line.decode(errors="replace").strip()[:100]
        raise UsageError(f'A call is a JSON list such as ["clone",1], not: {given}')
    return call[0], call[1:]


def _require_arguments(name: str, call: Callable[..., object], arguments: list[Any]) -> None:
    signature = inspect.signature(call)
    try:
        signature.bind(*arguments)
    except TypeError:
        wanted = ", ".join(signature.parameters) or "no arguments"
        raise UsageError(f"The call {name} takes {wanted}, and got {len(arguments)}.") from None


def _read_response(given: Fields | str) -> bot_pb2.PlayResponse:
    """Reads a PlayResponse, as the bridge wrote it or as its bytes in base64."""
    try:
        if isinstance(given, str):
            return bot_pb2.PlayResponse.FromString(b64decode(given))
        # No call reads the actions' details, and they would take most of the time.
        for described in given.get("turn", {}).get("described_actions", ()):
            described.pop("detail", None)
        return json_format.ParseDict(given, bot_pb2.PlayResponse(), ignore_unknown_fields=True)
    except (AttributeError, TypeError, ValueError, DecodeError, json_format.ParseError) as error:
        raise UsageError(f"That is not a message from the engine: {error}") from None


def main() -> None:
    # Answers keep the real standard output, and whatever a game prints goes to the bot's log.
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        server = RulesServer()
        for line in sys.stdin.buffer:
            answers.write(line_of(server.answer(line)))
            answers.flush()


if __name__ == "__main__":
    main()
