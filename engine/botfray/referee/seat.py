"""One seat of a match: its bot's process, its messages and its clock."""

import asyncio
import signal
import time
from dataclasses import dataclass

from google.protobuf.message import DecodeError

from botfray import wire
from botfray.referee.clock import Clock
from botfray.referee.faults import Fault, FaultKind
from botfray.referee.limits import Limits
from botfray.referee.process import BotProcess
from botfray.v1 import bot_pb2

MAX_REQUEST_BYTES = 64 * 1024
# A crashing bot closes its stream first, and then prints its traceback and exits.
LAST_WORDS_SECONDS = 2.0


@dataclass(frozen=True)
class Answer:
    action: int | None  # None is a resignation
    charged: float


class Seat:
    """A fault stops the bot at once. The referee acts on it when the seat is next due."""

    def __init__(self, number: int, process: BotProcess, limits: Limits) -> None:
        self.number = number
        self.process = process
        self.clock = Clock(limits, process.meter.cpu_seconds)
        self.fault: Fault | None = None
        self.connected = False
        self.wants_descriptions = False
        self.outbox: asyncio.Queue[bytes | None] = asyncio.Queue()  # None closes the stream
        self._limits = limits
        self._dismissed = False
        self._hung_up_at: float | None = None
        self._turn_id = 0
        self._legal_actions: list[int] = []
        self._repeats = 0
        # What the referee waits for: first the hello, then each answer. None if there is none.
        self.awaited: asyncio.Future[Answer | None] = asyncio.Future()
        self._awaited_at_last_check: object = None

    # From the referee.

    def send(self, response: bot_pb2.PlayResponse) -> None:
        self.outbox.put_nowait(response.SerializeToString())

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
        if self.fault is not None:
            self.awaited = asyncio.Future()
            self.awaited.set_result(None)
            return
        self._turn_id = response.turn.id
        self._legal_actions = list(response.turn.legal_actions)
        self.process.journal.step = step
        self.awaited = asyncio.Future()
        self.send(response)

    def dismiss(self) -> None:
        """The seat has no further part in the match, so nothing that it does now is a fault."""
        self._dismissed = True
        self.outbox.put_nowait(None)

    def check(self, elapsed: float) -> None:
        """Looks for the faults that come with no message. `elapsed` is since the last check."""
        if self.fault is not None or self._dismissed:
            return
        if not self.awaited.done() and self.awaited is self._awaited_at_last_check:
            self.clock.wait(elapsed)
        self._awaited_at_last_check = self.awaited
        self.process.meter.sweep()
        if (status := self.process.exit_status()) is not None:
            self._fail_for_exit(status)
        elif self.process.holds_more_than(self._limits.memory_mb * 2**20):
            self.fail(FaultKind.MEMORY, f"used more than {self._limits.memory_mb} MB of memory")
        elif self._hung_up_at is not None:
            if time.monotonic() - self._hung_up_at > LAST_WORDS_SECONDS:
                self.fail(FaultKind.DISCONNECT, "closed its stream in the middle of the match")
        elif overrun := self.clock.overrun():
            if self.connected:
                self.fail(FaultKind.TIMEOUT, overrun)
            else:
                self.fail(FaultKind.NO_SHOW, f"did not connect, and {overrun}")

    def fail(self, kind: FaultKind, what_it_did: str) -> None:
        if self.fault is None and not self._dismissed:
            self.fault = Fault(self.number, kind, f"The bot {what_it_did}.")
            self.process.kill()
            self.outbox.put_nowait(None)
            if not self.awaited.done():
                self.awaited.set_result(None)

    # From the stream.

    def greet(self, hello: bot_pb2.Hello) -> None:
        self.connected = True
        self.wants_descriptions = hello.described_actions
        self.process.meter.sweep()
        self.clock.open_bank()
        self.awaited.set_result(None)

    def hang_up(self) -> None:
        self._hung_up_at = time.monotonic()

    def receive(self, data: bytes) -> None:
        if len(data) > MAX_REQUEST_BYTES:
            self.fail(FaultKind.PROTOCOL, f"sent a message of over {MAX_REQUEST_BYTES:,} bytes")
            return
        try:
            request = bot_pb2.PlayRequest.FromString(data)
        except DecodeError:
            self.fail(FaultKind.PROTOCOL, "sent a message that is not a PlayRequest")
            return
        kind = request.WhichOneof("message")
        if kind == "move":
            self._answer(request.move.turn_id, request.move.action, request.move.note)
        elif kind == "resignation":
            self._answer(request.resignation.turn_id, None, request.resignation.note)
        else:
            self.fail(FaultKind.PROTOCOL, "sent something other than a move or a resignation")

    def _answer(self, turn_id: int, action: int | None, note: str) -> None:
        if not 0 < turn_id <= self._turn_id:
            self.fail(FaultKind.PROTOCOL, f"answered turn {turn_id}, which it was not sent")
        elif turn_id < self._turn_id or self.awaited.done():
            self._repeats += 1
            if self._repeats > self._turn_id + 100:
                self.fail(FaultKind.PROTOCOL, "kept answering turns that were over")
        elif overrun := self.clock.overrun():
            self.fail(FaultKind.TIMEOUT, overrun)
        else:
            # Now, so that what the bot printed while thinking is filed under this step.
            self.process.drain()
            if note:
                self.process.journal.note(note[: wire.MAX_NOTE_CHARACTERS])
            if action is None or action in self._legal_actions:
                self.awaited.set_result(Answer(action, self.clock.charge()))
            else:
                picked = "no action" if action == wire.NOT_AN_ACTION else f"action {action}"
                self.fail(
                    FaultKind.ILLEGAL,
                    f"picked {picked} at its decision {turn_id}, instead of one of the "
                    f"{len(self._legal_actions)} legal actions",
                )

    def _fail_for_exit(self, status: int) -> None:
        self.process.require_own_ending()
        self.process.drain()
        when = "in the middle of the match" if self.connected else "before it connected"
        if "MemoryError" in self.process.journal.close().tail(1):
            self.fail(
                FaultKind.MEMORY, f"asked for more than {self._limits.memory_mb} MB of memory"
            )
        elif status < 0:
            self.fail(
                FaultKind.CRASH, f"was ended by a signal ({signal.strsignal(-status)}) {when}"
            )
        elif status == 0 and not self.connected:
            self.fail(FaultKind.NO_SHOW, "exited without connecting: a Python bot must call run()")
        else:
            self.fail(FaultKind.CRASH, f"exited with status {status} {when}")
