"""Several matches between the same players, with seats rotated over shared seeds."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.synchronize import Event
from multiprocessing.util import Finalize

from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult, play_match
from botfray.referee.players import Player
from botfray.referee.sitting import Sitting
from botfray.rules.chance import SEED_LIMIT, seed_or_fresh
from botfray.rules.setup import Setup


@dataclass(frozen=True)
class Fixture:
    seating: tuple[int, ...]  # for each seat, the index of its player
    seed: int


def plan_series(setup: Setup, players: int, matches: int, seed: int | None) -> list[Fixture]:
    """There is a player for each seat, or one for each side."""
    first_seed = seed_or_fresh(seed)
    places = range(setup.seats) if players == setup.seats else setup.sides
    return [
        Fixture(
            tuple((place + number) % players for place in places),
            (first_seed + number // players) % SEED_LIMIT,
        )
        for number in range(matches)
    ]


def play_series(
    setup: Setup,
    players: Sequence[Player],
    fixtures: Sequence[Fixture],
    limits: Limits,
    jobs: int,
    cleanup: ExitStack,
    *,
    fresh: bool = False,
) -> Iterator[MatchResult]:
    """Results come in the order of the fixtures. `cleanup` calls off whatever still runs.

    A bot's process plays one match after another, unless they must all be `fresh`.
    """
    terms = _Terms(setup, players, limits, fresh or len(fixtures) <= jobs)
    if jobs == 1 or len(fixtures) == 1:
        return map(terms.job(lambda: False, cleanup), fixtures)
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(jobs, context, initializer=_join_pool, initargs=(terms, stop))
    cleanup.callback(pool.shutdown, cancel_futures=True)
    cleanup.callback(stop.set)
    return pool.map(_play_in_pool, fixtures)


_Job = Callable[[Fixture], MatchResult]


@dataclass(frozen=True)
class _Terms:
    setup: Setup
    players: Sequence[Player]
    limits: Limits
    fresh: bool

    def job(self, called_off: Callable[[], bool], cleanup: ExitStack) -> _Job:
        setup, limits = self.setup, self.limits
        sitting = None
        if not self.fresh:
            sitting = Sitting(setup, len(self.players), limits, called_off, cleanup)

        def play(fixture: Fixture) -> MatchResult:
            seated = [self.players[index] for index in fixture.seating]
            if sitting is not None:
                return sitting.play(seated, fixture.seed)
            return play_match(setup, seated, fixture.seed, limits, called_off=called_off)

        return play


_job: _Job


def _join_pool(terms: _Terms, stop: Event) -> None:
    global _job
    # Ctrl-C is the parent's to handle: it sets `stop`, and each match then ends tidily.
    signal.signal(signal.SIGINT, lambda *_: None)
    cleanup = ExitStack()
    # Not atexit, which comes too late for gRPC's threads.
    Finalize(None, cleanup.close, exitpriority=1)
    _job = terms.job(stop.is_set, cleanup)


def _play_in_pool(fixture: Fixture) -> MatchResult:
    return _job(fixture)
