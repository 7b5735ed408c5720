"""Runs one group of a stage, whatever its format."""

from collections.abc import Collection, Sequence
from math import ceil

from botfray_arena.formats import brackets, heats, round_robin, swiss
from botfray_arena.formats.rules import BRACKETS, Format, Stage
from botfray_arena.formats.ties import Field, Tie, are_decided, last_round


def due_ties(
    stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int] = ()
) -> list[Tie]:
    """The ties to add now. When there are none, and all are decided, the group is over.

    Those who are `gone` keep their place in a fixed draw, and forfeit there.
    """
    if stage.format in BRACKETS:
        return brackets.due_ties(stage, field, ties)
    if stage.format == Format.ROUND_ROBIN:
        return [] if ties else round_robin.all_ties(field, double=stage.double)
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
    """The keys of the ties that fall if this one is reopened. Swiss pairings stand, once made."""
    if stage.format in BRACKETS:
        return brackets.built_on(stage, len(field), tie.key)
    return {later.key for later in ties if stage.is_knockout and later.round > tie.round}


def drawn_without(stage: Stage, ties: Sequence[Tie], entrant: int) -> set[str]:
    """The keys of the ties in rounds that would have had this entrant, had it not left."""
    if stage.format in (*BRACKETS, Format.ROUND_ROBIN):
        return set()
    own = [tie for tie in ties if entrant in tie.entrants]
    if stage.is_knockout and any(entrant in tie.order[tie.through :] for tie in own):
        return set()
    return {tie.key for tie in ties if tie.round > last_round(own)}


def most_matches(stage: Stage, entrants: int) -> int:
    """What one group can come to, with every extra match and the reset final."""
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
