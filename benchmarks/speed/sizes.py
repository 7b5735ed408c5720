"""The size of replays, and whether a decision costs more in a long match."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from statistics import fmean

from benchmarks.speed.rows import at_most, by_turns, plain_row, ratio_row
from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult
from botfray.referee.players import house_player
from botfray.referee.series import Fixture, play_series
from botfray.rules.game import RANDOM_BOT
from botfray.rules.setup import Setup

MATCHES = 12
ROUNDS = 7
# Some noise is allowed for.
NO_MORE = at_most(1.1)


def random_matches(setup: Setup, count: int) -> list[MatchResult]:
    """Over gRPC, since a replay also holds the time of each decision."""
    fixtures = [Fixture((0,) * setup.seats, seed) for seed in range(count)]
    with ExitStack() as cleanup:
        players = [house_player("random", RANDOM_BOT)]
        return list(play_series(setup, players, fixtures, Limits(), 1, cleanup))


def decision_cost(rounds: int, matches: int, lengths: list[int]) -> Callable[[], float]:
    setup = games.get("tactical-tech").setup(options={"round_limit": rounds})

    def measure() -> float:
        results = random_matches(setup, matches)
        lengths.extend(result.decisions for result in results)
        return 1e6 * sum(each.seconds for each in results) / sum(each.decisions for each in results)

    return measure


def rows() -> Iterator[str]:
    for game in games.every():
        for variant in game.variants:
            results = random_matches(game.setup(variant.id), MATCHES)
            kilobytes = fmean(len(result.replay) for result in results) / 1000
            target = at_most(25 if game.id == "tactigonium" else 150)
            yield plain_row(f"Mean replay, KB, `{game.id}:{variant.id}`", kilobytes, target)
    long: list[int] = []
    short: list[int] = []
    pairs = by_turns(decision_cost(500, 1, long), decision_cost(30, 5, short), ROUNDS)
    what = f"µs a decision, Tactical Tech match of {fmean(long):,.0f}"
    yield ratio_row(what, f"one of {fmean(short):,.0f}", pairs, NO_MORE)
