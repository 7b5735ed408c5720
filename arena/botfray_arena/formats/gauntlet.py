"""Pairs and scores a gauntlet, in which each entrant plays the baselines and nobody else."""

from collections.abc import Sequence
from dataclasses import dataclass

from botfray.comparison.elo import estimate, expected_score
from botfray_arena.formats.ties import Field, Tie, exact

# Against each baseline, by default. It is rounded up to whole rotations of the seats.
USUAL_MATCHES = 10


def all_ties(field: Field, baselines: Field) -> list[Tie]:
    """Returns every tie of the stage. A round is everyone's tie with one baseline."""
    return [
        Tie(f"{number}.{board}", number, (entrant, baseline))
        for number, baseline in enumerate(baselines, 1)
        for board, entrant in enumerate(field, 1)
    ]


@dataclass(frozen=True)
class Score:
    """An entrant's share of the points against one baseline, and its 95% interval, in percent."""

    percent: float
    low: float
    high: float


def score_of(points: Sequence[float], sides: int) -> Score:
    """Returns the score of these matches, given in order, at a table of this many sides.

    The matches of a rotation share a seed, so the interval counts each rotation as one result.
    """
    size = sides if len(points) % sides == 0 else 1
    # A match is worth a whole number of half wins over each rival.
    steps = 2 * (sides - 1)
    counts = [0] * (steps * size + 1)
    for start in range(0, len(points), size):
        counts[round(steps * sum(points[start : start + size]))] += 1
    found = estimate(counts)
    low, high = (100 * expected_score(elo) for elo in (found.low, found.high))
    return Score(exact(100 * found.score), low, high)
