"""The matches of one tie: how many to play, in which seats, and what they come to."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from botfray_arena.formats.rules import Stage
from botfray_arena.formats.ties import Field, Result, Tie, exact

Item = TypeVar("Item")
# What each entrant took from one match, from 0 to 1.
Points = Mapping[int, float]


def seating(table: Sequence[Item], number: int) -> list[Item]:
    """For the match of this number, from 0. Each full turn of the table shares one seed."""
    shift = number % len(table)
    return [*table[shift:], *table[:shift]]


def is_contested(tie: Tie, absent: Collection[int]) -> bool:
    """Whether enough entrants are there for a match to settle anything."""
    return sum(entrant not in absent for entrant in tie.entrants) > max(1, tie.through)


def matches_wanted(
    stage: Stage, tie: Tie, played: Sequence[Points], absent: Collection[int] = ()
) -> int:
    """How many more are sure to be needed. 0 when the tie can be decided."""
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
    # To the end of a turn of the table, so that a better seat does not settle it.
    extra_left = length + stage.extra_length(len(present)) - len(played)
    return max(0, min(extra_left, len(present) - len(played) % len(present)))


def decide(
    tie: Tie,
    field: Field,
    played: Sequence[Points],
    no_shows: Collection[int] = (),
    gone: Collection[int] = (),
) -> Result:
    """The absent come last. Level in a knockout, the higher seed goes on."""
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
    """Whether the last who went through, and the first who did not, were there and level."""
    if not (tie.through and tie.result):
        return False
    last, first = tie.order[tie.through - 1 : tie.through + 1]
    return first not in tie.result.absent and tie.score(last) == tie.score(first)


def _score(entrant: int, played: Sequence[Points]) -> float:
    return exact(sum(points.get(entrant, 0.0) for points in played))
