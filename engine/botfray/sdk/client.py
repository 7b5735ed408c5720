"""Connects a bot to the engine."""

import gc
import operator
import os
import sys
from collections.abc import Iterable, Iterator
from queue import SimpleQueue
from typing import Any

import grpc

from botfray import wire
from botfray.sdk.bot import RESIGN, Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.v1 import bot_pb2


def run(bot: Bot) -> None:
    """Plays the seat that this process was started for, and returns when the engine is done."""
    if isinstance(bot, type):
        raise TypeError(f"run() takes a bot, not its class: write run({bot.__name__}()).")
    address = os.environ.get(wire.ADDRESS_VARIABLE)
    if not address:
        sys.exit(f"This is a bot. To watch it play, run: botfray play GAME {sys.argv[0]} greedy")
    hello = bot_pb2.Hello(
        protocol_version=wire.PROTOCOL_VERSION, token=os.environ.get(wire.TOKEN_VARIABLE, "")
    )
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        outbox: SimpleQueue[bytes] = SimpleQueue()
        outbox.put(bot_pb2.PlayRequest(hello=hello).SerializeToString())
        for answer in answers(bot, _responses(channel, outbox)):
            outbox.put(answer.SerializeToString())
    if wire.SANDBOX_VARIABLE in os.environ:
        # Collecting every module at exit is a quarter of a short match's cost. Elsewhere it is
        # needed, since it also writes out the files that a bot has left open.
        gc.freeze()


def _responses(channel: grpc.Channel, outbox: SimpleQueue[bytes]) -> Iterator[bot_pb2.PlayResponse]:
    """Opens the stream, which sends whatever is put in `outbox`, and yields the engine's messages.

    Exits the process with a one-line message if the stream ends with an error.
    """
    play: Any = channel.stream_stream(f"/{wire.SERVICE}/Play")
    try:
        yield from map(bot_pb2.PlayResponse.FromString, play(iter(outbox.get, None)))
    except grpc.RpcError as error:
        sys.exit(f"The engine ended the stream: {error.code().name}: {error.details()}")


def answers(bot: Bot, responses: Iterable[bot_pb2.PlayResponse]) -> Iterator[bot_pb2.PlayRequest]:
    """Feeds the engine's messages to the bot, and yields its answer to each turn."""
    for response in responses:
        kind = response.WhichOneof("message")
        if kind == "start":
            match = Match(response.start)
            bot.start(match)
        elif kind == "turn":
            turn = response.turn
            yield _answer(bot, Turn(match, turn), turn.id)
        elif kind == "end":
            bot.end(wire.outcome_from(response.end.outcome))


def _answer(bot: Bot, turn: Turn, turn_id: int) -> bot_pb2.PlayRequest:
    choice = bot.act(turn)
    note = "\n".join(turn.notes)[: wire.MAX_NOTE_CHARACTERS].encode(errors="replace").decode()
    try:
        action = operator.index(choice)
    except TypeError:
        action = -1
    if action == RESIGN:
        resignation = bot_pb2.Resignation(turn_id=turn_id, note=note, marks=turn.marks)
        return bot_pb2.PlayRequest(resignation=resignation)
    if not 0 <= action < wire.NOT_AN_ACTION:
        print(f"act() returned {choice!r}, not one of turn.legal_actions.", file=sys.stderr)
        action = wire.NOT_AN_ACTION
    request = bot_pb2.PlayRequest()
    move = request.move
    move.turn_id, move.action, move.note = turn_id, action, note
    if turn.marks:
        move.marks.extend(turn.marks)
    return request
