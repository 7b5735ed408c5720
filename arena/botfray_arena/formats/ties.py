"""A tie is one meeting of two or more entrants, decided by a series of matches."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from botfray.results import share_of_points
from botfray_arena.formats.config import Stage

Field = Sequence[int]  # entrants, in order of seed
Item = TypeVar("Item")
# The points that each entrant took from one match, from 0 to 1.
Points = Mapping[int, float]


@dataclass(frozen=True)
class Result:
    """How a tie ended.

    `scores` and `ranks` are in the order of the tie's entrants. In a knockout, no two entrants
    share a rank.
    """

    scores: tuple[float, ...]
    ranks: tuple[int, ...]
    absent: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Tie:
    """A pairing, with its result once it has one.

    `key` is unique within its group. A tie with a single entrant is a bye.
    """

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
        """The entrants, best first. It is empty until the tie is decided."""
        if self.result is None:
            return []
        return [
            entrant for _, entrant in sorted(zip(self.result.ranks, self.entrants, strict=True))
        ]

    def points(self, entrant: int) -> float:
        """Returns what the tie is worth to an entrant in the standings.

        That is 1 for a win or a bye, a half for a draw, and in a heat the share of rivals beaten.
        """
        if self.result is None or entrant in self.result.absent:
            return 0.0
        if self.is_bye:
            return 1.0
        seats = range(len(self.entrants))
        return share_of_points(self.result.ranks, seats, self.entrants.index(entrant))

    def points_against(self, entrant: int, rival: int) -> float:
        """Returns 1, a half or 0, as the entrant finished above, level with or below one rival."""
        if self.result is None or entrant in self.result.absent:
            return 0.0
        seats = [self.entrants.index(entrant), self.entrants.index(rival)]
        return share_of_points([self.result.ranks[seat] for seat in seats], (0, 1), 0)

    def score(self, entrant: int) -> float:
        """Returns the sum of an entrant's points in the tie's matches."""
        return self.result.scores[self.entrants.index(entrant)] if self.result else 0.0


def last_round(ties: Sequence[Tie]) -> int:
    return max((tie.round for tie in ties), default=0)


def are_decided(ties: Sequence[Tie]) -> bool:
    return all(tie.result is not None for tie in ties)


def exact(points: float) -> float:
    """Rounds points, so that sums of thirds which ought to be equal compare as equal."""
    return round(points, 6)


def rotated(items: Sequence[Item], places: int) -> list[Item]:
    """Returns the items rotated to the left. Match n of a tie has its seats rotated n places."""
    shift = places % len(items)
    return [*items[shift:], *items[:shift]]


def is_contested(tie: Tie, absent: Collection[int]) -> bool:
    """Returns whether enough entrants are present for a match to settle anything."""
    return sum(entrant not in absent for entrant in tie.entrants) > max(1, tie.through)


def matches_wanted(
    stage: Stage, tie: Tie, played: Sequence[Points], absent: Collection[int] = ()
) -> int:
    """Returns how many more matches are sure to be needed, or 0 if the tie can be decided."""
    if not is_contested(tie, absent):
        return 0
    present = [entrant for entrant in tie.entrants if entrant not in absent]
    length = stage.series_length(len(present))
    left = max(0, length - len(played))
    if not tie.through:
        return left
    scores = sorted((_score(entrant, played) for entrant in present), reverse=True)
    lead = exact(scores[tie.through - 1] - scores[tie.through])
    if left and len(present) > 2:
        return left
    if left:
        return 0 if lead > left else int((left - lead) // 2) + 1
    if lead:
        return 0
    # Extra matches complete a rotation of the seats, so that a better seat does not decide.
    extra_left = length + stage.extra_length(len(present)) - len(played)
    return max(0, min(extra_left, len(present) - len(played) % len(present)))


def decide_tie(
    tie: Tie,
    field: Field,
    played: Sequence[Points],
    no_shows: Collection[int] = (),
    gone: Collection[int] = (),
) -> Result:
    """Ranks a tie's entrants by their scores, with the absent last.

    If a knockout tie is level, the higher seed goes through.
    """
    absent = frozenset(each for each in tie.entrants if each in no_shows or each in gone)
    scores = tuple(_score(entrant, played) for entrant in tie.entrants)
    merits: list[tuple[float, ...]] = []
    for entrant, score in zip(tie.entrants, scores, strict=True):
        merit = (1, 0.0) if entrant in absent else (0, -score)
        merits.append((*merit, entrant in gone, field.index(entrant)) if tie.through else merit)
    ranks = tuple(1 + sum(other < merit for other in merits) for merit in merits)
    if played and not absent and not any(scores):
        # They all forfeited every match, which is not a draw.
        absent = frozenset(tie.entrants)
    return Result(scores, ranks, absent)


def went_by_seed(tie: Tie) -> bool:
    """Returns whether seeding alone settled the last place to go through from a knockout tie."""
    if not (tie.through and tie.result):
        return False
    last, first = tie.order[tie.through - 1 : tie.through + 1]
    return first not in tie.result.absent and tie.score(last) == tie.score(first)


def _score(entrant: int, played: Sequence[Points]) -> float:
    return exact(sum(points.get(entrant, 0.0) for points in played))
