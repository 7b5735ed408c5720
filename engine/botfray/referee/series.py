"""Several matches between the same players, with seats rotated over shared seeds."""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from multiprocessing.synchronize import Event

from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult, play_match
from botfray.referee.players import Player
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
) -> Iterator[MatchResult]:
    """Results come in the order of the fixtures. `cleanup` calls off whatever still runs."""
    play = partial(_play_fixture, setup, players, limits)
    if jobs == 1 or len(fixtures) == 1:
        return map(play, fixtures)
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(jobs, context, initializer=_join_pool, initargs=(stop,))
    cleanup.callback(pool.shutdown, cancel_futures=True)
    cleanup.callback(stop.set)
    return pool.map(play, fixtures)


_stop: Event | None = None


def _join_pool(stop: Event) -> None:
    global _stop
    _stop = stop
    # Ctrl-C is the parent's to handle: it sets `stop`, and each match then ends tidily.
    signal.signal(signal.SIGINT, lambda *_: None)


def _play_fixture(
    setup: Setup, players: Sequence[Player], limits: Limits, fixture: Fixture
) -> MatchResult:
    seated = [players[index] for index in fixture.seating]
    return play_match(
        setup, seated, fixture.seed, limits, called_off=lambda: bool(_stop and _stop.is_set())
    )
