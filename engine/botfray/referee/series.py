"""Plays several local matches between the same players, with seats rotated over shared seeds."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from multiprocessing.synchronize import Event
from multiprocessing.util import Finalize
from threading import Thread

from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult, Referee, play_match, wait_for_bots
from botfray.referee.players import Player
from botfray.referee.pool import BotPool
from botfray.referee.seat import HostedSeat
from botfray.referee.system import new_event_loop, starting_without_ctrl_c
from botfray.rules.chance import SEED_LIMIT, seed_or_fresh
from botfray.rules.setup import Setup
from botfray.wire import Params

# On Windows, a ProcessPoolExecutor takes no more.
_MOST_JOBS_ON_WINDOWS = 61
_INTERRUPT_SECONDS = 0.1
# A job keeps the processes of only so many players, or a large tournament would fill the memory.
_PLAYERS_KEPT = 4


@dataclass(frozen=True)
class PlannedMatch:
    """One planned match of a series."""

    seating: tuple[int, ...]  # for each seat, the index of its player
    seed: int
    # By the index of a player, values that replace its own in this match.
    params: Mapping[int, Params] = field(default_factory=dict)


# Plays fixtures, and yields their results in the same order.
SeriesRunner = Callable[[Sequence[PlannedMatch]], Iterator[MatchResult]]


def plan_series(setup: Setup, players: int, matches: int, seed: int | None) -> list[PlannedMatch]:
    """Returns fixtures in which the players rotate through the seats on each seed.

    `players` is the number of seats, or the number of sides.
    """
    first_seed = seed_or_fresh(seed)
    places = range(setup.seats) if players == setup.seats else setup.sides
    return [
        PlannedMatch(
            tuple((place + number) % players for place in places),
            (first_seed + number // players) % SEED_LIMIT,
        )
        for number in range(matches)
    ]


def play_series(
    setup: Setup,
    players: Sequence[Player],
    fixtures: Sequence[PlannedMatch],
    limits: Limits,
    jobs: int,
    cleanup: ExitStack,
    *,
    fresh: bool = False,
) -> Iterator[MatchResult]:
    """Plays fixtures that are all known at the start. `start_series` explains the arguments."""
    fresh = fresh or len(fixtures) <= jobs
    jobs = max(1, min(jobs, len(fixtures)))
    return start_series(setup, players, limits, jobs, cleanup, fresh=fresh)(fixtures)


def start_series(
    setup: Setup,
    players: Sequence[Player],
    limits: Limits,
    jobs: int,
    cleanup: ExitStack,
    *,
    fresh: bool = False,
) -> SeriesRunner:
    """Returns a function that plays fixtures, `jobs` at a time. It can be called again and again.

    A bot's process plays one match after another, unless they must all be `fresh`. Closing
    `cleanup` calls off whatever still runs.
    """
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_JOBS_ON_WINDOWS)
    spec = _SeriesSpec(setup, players, limits, fresh)
    if jobs == 1:
        return partial(map, spec.job(lambda: False, cleanup))
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_job, initargs=(stop,))
    cleanup.callback(pool.shutdown, cancel_futures=True)
    cleanup.callback(stop.set)
    # Ctrl-C would otherwise kill a job that is still starting, and the pool then kills the others.
    with starting_without_ctrl_c():
        for _ in range(jobs):
            pool.submit(int)
    # The spec goes with each fixture, since a large initial argument would prolong that block.
    play = partial(_play_in_job, pickle.dumps(spec))
    return lambda fixtures: _results(deque(pool.submit(play, each) for each in fixtures))


def _results(futures: deque[Future[MatchResult]]) -> Iterator[MatchResult]:
    while futures:
        # In short waits, since Ctrl-C does not interrupt a wait on Windows.
        if wait([futures[0]], _INTERRUPT_SECONDS).done:
            yield futures.popleft().result()


_Job = Callable[[PlannedMatch], MatchResult]


@dataclass(frozen=True)
class _SeriesSpec:
    """What all the matches of a series share. A copy is sent to the process of each job."""

    setup: Setup
    players: Sequence[Player]
    limits: Limits
    fresh: bool

    def job(self, called_off: Callable[[], bool], cleanup: ExitStack) -> _Job:
        """Returns a function that plays one fixture at a time."""
        setup, limits = self.setup, self.limits
        runner = None
        if not self.fresh:
            runner = _ReusingRunner(setup, len(self.players), limits, called_off, cleanup)

        def play(fixture: PlannedMatch) -> MatchResult:
            seated = [self.players[index] for index in fixture.seating]
            params = [fixture.params.get(index, {}) for index in fixture.seating]
            seed = fixture.seed
            if runner is not None:
                return runner.play(seated, seed, params)
            return play_match(setup, seated, seed, limits, called_off=called_off, params=params)

        return play


_stop: Event


def _start_job(stop: Event) -> None:
    global _stop
    _stop = stop
    # Ctrl-C is the parent's to handle: it sets `stop`, and each match then ends tidily.
    signal.signal(signal.SIGINT, lambda *_: None)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, lambda *_: None)
    else:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Ends this job if its parent is killed, or it would wait for ever and so would its bots."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _play_in_job(spec: bytes, fixture: PlannedMatch) -> MatchResult:
    return _job(spec)(fixture)


@cache
def _job(pickled_spec: bytes) -> _Job:
    spec: _SeriesSpec = pickle.loads(pickled_spec)
    cleanup = ExitStack()
    # Not atexit, which comes too late for gRPC's threads.
    Finalize(None, cleanup.close, exitpriority=1)
    return spec.job(_stop.is_set, cleanup)


class _ReusingRunner:
    """Plays one match after another, in which each bot keeps its process.

    Reuse never costs a bot a match, since a server would have given it a fresh process. If a bot
    fails in a reused one, the match is played again, and that bot gets fresh ones from then on.
    """

    def __init__(
        self,
        setup: Setup,
        players: int,
        limits: Limits,
        called_off: Callable[[], bool],
        cleanup: ExitStack,
    ) -> None:
        self._setup = setup
        self._limits = limits
        self._called_off = called_off
        self._always_fresh: list[Player] = []
        self._recent: list[Player] = []
        self._most_kept = min(players, max(_PLAYERS_KEPT, setup.seats))
        self._pool = BotPool(self._most_kept * setup.seats, cleanup)
        self._event_loop = cleanup.enter_context(asyncio.Runner(loop_factory=new_event_loop))
        self._server = AsyncExitStack()
        self._event_loop.run(self._server.enter_async_context(self._pool.serving()))
        cleanup.callback(lambda: self._event_loop.run(self._close()))

    def play(self, players: Sequence[Player], seed: int, params: Sequence[Params]) -> MatchResult:
        return self._event_loop.run(self._play(players, seed, params))

    async def _play(
        self, players: Sequence[Player], seed: int, params: Sequence[Params]
    ) -> MatchResult:
        recent = list({id(player): player for player in [*players, *self._recent]}.values())
        self._recent = recent[: self._most_kept]
        self._pool.clear(recent[self._most_kept :])
        referee = Referee(self._setup, players, seed, self._limits, self._called_off, params=params)
        kept_seats = [
            seat for seat, player in enumerate(players) if player not in self._always_fresh
        ]
        try:
            await referee.run(self._pool, kept_seats)
        finally:
            self._pool.clear()
        is_valid = True
        for player, seat in zip(players, referee.seats, strict=True):
            if seat.fault and isinstance(seat, HostedSeat) and seat.is_reused:
                is_valid = False
                if player not in self._always_fresh:
                    self._always_fresh.append(player)
                    print(
                        f"{player.name} failed in a process that had played before, so that match "
                        f"is played again, and it gets fresh ones from now on. {seat.fault.detail}",
                        file=sys.stderr,
                    )
        if is_valid:
            return referee.result()
        self._pool.clear(self._always_fresh)
        return await self._play(players, seed, params)

    async def _close(self) -> None:
        async with self._server:
            for seat in self._pool.seats:
                seat.keeps_stream = False
                seat.dismiss()
            await wait_for_bots(self._pool.seats)
