"""Plays a script to a bot in any language, over the real protocol."""

import secrets
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

import grpc

from botfray import wire
from botfray.referee.clock import WAIT_FACTOR, WAIT_GRACE_SECONDS
from botfray.referee.players import Invitation, Player
from botfray.referee.process import BotProcess
from botfray.replays.reader import Replay
from botfray.rerun.script import Decision, script_of
from botfray.v1 import bot_pb2

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Finding:
    decisions: int  # that the seat had in all
    differing: Decision | None  # the first that was not repeated
    answer: str  # what the bot did there instead
    note: str
    log: str


class _SilenceError(Exception):
    """Says why the bot gave no answer."""


def rehearse(replay: Replay, seat: int, player: Player) -> Finding:
    """Stops at the first decision that differs. No clock runs, but a bot that hangs is given up."""
    script = script_of(replay, seat)
    inbox: SimpleQueue[bot_pb2.PlayRequest] = SimpleQueue()
    outbox: SimpleQueue[bot_pb2.PlayResponse | None] = SimpleQueue()
    decision, note = script.decisions[0], ""
    with ExitStack() as cleanup:
        socket = _serve(inbox, outbox, cleanup)
        process = player.launch(Invitation(socket, secrets.token_urlsafe(16), script.limits))
        cleanup.callback(process.close)
        try:
            if _next_from(process, inbox, script.limits.startup).hello.described_actions:
                script = script_of(replay, seat, described=True)
            outbox.put(script.start)
            for decision in script.decisions:
                outbox.put(decision.message)
                given = _next_from(process, inbox, decision.message.turn.time_left_ms / 1000)
                if not decision.is_repeated_by(given):
                    answer = decision.in_words(given)
                    note = given.move.note or given.resignation.note
                    break
            else:
                return Finding(len(script.decisions), None, "", "", "")
        except _SilenceError as silence:
            answer = str(silence)
    return Finding(len(script.decisions), decision, answer, note, process.journal.close().tail())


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
            raise _SilenceError(f"no answer: it exited with status {status}")
    raise _SilenceError(f"no answer in {patience:.0f} s")


def _serve(
    inbox: SimpleQueue[bot_pb2.PlayRequest],
    outbox: SimpleQueue[bot_pb2.PlayResponse | None],
    cleanup: ExitStack,
) -> Path:
    def listen(requests: Iterator[bot_pb2.PlayRequest]) -> None:
        with suppress(grpc.RpcError):
            for request in requests:
                inbox.put(request)

    def play(requests: Iterator[bot_pb2.PlayRequest], _: object) -> Iterator[bot_pb2.PlayResponse]:
        Thread(target=listen, args=(requests,), daemon=True).start()
        while (response := outbox.get()) is not None:
            yield response
        outbox.put(None)  # for any other stream that the bot opened

    handler: grpc.RpcMethodHandler[bot_pb2.PlayRequest, bot_pb2.PlayResponse]
    handler = grpc.stream_stream_rpc_method_handler(
        play, bot_pb2.PlayRequest.FromString, bot_pb2.PlayResponse.SerializeToString
    )
    server = grpc.server(
        ThreadPoolExecutor(1),
        [grpc.method_handlers_generic_handler(wire.SERVICE, {"Play": handler})],
    )
    # In /tmp, since the path of a unix socket stops at about 100 characters.
    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-", dir="/tmp"))
    socket = Path(folder, "seat")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    cleanup.callback(lambda: server.stop(None).wait())
    cleanup.callback(outbox.put, None)
    return socket
