"""How entrants move between groups, from stage to stage, and between divisions."""

from collections.abc import Sequence
from itertools import pairwise

from botfray_arena.formats import brackets
from botfray_arena.formats.heats import snake
from botfray_arena.formats.rules import BRACKETS, Stage
from botfray_arena.formats.series import seating
from botfray_arena.formats.stage import most_matches
from botfray_arena.formats.ties import Field


def draw_groups(stage: Stage, field: Field) -> list[list[int]]:
    """Fewer than asked for, if withdrawals would leave someone alone."""
    return snake(field, max(1, min(stage.groups, len(field) // 2)))


def qualifiers(stage: Stage, tables: Sequence[Field], following: Stage) -> list[int]:
    """The next stage's field: group winners first. Group mates are kept apart at first."""
    most = min(stage.advance or 0, max(map(len, tables)))
    tiers = [[table[place] for table in tables if place < len(table)] for place in range(most)]
    group_of = {entrant: group for group, table in enumerate(tables) for entrant in table}
    fields = [
        [each for n, tier in enumerate(tiers) for each in seating(tier, shift if n else 0)]
        for shift in range(len(tables))
    ]
    if following.format not in BRACKETS:
        return fields[0]
    openers = [
        seeds
        for node in brackets.plan(following, len(fields[0]))
        if len(seeds := [source for source in node.sources if isinstance(source, int)]) == 2
    ]
    return min(
        fields,
        key=lambda field: sum(group_of[field[a - 1]] == group_of[field[b - 1]] for a, b in openers),
    )


def fewest_entrants(stages: Sequence[Stage]) -> int:
    return 2 * max(stage.groups for stage in stages)


def split_divisions(field: Field, count: int, stages: Sequence[Stage]) -> list[list[int]]:
    """From the top. Fewer than asked for, if the field cannot fill them."""
    count = max(1, min(count, len(field) // fewest_entrants(stages)))
    size, spare = divmod(len(field), count)
    edges = [number * size + min(number, spare) for number in range(count + 1)]
    return [list(field[start:end]) for start, end in pairwise(edges)]


def promote_and_relegate(divisions: Sequence[Field], moves: int) -> list[int]:
    """Last season's final tables as one order, with the ends of neighbours exchanged."""
    tables = [list(table) for table in divisions]
    for upper, lower in pairwise(tables):
        if count := min(moves, len(upper) // 2, len(lower) // 2):
            upper[-count:], lower[:count] = lower[:count], upper[-count:]
    return [entrant for table in tables for entrant in table]


def most_season_matches(stages: Sequence[Stage], entrants: int, divisions: int = 1) -> int:
    total = 0
    for field in split_divisions(range(entrants), divisions, stages):
        size = len(field)
        for stage in stages:
            groups = draw_groups(stage, range(size))
            total += sum(most_matches(stage, len(group)) for group in groups)
            size = sum(min(len(group), stage.advance or 0) for group in groups)
    return total
