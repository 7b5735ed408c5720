"""Connects a bot to the engine."""

import gc
import math
import operator
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator, Sequence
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
        for answer in answers(bot, _tracing_timeouts(_responses(channel, outbox))):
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


def _tracing_timeouts(responses: Iterator[bot_pb2.PlayResponse]) -> Iterator[bot_pb2.PlayResponse]:
    """Passes the messages on, and prints where the bot is if it uses up its CPU time.

    A thread watches, since bots use the alarm signal themselves, and a timer of CPU time would
    make Linux count that time in steps of 4 ms.
    """
    player, deadline = threading.get_ident(), math.inf

    def watch() -> None:
        while (left := deadline - time.process_time()) > 0:
            time.sleep(min(1.0, max(0.005, left)))
        frames = traceback.extract_stack(sys._current_frames().get(player))
        stack = "".join(traceback.format_list([it for it in frames if it.filename != __file__]))
        print(f"The bot's time ran out here:\n{stack}", end="", file=sys.stderr, flush=True)

    threading.Thread(target=watch, name="timeout", daemon=True).start()
    for response in responses:
        left_ms = response.turn.time_left_ms  # Any message but a turn has none.
        deadline = time.process_time() + left_ms / 1000 if left_ms else math.inf
        yield response
        deadline = math.inf


def answers(bot: Bot, responses: Iterable[bot_pb2.PlayResponse]) -> Iterator[bot_pb2.PlayRequest]:
    """Feeds the engine's messages to the bot, and yields its answer to each turn."""
    for response in responses:
        kind = response.WhichOneof("message")
        if kind == "start":
            match = Match(response.start)
            bot.start(match)
        elif kind == "turn":
            turn = response.turn
            yield _answer(bot, Turn(match, turn), turn.id, turn.legal_actions)
        elif kind == "end":
            bot.end(wire.outcome_from(response.end.outcome))


def _answer(bot: Bot, turn: Turn, turn_id: int, legal: Sequence[int]) -> bot_pb2.PlayRequest:
    choice = bot.act(turn)
    note = "\n".join(turn.notes)[: wire.MAX_NOTE_CHARACTERS].encode(errors="replace").decode()
    try:
        action = operator.index(choice)
    except TypeError:
        action = -1
    if action == RESIGN:
        resignation = bot_pb2.Resignation(turn_id=turn_id, note=note, marks=turn.marks)
        return bot_pb2.PlayRequest(resignation=resignation)
    if action not in legal:
        some = ", ".join(map(str, legal[:20])) + (", ..." if len(legal) > 20 else "")
        print(f"act() returned {choice!r}, not one of turn.legal_actions: {some}", file=sys.stderr)
    if not 0 <= action < wire.NOT_AN_ACTION:
        action = wire.NOT_AN_ACTION
    request = bot_pb2.PlayRequest()
    move = request.move
    move.turn_id, move.action, move.note = turn_id, action, note
    if turn.marks:
        move.marks.extend(turn.marks)
    return request
