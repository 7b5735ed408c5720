"""What a round is called: "Round 2", "Semi-finals", "Grand final"."""

from collections import Counter
from collections.abc import Sequence

from botfray_arena.formats import ties
from botfray_arena.formats.brackets import RESET, Node, Section, fill
from botfray_arena.formats.rules import BRACKETS, Format, Stage
from botfray_arena.models import Tie

_LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"]


def bracket_headings(stage: Stage, nodes: Sequence[Node]) -> dict[str, str]:
    """By each node's key."""
    is_double = stage.format == Format.DOUBLE_ELIMINATION
    depth = max((node.column for node in nodes if node.section == Section.WINNERS), default=0)
    # Byes can empty a column of the losers' bracket.
    lower = sorted({node.column for node in nodes if node.section == Section.LOSERS})

    def heading(node: Node) -> str:
        if node.key == RESET:
            return "Reset final" if node.tie else "Reset, if needed"
        if node.section == Section.FINAL:
            return "Grand final"
        if node.section == Section.THIRD_PLACE:
            return "Third place"
        if node.section == Section.LOSERS:
            is_last = node.column == lower[-1]
            return "Losers' final" if is_last else f"Losers' round {lower.index(node.column) + 1}"
        to_go = depth - node.column
        name = _LAST_ROUNDS[to_go] if to_go < len(_LAST_ROUNDS) else f"Round {node.column}"
        return f"Winners' {name.lower()}" if is_double else name

    return {node.key: heading(node) for node in nodes}


def round_names(stage: Stage, field: ties.Field, ties: Sequence[ties.Tie]) -> dict[str, str]:
    """By each tie's key."""
    if stage.format in BRACKETS:
        return bracket_headings(stage, fill(stage, field, ties))
    heats = Counter(tie.round for tie in ties)
    return {
        tie.key: "Final" if stage.is_knockout and heats[tie.round] == 1 else f"Round {tie.round}"
        for tie in ties
    }


def round_title(tie: Tie) -> str:
    """Only the last stage has a final that needs no more said of it."""
    group = tie.group
    stages = group.season.charter.stages
    stage = stages[group.stage - 1]
    # A table's rounds have only numbers, so its many other ties need not be read.
    drawn = group.ties.order_by("pk") if stage.is_knockout else [tie]
    name = round_names(stage, group.field, [each.plain() for each in drawn])[tie.key]
    if stage.is_knockout and group.stage == len(stages):
        return name
    return f"{stage.title}, {name.lower()}"
