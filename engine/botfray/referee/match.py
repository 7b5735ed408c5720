"""Plays one match from start to finish. Local play and the server both come here."""

import asyncio
import time
from collections.abc import Callable, Collection, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count

import uvloop

from botfray.referee.clock import longest_match, match_seconds
from botfray.referee.faults import Fault, MatchAbortedError
from botfray.referee.hall import Hall
from botfray.referee.journal import Journal
from botfray.referee.limits import Limits
from botfray.referee.players import DistantPlayer, Player
from botfray.referee.seat import Seat
from botfray.referee.table import Table
from botfray.replays.limits import MAX_STEPS
from botfray.replays.step import Step
from botfray.replays.writer import ReplayWriter
from botfray.rules.outcome import FORFEIT, RESIGNATION, Outcome
from botfray.rules.setup import Setup

# A sweep of one bot's processes takes up to 2 ms, during which the referee does nothing else.
CHECK_SECONDS = 0.1
FAREWELL_SECONDS = 1.0
# What a match's limit allows at each decision, for the referee's own work and a hosted bot's lag.
DECISION_SECONDS = 0.02


@dataclass(frozen=True)
class MatchResult:
    outcome: Outcome
    faults: list[Fault]
    decisions: int
    seconds: float  # of play, start-up apart
    board: str
    replay: bytes
    # By seat.
    journals: list[Journal]
    seat_decisions: list[int]
    charged: list[float]


def play_match(
    setup: Setup,
    players: Sequence[Player | DistantPlayer],
    seed: int,
    limits: Limits,
    *,
    called_off: Callable[[], bool] = lambda: False,
    on_step: Callable[[Step], None] = lambda step: None,
) -> MatchResult:
    """Takes a player for each seat. However it ends, none of their processes is left.

    A bot's fault is part of the result. `MatchAbortedError` means that there is no result.
    """
    referee = Referee(setup, players, seed, limits, called_off, on_step)

    async def play_in(hall: Hall) -> None:
        async with hall.serving():
            await referee.run(hall)

    with ExitStack() as cleanup:
        _run_to_end(play_in(Hall(len(players), cleanup)))
    return referee.result()


async def wait_for_leave(seats: Sequence[Seat]) -> None:
    deadline = time.monotonic() + FAREWELL_SECONDS
    while any(seat.is_lingering for seat in seats) and time.monotonic() < deadline:
        await asyncio.sleep(0.002)


