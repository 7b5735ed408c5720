"""Finds the first decision at which a bot, in any language, departs from a recorded match."""

import secrets
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Lock, Thread

import grpc

from botfray import wire
from botfray.referee.clock import WAIT_FACTOR, WAIT_GRACE_SECONDS
from botfray.referee.players import LaunchConfig, Player
from botfray.referee.process import BotProcess
from botfray.referee.service import NO_SEAT
from botfray.referee.system import Socket, listening
from botfray.replays.reader import Replay
from botfray.rerun.transcript import Decision, transcript_of
from botfray.v1 import bot_pb2

_POLL_SECONDS = 0.02
# Each stream takes a thread, and a stranger's silent ones must leave the bot one.
_MOST_STREAMS = 100


@dataclass(frozen=True)
class RerunResult:
    decisions: int  # that the seat had in all
    differing: Decision | None  # the first that was not repeated
    answer: str  # what the bot did there instead
    note: str
    log: str


class _NoAnswerError(Exception):
    """The bot gave no answer. The message says why."""


def find_divergence(replay: Replay, seat: int, player: Player) -> RerunResult:
    """Feeds the seat's transcript to the player over gRPC, until one of its answers differs.

    No clock runs, but a bot that hangs is given up on.
    """
    transcript = transcript_of(replay, seat, player.params)
    inbox: SimpleQueue[bot_pb2.PlayRequest] = SimpleQueue()
    outbox: SimpleQueue[bot_pb2.PlayResponse | None] = SimpleQueue()
    decision, note = transcript.decisions[0], ""
    with ExitStack() as cleanup:
        token = secrets.token_urlsafe(16)
        socket = _serve(token, inbox, outbox, cleanup)
        process = player.launch(LaunchConfig(socket, token, transcript.limits))
        cleanup.callback(process.close)
        try:
            if _next_from(process, inbox, transcript.limits.startup).hello.described_actions:
                transcript = transcript_of(replay, seat, player.params, described=True)
            outbox.put(transcript.start)
            for decision in transcript.decisions:
                outbox.put(decision.message)
                given = _next_from(process, inbox, decision.message.turn.time_left_ms / 1000)
                if not decision.is_repeated_by(given):
                    answer = decision.in_words(given)
                    note = given.move.note or given.resignation.note
                    break
            else:
                return RerunResult(len(transcript.decisions), None, "", "", "")
        except _NoAnswerError as error:
            answer = str(error)
    return RerunResult(
        len(transcript.decisions), decision, answer, note, process.journal.close().tail()
    )


def _next_from(
    process: BotProcess, inbox: SimpleQueue[bot_pb2.PlayRequest], allowance: float
) -> bot_pb2.PlayRequest:
    patience = allowance * WAIT_FACTOR + WAIT_GRACE_SECONDS
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        process.drain()
        status = process.exit_status()
        with suppress(Empty):
            return inbox.get(timeout=_POLL_SECONDS)
        if status is not None:
            raise _NoAnswerError(f"no answer: it exited with status {status}")
    raise _NoAnswerError(f"no answer in {patience:.0f} s")


def _serve(
    token: str,
    inbox: SimpleQueue[bot_pb2.PlayRequest],
    outbox: SimpleQueue[bot_pb2.PlayResponse | None],
    cleanup: ExitStack,
) -> Socket:
    """Serves the first stream that has the token, which fills `inbox` and sends from `outbox`."""
    seat = Lock()

    def listen(requests: Iterator[bot_pb2.PlayRequest]) -> None:
        with suppress(grpc.RpcError):
            for request in requests:
                inbox.put(request)

    def play(
        requests: Iterator[bot_pb2.PlayRequest], context: grpc.ServicerContext
    ) -> Iterator[bot_pb2.PlayResponse]:
        first = next(requests, bot_pb2.PlayRequest())
        if first.hello.token != token or not seat.acquire(blocking=False):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, NO_SEAT)
        inbox.put(first)
        Thread(target=listen, args=(requests,), daemon=True).start()
        while (response := outbox.get()) is not None:
            yield response

    handler: grpc.RpcMethodHandler[bot_pb2.PlayRequest, bot_pb2.PlayResponse]
    handler = grpc.stream_stream_rpc_method_handler(
        play, bot_pb2.PlayRequest.FromString, bot_pb2.PlayResponse.SerializeToString
    )
    server = grpc.server(
        ThreadPoolExecutor(_MOST_STREAMS),
        [grpc.method_handlers_generic_handler(wire.SERVICE, {"Play": handler})],
    )
    (socket,) = cleanup.enter_context(listening(server.add_insecure_port, 1))
    server.start()
    cleanup.callback(lambda: server.stop(None).wait())
    cleanup.callback(outbox.put, None)
    return socket
