"""What a round is called: "Round 2", "Semi-finals", "Grand final"."""

from collections.abc import Sequence

from botfray_arena.formats.brackets import RESET, Node, Section, fill
from botfray_arena.formats.rules import BRACKETS, Format, Stage
from botfray_arena.models import Tie

_LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"]


def bracket_headings(stage: Stage, nodes: Sequence[Node]) -> dict[str, str]:
    """By each node's key."""
    is_double = stage.format == Format.DOUBLE_ELIMINATION
    depth = max((node.column for node in nodes if node.section == Section.WINNERS), default=0)

    def heading(node: Node) -> str:
        if node.key == RESET:
            return "Reset final" if node.tie else "Reset, if needed"
        if node.section == Section.FINAL:
            return "Grand final"
        if node.section == Section.THIRD_PLACE:
            return "Third place"
        if node.section == Section.WINNERS and depth - node.column < len(_LAST_ROUNDS):
            name = _LAST_ROUNDS[depth - node.column]
            return f"Winners' {name.lower()}" if is_double else name
        return f"Round {node.round}"

    return {node.key: heading(node) for node in nodes}


def round_title(tie: Tie) -> str:
    """Only the last stage has a final that needs no more said of it."""
    group = tie.group
    stages = group.season.charter.stages
    stage, name = stages[group.stage - 1], f"Round {tie.round}"
    if stage.format in BRACKETS:
        nodes = fill(stage, group.field, [each.plain() for each in group.ties.order_by("pk")])
        name = bracket_headings(stage, nodes).get(tie.key, name)
    if stage.format in BRACKETS and group.stage == len(stages):
        return name
    return f"{stage.title}, {name.lower()}"