def _run_to_end(match: Coroutine[None, None, None]) -> None:
    """On uvloop, since a decision takes several turns of the loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # in a notebook, this thread's loop is taken
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(uvloop.run, match).result()
    return uvloop.run(match)


class Referee:
    def __init__(
        self,
        setup: Setup,
        players: Sequence[Player | DistantPlayer],
        seed: int,
        limits: Limits,
        called_off: Callable[[], bool],
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> None:
        self._players = players
        self._limits = limits
        self._called_off = called_off
        self._on_step = on_step
        self._table = Table(setup, seed)
        self._longest = longest_match(setup, limits)
        names = [player.name for player in players]
        self._replay = ReplayWriter(setup, names, limits.message(self._longest))
        self._unrecorded = [self._table.step]
        self.seats: list[Seat] = []
        self._faults: list[Fault] = []
        self._decisions = [0] * setup.seats
        self._charged = [0.0] * setup.seats
        self._seconds = 0.0

    async def run(self, hall: Hall, staying: Collection[int] = ()) -> None:
        """The bots at the seats in `staying` keep their streams, for another match."""
        for number, player in enumerate(self._players):
            self.seats.append(
                player.take_seat(number, self._limits)
                if isinstance(player, DistantPlayer)
                else hall.seat(number, player, self._limits)
            )
            self.seats[number].stays = number in staying
        tasks = [asyncio.create_task(self._play()), asyncio.create_task(self._watch())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            for seat in self.seats:
                seat.release()

    def result(self) -> MatchResult:
        table = self._table
        outcome = table.state.outcome
        assert outcome is not None
        return MatchResult(
            outcome=outcome,
            faults=self._faults,
            decisions=table.decisions,
            seconds=self._seconds,
            board=str(table.state),
            replay=self._replay.finish(outcome, [f.message() for f in self._faults], table.seed),
            journals=[seat.journal.close() for seat in self.seats],
            seat_decisions=self._decisions,
            charged=self._charged,
        )

    async def _play(self) -> None:
        table, seats = self._table, self.seats
        # Nothing is recorded yet, or a remote bot's owner could see the deal and still withdraw.
        for seat in seats:
            await seat.awaited
        began = time.monotonic()
        for seat in seats:
            seat.send(table.start_message(seat.number, self._limits))
        if absent := [seat for seat in seats if not seat.connected]:
            self._advance({}, {}, absent)
        while table.state.outcome is None:
            # Each turn earns more time, so only this stops rules that never end.
            if self._replay.steps + len(self._unrecorded) >= MAX_STEPS:
                raise MatchAbortedError(f"The match passed its limit of {MAX_STEPS:,} steps.")
            await self._decide([seats[number] for number in table.state.to_act()])
        self._record()
        self._seconds = time.monotonic() - began
        await self._say_farewell()

    async def _decide(self, due: list[Seat]) -> None:
        """Asks all due seats at once, and moves on only when each has answered or failed."""
        for seat in due:
            seat.clock.credit(self._table.state.turns(seat.number))
            turn = self._table.turn_message(
                seat.number, seat.clock.time_left(), described=seat.wants_descriptions
            )
            seat.ask(turn, self._replay.steps + len(self._unrecorded))
        # After the questions have gone out, while the bots think.
        await asyncio.sleep(0)
        self._record()
        actions, charged, leavers = {}, {}, []
        for seat in due:
            answer = await seat.awaited
            if answer is None or answer.action is None:
                leavers.append(seat)
            else:
                actions[seat.number], charged[seat.number] = answer.action, answer.charged
                self._decisions[seat.number] += 1
                self._charged[seat.number] += answer.charged
        self._advance(actions, charged, leavers)

    def _advance(
        self, actions: dict[int, int], charged: dict[int, float], leavers: list[Seat]
    ) -> None:
        faults = [seat.fault for seat in leavers if seat.fault is not None]
        self._faults += faults
        numbers = [seat.number for seat in leavers]
        step = self._table.advance(actions, numbers, FORFEIT if faults else RESIGNATION)
        step.charged.update(charged)
        self._unrecorded.append(step)

    def _record(self) -> None:
        for step in self._unrecorded:
            self._replay.add(step)
            self._on_step(step)
        self._unrecorded.clear()

    async def _say_farewell(self) -> None:
        faults = [fault.message() for fault in self._faults]
        for seat in self.seats:
            seat.send(self._table.end_message(seat.number, faults))
            seat.release()
        await wait_for_leave(self.seats)

    async def _watch(self) -> None:
        # The nominal interval, not the real one: a referee's stall is not the bot's. The match is
        # timed in the same way, or it could run out while every clock still had time.
        for checks in count(1):
            await asyncio.sleep(CHECK_SECONDS)
            if self._called_off():
                raise MatchAbortedError("The match was called off.")
            for seat in self.seats:
                seat.check(CHECK_SECONDS)
            if checks * CHECK_SECONDS > (limit := self._time_limit()):
                raise MatchAbortedError(f"The match passed its limit of {limit:,.0f} s.")

    def _time_limit(self) -> float:
        """Returns the limit that the bots were told, or more if their clocks have earned more."""
        waits = [
            seat.clock.longest_wait(made + 1) + made * DECISION_SECONDS
            for seat, made in zip(self.seats, self._decisions, strict=True)
        ]
        return max(self._longest, match_seconds(self._limits, waits))
