"""Random playouts, for `turn.playouts` in every language."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from botfray.errors import UsageError
from botfray.results import share_of_points

if TYPE_CHECKING:
    from botfray.rules.state import State


@dataclass(frozen=True)
class Playouts:
    """The results of a batch of playouts. `points` and `scores` are means, by seat."""

    count: int
    decisions: int  # the random ones, in all the playouts together
    points: tuple[float, ...]  # the share of the other sides that it beat, with half for a draw
    scores: tuple[float, ...]  # in the game's own points


def run_playouts(start: "Callable[[], State]", count: int, rng: Random) -> Playouts:
    """Plays `count` states to their ends with uniformly random actions. `start` gives each one."""
    if count < 1:
        raise UsageError(f"The number of playouts must be at least 1, not {count}.")
    decisions = 0
    points: dict[int, float] = {}
    scores: dict[int, int] = {}
    for _ in range(count):
        state = start()
        decisions += state.play_out(rng)
        outcome, sides = state.outcome, state.setup.sides
        assert outcome is not None
        for seat, score in enumerate(outcome.scores):
            points[seat] = points.get(seat, 0) + share_of_points(outcome.ranks, sides, seat)
            scores[seat] = scores.get(seat, 0) + score
    return Playouts(
        count,
        decisions,
        points=tuple(total / count for total in points.values()),
        scores=tuple(total / count for total in scores.values()),
    )
