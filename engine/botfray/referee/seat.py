"""One seat of a match: its bot, its messages and its clock."""

import asyncio
import signal
import time
from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from botfray import wire
from botfray.referee.clock import Clock
from botfray.referee.faults import Fault, FaultKind
from botfray.referee.journal import JournalRecorder
from botfray.referee.limits import Limits
from botfray.referee.meter import QUIET_SECONDS
from botfray.referee.process import BotProcess
from botfray.v1 import bot_pb2

MAX_REQUEST_BYTES = 64 * 1024
# gRPC ends the stream of a message above this, and does not tell the server why.
MAX_RECEIVED_BYTES = 16 * MAX_REQUEST_BYTES
# Of each wait for an answer, this much may be the referee's own delay.
LAG_SECONDS = 0.005
# A crashing bot closes its stream first, and then prints its traceback and exits.
EXIT_GRACE_SECONDS = 2.0
# Windows ends a process with one of these statuses where another system would send a signal.
_WINDOWS_ERRORS = range(0xC000_0000, 0xD000_0000)


class Answer(NamedTuple):
    action: int | None  # None is a resignation
    charged: float


class Seat:
    """Exchanges messages with one bot, checks its answers, and records its first fault.

    A fault stops the bot at once. The referee acts on it when the seat is next due.
    """

    def __init__(self, number: int, clock: Clock, journal: JournalRecorder) -> None:
        self.number = number
        self.clock = clock
        self.journal = journal
        self.fault: Fault | None = None
        self.charged_at_fault = 0.0  # the time that it had used since its last answer
        self.connected = False
        self.wants_descriptions = False
        self.keeps_stream = False  # after this match, for another
        self.outbox: asyncio.Queue[bytes | None] = asyncio.Queue()  # None closes the stream
        self._dismissed = False
        self._disconnected_at: float | None = None
        self._turn_id = 0
        self._legal_actions: Sequence[int] = ()
        self._repeats = 0
        # The referee waits on this, first for the hello and then for each answer. Its result is
        # None for the hello, and after a fault.
        self.awaited: asyncio.Future[Answer | None] = asyncio.Future()

    # The referee calls these.

    def send(self, response: bot_pb2.PlayResponse) -> None:
        self.outbox.put_nowait(response.SerializeToString())

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
        """Sends a Turn, whose answer will be the result of `awaited`. `step` is for the journal."""
        if self.fault is not None:
            self.awaited = asyncio.Future()
            self.awaited.set_result(None)
            return
        turn = response.turn
        self._turn_id, self._legal_actions = turn.id, turn.legal_actions[:]
        self.journal.step = step
        self.awaited = asyncio.Future()
        self.send(response)

    def dismiss(self) -> None:
        """Closes the bot's stream. Nothing that the bot does from now on is a fault."""
        self._dismissed = True
        self.outbox.put_nowait(None)

    def release(self) -> None:
        """Ends the seat's part in the match, and closes its stream unless it `keeps_stream`."""
        self._dismissed = True
        if not self.keeps_stream:
            self.dismiss()

    def check(self, elapsed: float) -> None:
        """Looks for the faults that come with no message. `elapsed` is since the last check."""

    @property
    def is_finishing(self) -> bool:
        """Whether the bot, after its match, has yet to exit or go idle."""
        return False

    def fail(self, kind: FaultKind, what_it_did: str) -> None:
        """Records a fault and stops the bot. `what_it_did` completes the sentence "The bot ..."."""
        if self.fault is None and not self._dismissed:
            self.fault = Fault(self.number, kind, f"The bot {what_it_did}.")
            if self.connected:
                self.charged_at_fault = self.clock.charge()
            self._stop_bot()
            self.outbox.put_nowait(None)
            if not self.awaited.done():
                self.awaited.set_result(None)

    # The bot's stream calls these.

    def accept_hello(self, hello: bot_pb2.Hello) -> None:
        self.connected = True
        self.wants_descriptions = hello.described_actions
        self.clock.open_bank()
        self.awaited.set_result(None)

    def mark_disconnected(self) -> None:
        self._disconnected_at = time.monotonic()

    def receive(self, data: bytes) -> None:
        """Handles a message from the bot, which must be a move or a resignation."""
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
            self._answer(request.move, request.move.action)
        elif kind == "resignation":
            self._answer(request.resignation, None)
        else:
            self.fail(FaultKind.PROTOCOL, "sent something other than a move or a resignation")

    def _answer(self, answer: bot_pb2.Move | bot_pb2.Resignation, action: int | None) -> None:
        turn_id, note = answer.turn_id, answer.note
        if not 0 < turn_id <= self._turn_id:
            self.fail(FaultKind.PROTOCOL, f"answered turn {turn_id}, which it was not sent")
        elif turn_id < self._turn_id or self.awaited.done():
            self._repeats += 1
            if self._repeats > self._turn_id + 100:
                self.fail(FaultKind.PROTOCOL, "kept answering turns that were over")
        elif overrun := self.clock.overrun():
            self.fail(FaultKind.TIMEOUT, overrun)
        else:
            self._on_answer()
            if note:
                self.journal.note(note[: wire.MAX_NOTE_CHARACTERS])
            if action is None or action in self._legal_actions:
                self.awaited.set_result(Answer(action, self.clock.charge()))
            else:
                picked = "no action" if action == wire.NOT_AN_ACTION else f"action {action}"
                self.fail(
                    FaultKind.ILLEGAL,
                    f"picked {picked} at its decision {turn_id}, instead of one of the "
                    f"{len(self._legal_actions)} legal actions",
                )
            # This comes after the charge, since a remote bot's clock runs until then.
            if answer.marks:
                self.journal.marks.add(self.journal.step, answer.marks)

    def _stop_bot(self) -> None:
        """Stops the bot's process after a fault, so that it uses no more CPU."""

    def _on_answer(self) -> None:
        """Lets a subclass update its accounts when an answer arrives in time."""


