"""Live Elo, which moves after each match."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

from botfray.comparison.elo import Sides, expected_score


@dataclass(frozen=True)
class Standing:
    elo: float
    matches: int


def k_factor(matches: int) -> float:
    """Returns the most that one match can move a rating, which shrinks as a version plays more."""
    return min(64.0, max(8.0, 700 / (matches + 4)))


def pair_score(rank: int, other: int) -> float:
    return (rank < other) + (rank == other) / 2


def elo_changes(sides: Sides, standings: Mapping[int, Standing]) -> dict[int, float]:
    """Returns each version's change of Elo.

    One that holds several sides gains nothing from itself.
    """
    changes = dict.fromkeys((version for version, _ in sides), 0.0)
    for (version, rank), (opponent, other_rank) in permutations(sides, 2):
        if version != opponent:
            own = standings[version]
            surprise = pair_score(rank, other_rank) - expected_score(
                own.elo - standings[opponent].elo
            )
            changes[version] += k_factor(own.matches) * surprise / (len(sides) - 1)
    return changes


def points_won(sides: Sides, version: int) -> float:
    """Returns the share, from 0 to 1, of its pairs against other versions that this version won."""
    scores = [
        pair_score(rank, other_rank)
        for (own, rank), (opponent, other_rank) in permutations(sides, 2)
        if own == version != opponent
    ]
    return sum(scores) / len(scores) if scores else 0.5
