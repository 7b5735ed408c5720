"""Runs a stage of any format: draws its groups, pairs them, and picks who goes on."""

from collections.abc import Collection, Sequence
from math import ceil

from botfray_arena.formats import brackets, gauntlet, heats, round_robin, swiss
from botfray_arena.formats.config import BRACKETS, Format, Stage
from botfray_arena.formats.divisions import division_sizes
from botfray_arena.formats.heats import snake
from botfray_arena.formats.ties import Field, Tie, are_decided, last_round, rotated


def draw_groups(stage: Stage, field: Field) -> list[list[int]]:
    """Splits the field into the stage's groups, or into fewer if someone would be left alone."""
    return snake(field, max(1, min(stage.groups, len(field) // 2)))


def due_ties(
    stage: Stage,
    field: Field,
    ties: Sequence[Tie],
    gone: Collection[int] = (),
    baselines: Field = (),
) -> list[Tie]:
    """Returns the ties to add to a group now.

    The group is over when there are none to add and all its ties are decided. Entrants who are
    `gone` keep their places in a bracket or a round robin, and forfeit there.
    """
    if stage.format in BRACKETS:
        return brackets.due_ties(stage, field, ties)
    if stage.format == Format.ROUND_ROBIN:
        return [] if ties else round_robin.all_ties(field, double=stage.double)
    if stage.is_gauntlet:
        return [] if ties else gauntlet.all_ties(field, baselines)
    if not are_decided(ties):
        return []
    if stage.is_knockout:
        return heats.knockout_round(stage, field, ties, gone)
    present = [entrant for entrant in field if entrant not in gone]
    rounds = stage.rounds or swiss.usual_rounds(len(field))
    if len(present) < 2 or last_round(ties) >= rounds:
        return []
    if stage.format == Format.SWISS:
        return swiss.pair_round(present, ties, rounds)
    return heats.balanced_round(stage, present, ties)


def built_on(stage: Stage, field: Field, ties: Sequence[Tie], tie: Tie) -> set[str]:
    """Returns the keys of the ties that must be undone if this tie is reopened.

    Only a knockout has any, since other pairings stand once they are made.
    """
    if stage.format in BRACKETS:
        return brackets.built_on(stage, len(field), tie.key)
    return {later.key for later in ties if stage.is_knockout and later.round > tie.round}


def drawn_without(stage: Stage, ties: Sequence[Tie], entrant: int) -> set[str]:
    """Returns the keys of the ties in rounds that this entrant would have played, had it stayed."""
    if stage.format in (*BRACKETS, Format.ROUND_ROBIN, Format.GAUNTLET):
        return set()
    own = [tie for tie in ties if entrant in tie.entrants]
    if stage.is_knockout and any(entrant in tie.order[tie.through :] for tie in own):
        return set()
    return {tie.key for tie in ties if tie.round > last_round(own)}


def qualifiers(stage: Stage, tables: Sequence[Field], following: Stage) -> list[int]:
    """Returns the next stage's field, given each group's final order.

    Group winners are seeded first. In a bracket, entrants from one group are kept apart in their
    first ties as far as possible.
    """
    most = min(stage.advance or 0, max(map(len, tables)))
    tiers = [[table[place] for table in tables if place < len(table)] for place in range(most)]
    group_of = {entrant: group for group, table in enumerate(tables) for entrant in table}
    fields = [
        [each for n, tier in enumerate(tiers) for each in rotated(tier, shift if n else 0)]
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


def most_matches(stage: Stage, entrants: int) -> int:
    """Returns the most matches that a group can take, with every extra match and a reset final."""
    if stage.is_gauntlet:
        return entrants * len(stage.baselines) * stage.series_length(stage.sides)
    if entrants < 2:
        return 0
    if stage.format in BRACKETS:
        ties = len(brackets.plan(stage, entrants))
    elif stage.format == Format.ROUND_ROBIN:
        ties = entrants * (entrants - 1) // (1 if stage.double else 2)
    elif stage.format == Format.SWISS:
        ties = (stage.rounds or swiss.usual_rounds(entrants)) * (entrants // 2)
    elif stage.rounds:
        ties = stage.rounds * ceil(entrants / stage.sides)
    else:
        ties = 0
        while heat_round := heats.knockout_round(stage, range(entrants), [], ()):
            ties += len(heat_round)
            entrants = sum(heat.through for heat in heat_round)
    extra = stage.extra_length(stage.sides) if stage.is_knockout else 0
    return ties * (stage.series_length(stage.sides) + extra)


def most_season_matches(stages: Sequence[Stage], entrants: int, divisions: int = 1) -> int:
    """Returns the most matches that a season can take, over all its stages and divisions."""
    total = 0
    for size in division_sizes(entrants, divisions, stages):
        for stage in stages:
            groups = draw_groups(stage, range(size))
            total += sum(most_matches(stage, len(group)) for group in groups)
            size = sum(min(len(group), stage.advance or 0) for group in groups)
    return total
