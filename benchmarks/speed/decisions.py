"""Decisions a second through the referee: random bots, with clocks, observations and the replay.

Start-up is left out. This is wall time, since it spans processes.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from random import Random
from statistics import fmean

from benchmarks.speed.connectx import connectx_over_http
from benchmarks.speed.ping_pong import round_trips_a_second
from benchmarks.speed.rows import LIGHT_GAMES, at_least, by_turns, ratio_row
from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import house_player
from botfray.rules.game import RANDOM_BOT
from botfray.rules.setup import Setup

ROUNDS = 7
DECISIONS_A_ROUND = 600


def mean_turn_bytes(setup: Setup) -> int:
    driver, rng, sizes = MatchDriver(setup, 0), Random(0), []
    while due := driver.state.to_act():
        turns = {seat: driver.turn_message(seat, 1) for seat in due}
        sizes += [turn.ByteSize() for turn in turns.values()]
        driver.advance({seat: rng.choice(turns[seat].turn.legal_actions) for seat in due})
    return round(fmean(sizes))


def decision_rate(setup: Setup) -> Callable[[], float]:
    """Each call plays new matches, with fresh processes."""
    players = [house_player("random", RANDOM_BOT)] * setup.seats
    limits, seeds = Limits.default_for(games.get(setup.game)), count()

    def measure() -> float:
        decisions, seconds = 0, 0.0
        while decisions < DECISIONS_A_ROUND:
            result = play_match(setup, players, next(seeds), limits)
            assert not result.faults
            decisions, seconds = decisions + result.decisions, seconds + result.seconds
        return decisions / seconds

    return measure


def rows() -> Iterator[str]:
    for game in games.every():
        size = mean_turn_bytes(game.setup())
        bare = partial(round_trips_a_second, size, DECISIONS_A_ROUND)
        yield ratio_row(
            f"Decisions/s over gRPC, {game.name}",
            f"gRPC ping-pong of {size:,} B",
            by_turns(decision_rate(game.setup()), bare, ROUNDS),
            at_least(0.7 if game.id in LIGHT_GAMES else 0.5),
        )
    with connectx_over_http() as connectx:
        pairs = by_turns(decision_rate(games.get("tactigonium").setup()), connectx, ROUNDS)
    yield ratio_row("Decisions/s over gRPC, Tactigonium", "connectx over HTTP", pairs, at_least(12))
