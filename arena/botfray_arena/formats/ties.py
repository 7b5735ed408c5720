"""A tie: one meeting of two or more entrants, over a series of matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from botfray.results import share_of_points

Field = Sequence[int]


@dataclass(frozen=True)
class Result:
    """`scores` and `ranks` follow the tie's entrants. In a knockout, no two share a rank."""

    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    absent: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Tie:
    """`key` is unique in its group. A lone entrant has a bye."""

    key: str
    round: int
    entrants: tuple[int, ...]  # in the seats of the first match
    through: int = 0  # in a knockout, how many go on
    result: Result | None = None

    @property
    def is_bye(self) -> bool:
        return len(self.entrants) == 1

    @cached_property
    def order(self) -> list[int]:
        """The entrants from the best. Empty until it is decided."""
        if self.result is None:
            return []
        return [
            entrant for _, entrant in sorted(zip(self.result.ranks, self.entrants, strict=True))
        ]

    def points(self, entrant: int) -> float:
        """1 for a win or a bye, a half for a draw; at a table, the share of rivals beaten."""
        if self.result is None or entrant in self.result.absent:
            return 0.0
        if self.is_bye:
            return 1.0
        seats = range(len(self.entrants))
        return share_of_points(self.result.ranks, seats, self.entrants.index(entrant))

    def points_against(self, entrant: int, rival: int) -> float:
        if self.result is None or entrant in self.result.absent:
            return 0.0
        seats = [self.entrants.index(entrant), self.entrants.index(rival)]
        return share_of_points([self.result.ranks[seat] for seat in seats], (0, 1), 0)

    def score(self, entrant: int) -> float:
        return self.result.scores[self.entrants.index(entrant)] if self.result else 0.0


def last_round(ties: Sequence[Tie]) -> int:
    return max((tie.round for tie in ties), default=0)


def are_decided(ties: Sequence[Tie]) -> bool:
    return all(tie.result is not None for tie in ties)


def exact(points: float) -> float:
    """Sums of thirds that ought to be equal, made so."""
    return round(points, 6)
