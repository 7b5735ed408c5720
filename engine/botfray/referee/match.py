"""Plays one match from start to finish, for local play and for the server alike."""

import asyncio
import time
from collections.abc import Callable, Collection, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count

from botfray import games, wire
from botfray.errors import MatchAbortedError
from botfray.referee.clock import longest_match, match_seconds
from botfray.referee.driver import MatchDriver
from botfray.referee.faults import Fault
from botfray.referee.journal import Journal
from botfray.referee.limits import Limits
from botfray.referee.marks import MarkRecorder
from botfray.referee.players import Player, RemotePlayer
from botfray.referee.pool import BotPool
from botfray.referee.seat import Seat
from botfray.referee.system import new_event_loop
from botfray.replays.limits import MAX_STEPS
from botfray.replays.step import Moves, Step
from botfray.replays.writer import ReplayWriter
from botfray.rules.outcome import FORFEIT, RESIGNATION, Outcome
from botfray.rules.setup import Setup

# A sweep of one bot's processes takes up to 2 ms, during which the referee does nothing else.
CHECK_SECONDS = 0.1
SHUTDOWN_SECONDS = 1.0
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
    players: Sequence[Player | RemotePlayer],
    seed: int,
    limits: Limits,
    *,
    called_off: Callable[[], bool] = lambda: False,
    on_step: Callable[[Step], None] = lambda step: None,
    earlier: Sequence[Moves] = (),
    params: Sequence[wire.Params] = (),
) -> MatchResult:
    """Plays a match with a player for each seat. However it ends, no bot's process is left.

    A bot's fault is part of the result. `MatchAbortedError` means that there is no result, because
    the platform failed or `called_off` returned True. `on_step` is given each step as it is
    recorded. A match that was interrupted goes on after its `earlier` steps, with fresh clocks.
    `params` has, for each seat, values that replace its player's own.
    """
    referee = Referee(setup, players, seed, limits, called_off, on_step, params)
    referee.repeat(earlier)

    async def play_in(pool: BotPool) -> None:
        async with pool.serving():
            await referee.run(pool)

    with ExitStack() as cleanup:
        _run_to_end(play_in(BotPool(len(players), cleanup)))
    return referee.result()


async def wait_for_bots(seats: Sequence[Seat]) -> None:
    """Gives the bots a moment after their match to exit, or to go idle if they play another."""
    deadline = time.monotonic() + SHUTDOWN_SECONDS
    while any(seat.is_finishing for seat in seats) and time.monotonic() < deadline:
        await asyncio.sleep(0.002)


def _run_to_end(match: Coroutine[None, None, None]) -> None:
    def run() -> None:
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(match)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # in a notebook, this thread's loop is taken
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(run).result()
    return run()


class Referee:
    """Runs one match: asks the bots for moves, enforces the limits and writes the replay."""

    def __init__(
        self,
        setup: Setup,
        players: Sequence[Player | RemotePlayer],
        seed: int,
        limits: Limits,
        called_off: Callable[[], bool],
        on_step: Callable[[Step], None] = lambda step: None,
        params: Sequence[wire.Params] = (),
    ) -> None:
        self._players = players
        self._params = [
            {} if isinstance(player, RemotePlayer) else {**player.params, **changed}
            for player, changed in zip(players, params or [{}] * len(players), strict=True)
        ]
        self._limits = limits
        self._called_off = called_off
        self._on_step = on_step
        self._driver = MatchDriver(setup, seed)
        self._square_names = games.get(setup.game).square_names(setup)
        self._longest = longest_match(setup, limits)
        names = [player.name for player in players]
        self._replay = ReplayWriter(setup, names, limits.message(self._longest))
        self._unrecorded = [self._driver.step]
        self.seats: list[Seat] = []
        self._faults: list[Fault] = []
        self._decisions = [0] * setup.seats
        self._charged = [0.0] * setup.seats
        self._seconds = 0.0

    def repeat(self, earlier: Sequence[Moves]) -> None:
        """Plays steps that are already decided, before any bot is asked."""
        for moves in earlier:
            self._unrecorded.append(self._driver.advance(dict(moves.actions), *moves[1:]))
            for seat, _ in moves.actions:
                self._decisions[seat] += 1

    async def run(self, pool: BotPool, kept_seats: Collection[int] = ()) -> None:
        """Plays the match. The bots at `kept_seats` keep their streams open for another one."""
        for number, player in enumerate(self._players):
            self.seats.append(
                player.take_seat(number, self._limits)
                if isinstance(player, RemotePlayer)
                else pool.take_seat(number, player, self._limits)
            )
            self.seats[number].keeps_stream = number in kept_seats
            self.seats[number].journal.marks = MarkRecorder(self._square_names)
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
        driver = self._driver
        outcome = driver.state.outcome
        assert outcome is not None
        return MatchResult(
            outcome=outcome,
            faults=self._faults,
            decisions=driver.decisions,
            seconds=self._seconds,
            board=str(driver.state),
            replay=self._replay.finish(outcome, [f.message() for f in self._faults], driver.seed),
            journals=[seat.journal.close() for seat in self.seats],
            seat_decisions=self._decisions,
            charged=self._charged,
        )

    async def _play(self) -> None:
        driver, seats = self._driver, self.seats
        # Nothing is recorded yet, or a remote bot's owner could see the deal and still withdraw.
        for seat in seats:
            await seat.awaited
        began = time.monotonic()
        for seat in seats:
            message = driver.start_message(seat.number, self._limits)
            wire.set_params(message.start, self._params[seat.number])
            seat.send(message)
        if absent := [seat for seat in seats if not seat.connected]:
            self._advance({}, {}, absent)
        while driver.state.outcome is None:
            # Each turn earns more time, so only this stops rules that never end.
            if self._replay.steps + len(self._unrecorded) >= MAX_STEPS:
                raise MatchAbortedError(f"The match passed its limit of {MAX_STEPS:,} steps.")
            await self._decide([seats[number] for number in driver.state.to_act()])
        self._record()
        self._seconds = time.monotonic() - began
        await self._send_ends()

    async def _decide(self, due: list[Seat]) -> None:
        """Asks all due seats at once, and moves on only when each has answered or failed."""
        for seat in due:
            seat.clock.credit(self._driver.state.turns(seat.number))
            turn = self._driver.turn_message(
                seat.number, seat.clock.time_left(), described=seat.wants_descriptions
            )
            seat.ask(turn, self._replay.steps + len(self._unrecorded))
        # The last step is recorded after the turns have gone out, while the bots think.
        await asyncio.sleep(0)
        self._record()
        actions, charged, leavers = {}, {}, []
        for seat in due:
            answer = await seat.awaited
            if answer is None or answer.action is None:
                leavers.append(seat)
                self._charged[seat.number] += seat.charged_at_fault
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
        step = self._driver.advance(actions, numbers, FORFEIT if faults else RESIGNATION)
        step.charged.update(charged)
        self._unrecorded.append(step)

    def _record(self) -> None:
        for step in self._unrecorded:
            self._replay.add(step)
            self._on_step(step)
        self._unrecorded.clear()

    async def _send_ends(self) -> None:
        faults = [fault.message() for fault in self._faults]
        for seat in self.seats:
            seat.send(self._driver.end_message(seat.number, faults))
            seat.release()
        await wait_for_bots(self.seats)

    async def _watch(self) -> None:
        """Checks each seat for faults ten times a second, and aborts a match that runs too long."""
        # Each check counts as the nominal interval, because a stall of the referee's is not the
        # bot's fault. The match is timed in the same way, or it could run out while every clock
        # still had time.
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
