"""Puts a person in a seat.

The referee has its own thread and never waits for a screen. It leaves steps and turns in a queue,
and the thread that runs `HumanPlayer.attend` shows them and passes the answers back.
"""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from botfray.human.advice import Adviser
from botfray.human.screen import THE_PLAYER, Prompt, Reply, Screen
from botfray.referee.clock import WallClock
from botfray.referee.faults import Fault, FaultKind
from botfray.referee.journal import JournalRecorder
from botfray.referee.limits import Limits
from botfray.referee.seat import Answer, Seat
from botfray.replays.step import Step
from botfray.sdk.turn import Turn
from botfray.v1 import bot_pb2

HUMAN = "human"
# A day, which is as long as a limit can be.
NO_CLOCK = Limits(bank=86_400, increment=0)

_Message = bot_pb2.Start | bot_pb2.Turn | Step | None  # None ends the match


class HumanPlayer:
    """A person, who has the time in `clock` and may take `patience` seconds over one decision."""

    name = HUMAN

    def __init__(self, clock: Limits = NO_CLOCK, patience: float = NO_CLOCK.bank) -> None:
        self._clock, self._patience = clock, patience
        self._inbox: SimpleQueue[_Message] = SimpleQueue()
        self._seat: _HumanSeat

    def take_seat(self, number: int, limits: Limits) -> Seat:
        self._seat = _HumanSeat(number, self._clock, self._patience, self._inbox.put)
        return self._seat

    def on_step(self, step: Step) -> None:
        """Must be given every step of the match, as `play_match` records it."""
        self._seat.pass_on(step)

    def finish(self) -> None:
        """Makes `attend` return, once it has shown the last steps."""
        self._inbox.put(None)

    def attend(self, screen: Screen) -> None:
        """Shows the match on the screen and takes the person's replies, until `finish`."""
        if not isinstance(start := self._inbox.get(), bot_pb2.Start):
            return
        turns = _Turns(Adviser(start), screen, self._seat.answer)
        while True:
            steps = []
            while not self._inbox.empty():
                message = self._inbox.get()
                if isinstance(message, Step):
                    steps.append(message)
                    turns.close()
                elif isinstance(message, bot_pb2.Turn):
                    turns.begin(message)
                else:
                    screen.show(steps, None)
                    return
            turns.show(steps)
            if turns.is_playing_on and not steps:
                time.sleep(0.005)  # the next turn of a chain comes at once
            elif not steps and (reply := screen.poll()):
                turns.take(reply)


class _Turns:
    """Answers each turn from what the person has already said, or else asks them."""

    def __init__(
        self, adviser: Adviser, screen: Screen, answer: Callable[[int, int | None], None]
    ) -> None:
        self._adviser, self._screen, self._answer = adviser, screen, answer
        self._message = bot_pb2.Turn()
        self._prompt: Prompt | None = None
        self._is_shown = self._has_hint = False
        self._plan: deque[int] = deque()
        self._sets_up = self._resigns = False
        self._answered_at = 0.0

    @property
    def is_playing_on(self) -> bool:
        """Whether an answer has only just gone to the referee."""
        return self._prompt is None and time.monotonic() - self._answered_at < 0.1

    def begin(self, message: bot_pb2.Turn) -> None:
        self._message = message
        if not self._play_on():
            self._prompt = Prompt(
                id=secrets.token_hex(8),
                turn=Turn(self._adviser.match, message),
                choices=self._adviser.choices(message),
                is_setting_up=self._adviser.is_setting_up(message),
            )
            self._is_shown = self._has_hint = False

    def close(self) -> None:
        """Withdraws the question, as when the person's time has run out."""
        self._prompt = None

    def show(self, steps: list[Step]) -> None:
        if steps or (self._prompt and not self._is_shown):
            self._screen.show(steps, self._prompt)
            self._is_shown = True

    def take(self, reply: Reply) -> None:
        prompt = self._prompt
        self._resigns = self._resigns or reply.kind == "resign"
        if prompt is None or not (self._resigns or reply.turn == prompt.id):
            return
        if reply.kind != "hint":
            self._plan, self._sets_up = deque(reply.actions), reply.kind == "set-up"
            self._play_on()
        elif not self._has_hint:
            self._has_hint = True
            self._screen.show_hint(prompt, self._adviser.hint(self._message, prompt.choices))

    def _play_on(self) -> bool:
        """Answers the turn without asking, if it can. Returns whether it did."""
        message, action = self._message, None
        self._sets_up = self._sets_up and self._adviser.is_setting_up(message)
        if self._resigns:
            pass
        elif self._sets_up:
            action = self._adviser.hint(message).actions[0]
        elif self._plan and self._plan[0] in message.legal_actions:
            action = self._plan.popleft()
        else:
            self._plan.clear()
            return False
        self._prompt, self._answered_at = None, time.monotonic()
        self._answer(message.id, action)
        return True


class _HumanSeat(Seat):
    """The referee's side. Only `answer` may be called from another thread."""

    clock: WallClock

    def __init__(
        self, number: int, clock: Limits, patience: float, deliver: Callable[[_Message], None]
    ) -> None:
        super().__init__(number, WallClock(clock, lag=0), JournalRecorder())
        self._patience, self._deliver = patience, deliver
        self._loop = asyncio.get_running_loop()
        self._asked_at = 0.0
        self._steps = self._turn_step = 0
        self._unsent: bot_pb2.Turn | None = None
        self.accept_hello(bot_pb2.Hello(described_actions=True))

    def ask(self, response: bot_pb2.PlayResponse, step: int) -> None:
        self._asked_at = time.monotonic()
        self.clock.begin_decision()
        self._turn_step = step
        super().ask(response, step)

    def send(self, response: bot_pb2.PlayResponse) -> None:
        if response.HasField("start"):
            self._deliver(response.start)
        elif response.HasField("turn"):
            # The referee asks first and records afterwards, but a person must see the board first.
            self._unsent = response.turn

    def pass_on(self, step: Step) -> None:
        self._deliver(step)
        self._steps += 1
        if self._unsent is not None and self._steps == self._turn_step:
            self._deliver(self._unsent)
            self._unsent = None

    def answer(self, turn_id: int, action: int | None) -> None:
        """Plays a legal action, or resigns with None."""

        def settle() -> None:
            if turn_id == self._turn_id and not self.awaited.done():
                self.awaited.set_result(Answer(action, self.clock.charge()))

        with suppress(RuntimeError):  # The loop is closed, since the match has ended.
            self._loop.call_soon_threadsafe(settle)

    def check(self, elapsed: float) -> None:
        if self.awaited.done():
            return
        if self.clock.overrun():
            detail = f"{THE_PLAYER} ran out of time."
        elif time.monotonic() - self._asked_at > self._patience:
            detail = f"{THE_PLAYER} made no move for {self._patience:g} s."
        else:
            return
        self.fault = Fault(self.number, FaultKind.TIMEOUT, detail)
        self.awaited.set_result(None)
