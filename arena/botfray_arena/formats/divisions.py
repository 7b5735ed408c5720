"""Decides who is promoted and relegated, and draws the divisions of the next season."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from math import ceil

from botfray_arena.formats.config import Stage
from botfray_arena.formats.ties import Field

UP, DOWN = -1, 1


def fewest_entrants(stages: Sequence[Stage]) -> int:
    """Returns the fewest entrants that a division needs: two for each group of any stage.

    A gauntlet needs only one.
    """
    return max((1 if stage.is_gauntlet else 2) * stage.groups for stage in stages)


def division_sizes(entrants: int, count: int, stages: Sequence[Stage]) -> list[int]:
    """Returns the sizes of `count` even divisions, top first, or of fewer if the field is small."""
    count = max(1, min(count, entrants // fewest_entrants(stages)))
    size, spare = divmod(entrants, count)
    return [size + (number < spare) for number in range(count)]


def moves(tables: Sequence[Field], promote: int, gone: Collection[int] = ()) -> dict[int, int]:
    """Maps each entrant that changes division to UP or DOWN, given the divisions' final orders.

    At most half of the smaller division moves. An entrant that has left moves neither way, and
    since it is last in its table, it saves another from going down.
    """
    moved: dict[int, int] = {}
    for upper, lower in pairwise(tables):
        if count := min(promote, len(upper) // 2, len(lower) // 2):
            moved |= dict.fromkeys(upper[-count:], DOWN) | dict.fromkeys(lower[:count], UP)
    return {entrant: step for entrant, step in moved.items() if entrant not in gone}


def draw_divisions(
    field: Field,
    count: int,
    stages: Sequence[Stage],
    last: Mapping[int, tuple[int, int]],
    last_count: int,
) -> list[list[int]]:
    """Splits the field, from the top, as evenly as last season's results allow.

    `last` has the division and the move (UP, DOWN or 0) of each entrant of last season, which
    had `last_count` divisions. Nobody plays lower than it earned, unless it stayed put and the
    league has gained a division. Spare places go to the best of the rest, and to a relegated
    entrant only if nobody else can fill one.
    """
    count, fewest = len(division_sizes(len(field), count, stages)), fewest_entrants(stages)
    earned = {entrant: division + step for entrant, (division, step) in last.items()}
    relegated = {entrant for entrant, (_, step) in last.items() if step == DOWN}
    has_grown = count > last_count
    assured = {entrant for entrant, (_, step) in last.items() if step == UP or not has_grown}
    waiting = sorted(field, key=lambda entrant: (entrant not in earned, earned.get(entrant, 0)))
    divisions: list[list[int]] = []
    for number in range(1, count):
        chosen = {each for each in waiting if each in assured and earned[each] <= number}
        eligible = [each for each in waiting if each not in relegated or earned[each] <= number]
        for size, candidates in (
            (ceil(len(waiting) / (count - number + 1)), eligible),
            (fewest, waiting),
        ):
            others = [each for each in candidates if each not in chosen]
            chosen.update(others[: max(0, size - len(chosen))])
        if len(waiting) - len(chosen) < fewest:
            break
        divisions.append([each for each in waiting if each in chosen])
        waiting = [each for each in waiting if each not in chosen]
    return [*divisions, waiting]
