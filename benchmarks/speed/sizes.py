"""The size of replays, and whether a decision costs more in a long match."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.speed.rows import at_most, by_turns, plain_row, ratio_row
from botfray import games
from botfray.referee.limits import Limits
from botfray.referee.match import MatchResult
from botfray.referee.players import Player
from botfray.referee.series import PlannedMatch, play_series
from botfray.rules.setup import Setup
from tests.rigs.bots import RANDOM, bot_source, local_player

MATCHES = 12
ROUNDS = 5
# Some noise is allowed for.
NO_MORE = at_most(1.1)


def series(setup: Setup, player: Player, count: int) -> list[MatchResult]:
    """Over gRPC, since a replay also holds the time of each decision."""
    fixtures = [PlannedMatch((0,) * setup.seats, seed) for seed in range(count)]
    with ExitStack() as cleanup:
        return list(play_series(setup, [player], fixtures, Limits(), 1, cleanup))


def length_row() -> str:
    """The bots only end each phase, so that the matches differ in length and not in position."""
    lengths = {}

    def microseconds(rounds: int, matches: int) -> float:
        setup = games.get("tactical-tech").setup(options={"round_limit": rounds})
        results = series(setup, passer, matches)
        lengths[rounds] = results[0].decisions
        return 1e6 * sum(each.seconds for each in results) / sum(each.decisions for each in results)

    with tempfile.TemporaryDirectory() as folder:
        passer = local_player(Path(folder), bot_source(act="return turn.legal_actions[0]"))
        pairs = by_turns(partial(microseconds, 500, 1), partial(microseconds, 50, 10), ROUNDS)
    what = f"µs a decision, in a match of {lengths[500]:,}"
    return ratio_row(what, f"one of {lengths[50]:,}", pairs, NO_MORE)


def rows() -> Iterator[str]:
    for game in games.every():
        for variant in game.variants:
            results = series(game.setup(variant.id), RANDOM, MATCHES)
            kilobytes = fmean(len(result.replay) for result in results) / 1000
            target = at_most(25 if game.id == "tactigonium" else 150)
            yield plain_row(f"Mean replay, KB, `{game.id}:{variant.id}`", kilobytes, target)
    yield length_row()
