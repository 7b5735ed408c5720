"""How entrants move between groups, and from stage to stage."""

from collections.abc import Sequence

from botfray_arena.formats import brackets
from botfray_arena.formats.divisions import division_sizes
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


def most_season_matches(stages: Sequence[Stage], entrants: int, divisions: int = 1) -> int:
    total = 0
    for size in division_sizes(entrants, divisions, stages):
        for stage in stages:
            groups = draw_groups(stage, range(size))
            total += sum(most_matches(stage, len(group)) for group in groups)
            size = sum(min(len(group), stage.advance or 0) for group in groups)
    return total