class HostedSeat(Seat):
    """A seat whose bot is a process on this machine, and is charged CPU time."""

    def __init__(self, number: int, process: BotProcess, limits: Limits) -> None:
        super().__init__(number, Clock(limits, process.meter.cpu_seconds), process.journal)
        self.process = process
        self._limits = limits
        self.is_reused = False
        # Waiting that has not been put on the clock yet: the seconds of the waits that have ended,
        # and the start of the one that is going on.
        self._waited = 0.0
        self._waiting_since: float | None = time.monotonic()
        self._asleep_at: float | None = None  # the CPU time at which it was last seen asleep
        self._asleep_since = 0.0
        self._is_idle = False

    def for_next_match(self, number: int) -> "HostedSeat":
        """Returns a seat in another match for the same process, on the same stream."""
        self.process.journal = JournalRecorder()
        seat = HostedSeat(number, self.process, self._limits)
        seat.is_reused, seat.outbox, seat._disconnected_at = (
            True,
            self.outbox,
            self._disconnected_at,
        )
        seat.accept_hello(bot_pb2.Hello(described_actions=self.wants_descriptions))
        return seat

    def accept_hello(self, hello: bot_pb2.Hello) -> None:
        if not self.is_reused:
            self.process.meter.sweep()
        self._waiting_since = None
        super().accept_hello(hello)

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
        self._waiting_since = time.monotonic() + LAG_SECONDS
        super().ask(response, step)

    def check(self, elapsed: float) -> None:
        if self.fault is not None or self._dismissed:
            return
        if self._waiting_since is not None:
            now = time.monotonic()
            self._waited += max(0.0, now - self._waiting_since)
            self._waiting_since = max(now, self._waiting_since)
        self.process.meter.sweep()
        self.clock.wait(min(self._waited, elapsed), self.process.meter.newly_queued_seconds())
        self._waited = 0.0
        if (status := self.process.exit_status()) is not None:
            self._fail_for_exit(status)
        elif self.process.holds_more_than(self._limits.memory_mb * 2**20):
            self.fail(FaultKind.MEMORY, f"used more than {self._limits.memory_mb} MB of memory")
        elif self._disconnected_at is not None:
            if time.monotonic() - self._disconnected_at > EXIT_GRACE_SECONDS:
                self.fail(
                    FaultKind.DISCONNECT,
                    "closed its stream in the middle of the match, or lost it by sending a "
                    f"message of over {MAX_RECEIVED_BYTES:,} bytes",
                )
        elif overrun := self.clock.overrun():
            if self.connected:
                self.fail(FaultKind.TIMEOUT, overrun)
            else:
                self.fail(FaultKind.NO_SHOW, f"did not connect, and {overrun}")

    @property
    def is_finishing(self) -> bool:
        if self.fault is not None or self.process.exit_status() is not None:
            return False
        return not (self.keeps_stream and self._has_gone_idle())

    @property
    def can_play_again(self) -> bool:
        """Whether the process is idle and has behaved well enough to be reused.

        A bot that has answered a turn twice has not: it might answer this match's last turn in the
        next.
        """
        is_sound = self.fault is None and self._disconnected_at is None and not self._repeats
        return self._is_idle and is_sound and self.process.exit_status() is None

    def _has_gone_idle(self) -> bool:
        """Returns whether the bot was asleep at two looks in a row, and used no CPU between them.

        No message says that a bot has dealt with its End, so this is how the referee tells.
        """
        if not self._is_idle:
            meter, before = self.process.meter, self._asleep_at
            is_asleep = self.outbox.empty() and not meter.is_runnable()
            self._asleep_at = meter.cpu_seconds() if is_asleep else None
            if before != self._asleep_at:
                self._asleep_since = time.monotonic()
            elif is_asleep:
                self._is_idle = time.monotonic() - self._asleep_since >= QUIET_SECONDS
            self.process.drain()
        return self._is_idle

    def _stop_bot(self) -> None:
        self.process.kill()

    def _on_answer(self) -> None:
        if self._waiting_since is not None:
            self._waited += max(0.0, time.monotonic() - self._waiting_since)
        self._waiting_since = None
        # The output is read now, so that what the bot printed while thinking is filed under this
        # step.
        self.process.drain()

    def _fail_for_exit(self, status: int) -> None:
        """Records the fault of a bot whose process has ended, unless the platform ended it."""
        self.process.raise_if_platform_fault()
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
            self.fail(FaultKind.NO_SHOW, "exited without connecting: a bot must call run()")
        elif status in _WINDOWS_ERRORS:
            self.fail(FaultKind.CRASH, f"was ended by Windows (error 0x{status:X}) {when}")
        else:
            self.fail(FaultKind.CRASH, f"exited with status {status} {when}")
