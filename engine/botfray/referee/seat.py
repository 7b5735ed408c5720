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
from botfray.referee.journal import JournalKeeper
from botfray.referee.limits import Limits
from botfray.referee.process import BotProcess
from botfray.v1 import bot_pb2

MAX_REQUEST_BYTES = 64 * 1024
# gRPC ends the stream of a message above this, and does not tell the server why.
MAX_RECEIVED_BYTES = 16 * MAX_REQUEST_BYTES
# Of each wait for an answer, this much may be the referee's own delay.
LAG_SECONDS = 0.005
# A crashing bot closes its stream first, and then prints its traceback and exits.
LAST_WORDS_SECONDS = 2.0


class Answer(NamedTuple):
    action: int | None  # None is a resignation
    charged: float


class Seat:
    """A fault stops the bot at once. The referee acts on it when the seat is next due."""

    def __init__(self, number: int, clock: Clock, journal: JournalKeeper) -> None:
        self.number = number
        self.clock = clock
        self.journal = journal
        self.fault: Fault | None = None
        self.connected = False
        self.wants_descriptions = False
        self.stays = False  # for another match
        self.outbox: asyncio.Queue[bytes | None] = asyncio.Queue()  # None closes the stream
        self._dismissed = False
        self._hung_up_at: float | None = None
        self._turn_id = 0
        self._legal_actions: Sequence[int] = ()
        self._repeats = 0
        # What the referee waits for: first the hello, then each answer. None if there is none.
        self.awaited: asyncio.Future[Answer | None] = asyncio.Future()

    # From the referee.

    def send(self, response: bot_pb2.PlayResponse) -> None:
        self.outbox.put_nowait(response.SerializeToString())

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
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
        """The seat has no further part in the match, so nothing that it does now is a fault."""
        self._dismissed = True
        self.outbox.put_nowait(None)

    def release(self) -> None:
        """Dismisses it, but leaves the stream open if the bot stays."""
        self._dismissed = True
        if not self.stays:
            self.dismiss()

    def check(self, elapsed: float) -> None:
        """Looks for the faults that come with no message. `elapsed` is since the last check."""

    @property
    def is_lingering(self) -> bool:
        """After the match, the bot has yet to take its leave."""
        return False

    def fail(self, kind: FaultKind, what_it_did: str) -> None:
        if self.fault is None and not self._dismissed:
            self.fault = Fault(self.number, kind, f"The bot {what_it_did}.")
            self._stop_bot()
            self.outbox.put_nowait(None)
            if not self.awaited.done():
                self.awaited.set_result(None)

    # From the stream.

    def greet(self, hello: bot_pb2.Hello) -> None:
        self.connected = True
        self.wants_descriptions = hello.described_actions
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
            move = request.move
            self._answer(move.turn_id, move.action, move.note)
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
            self._note_answer()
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

    def _stop_bot(self) -> None:
        """At a fault."""

    def _note_answer(self) -> None:
        """As an answer that is in time comes in."""


class HostedSeat(Seat):
    """Its bot is a process on this machine, and is charged CPU time."""

    def __init__(self, number: int, process: BotProcess, limits: Limits) -> None:
        super().__init__(number, Clock(limits, process.meter.cpu_seconds), process.journal)
        self.process = process
        self._limits = limits
        self.is_reused = False
        # The waiting that the clock has yet to hear of: finished, and going on since some moment.
        self._waited = 0.0
        self._waiting_since: float | None = time.monotonic()
        self._resting_at: float | None = None  # the CPU time at which it was last seen asleep
        self._has_rested = False

    def again(self, number: int) -> "HostedSeat":
        """A seat in another match for the same process, on the same stream."""
        self.process.journal = JournalKeeper()
        seat = HostedSeat(number, self.process, self._limits)
        seat.is_reused, seat.outbox, seat._hung_up_at = True, self.outbox, self._hung_up_at
        seat.greet(bot_pb2.Hello(described_actions=self.wants_descriptions))
        return seat

    def greet(self, hello: bot_pb2.Hello) -> None:
        if not self.is_reused:
            self.process.meter.sweep()
        self._waiting_since = None
        super().greet(hello)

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
        elif self._hung_up_at is not None:
            if time.monotonic() - self._hung_up_at > LAST_WORDS_SECONDS:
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
    def is_lingering(self) -> bool:
        if self.fault is not None or self.process.exit_status() is not None:
            return False
        return not (self.stays and self._comes_to_rest())

    @property
    def can_play_again(self) -> bool:
        """A bot that answers twice might answer this match's last turn in the next."""
        is_sound = self.fault is None and self._hung_up_at is None and not self._repeats
        return self._has_rested and is_sound and self.process.exit_status() is None

    def _comes_to_rest(self) -> bool:
        """No message says that a bot has dealt with its End, but it then falls asleep."""
        if not self._has_rested:
            meter, before = self.process.meter, self._resting_at
            is_asleep = self.outbox.empty() and not meter.wants_a_core()
            self._resting_at = meter.cpu_seconds() if is_asleep else None
            self._has_rested = is_asleep and before == self._resting_at
            self.process.drain()
        return self._has_rested

    def _stop_bot(self) -> None:
        self.process.kill()

    def _note_answer(self) -> None:
        if self._waiting_since is not None:
            self._waited += max(0.0, time.monotonic() - self._waiting_since)
        self._waiting_since = None
        # Now, so that what the bot printed while thinking is filed under this step.
        self.process.drain()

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
            self.fail(FaultKind.NO_SHOW, "exited without connecting: a bot must call run()")
        else:
            self.fail(FaultKind.CRASH, f"exited with status {status} {when}")
