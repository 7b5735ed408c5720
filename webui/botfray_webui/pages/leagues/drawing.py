"""Lays a bracket out: a box for each tie, and lines along which the winners go."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from botfray_arena.formats.brackets import Feed, Node, Section, fill
from botfray_arena.leagues.tables import GroupTable
from botfray_webui.pages.leagues.cards import Card, Cards, Line
from botfray_webui.pages.leagues.round_names import bracket_headings

# In pixels. leagues.css gives the boxes this size.
_WIDTH, _HEIGHT, _COLUMN, _ROW, _HEADING = 196, 54, 228, 66, 28


@dataclass
class Tree:
    title: str
    boxes: list[tuple[int, int, Card]] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)  # by x

    @property
    def width(self) -> int:
        return max(x for x, _, _ in self.boxes) + _WIDTH

    @property
    def height(self) -> int:
        return max(y for _, y, _ in self.boxes) + _HEIGHT


def draw_bracket(table: GroupTable, cards: Cards) -> list[Tree]:
    nodes = fill(table.stage, table.group.field, table.ties)
    headings = bracket_headings(table.stage, nodes)
    # Ties are numbered, so that an empty place can say where its entrant will come from.
    ordered = sorted(nodes, key=lambda node: (node.round, node.section != Section.THIRD_PLACE))
    numbers = {node.key: number for number, node in enumerate(ordered, 1)}
    stored = {tie.key: tie for tie in table.stored}

    def card(node: Node) -> Card:
        if node.key in stored:
            return cards.of_tie(table, stored[node.key], str(numbers[node.key]))
        lines = []
        for source, entrant in zip(node.sources, node.entrants, strict=True):
            if entrant is not None:
                lines.append(cards.line(table, entrant))
            elif isinstance(source, Feed):
                fate = "Loser" if source.is_loser else "Winner"
                lines.append(Line(f"{fate} of {numbers[source.key]}", tone="open"))
        return Card(str(numbers[node.key]), lines)

    parts = [
        ("", (Section.WINNERS, Section.FINAL)),
        ("Losers' bracket", (Section.LOSERS,)),
        ("", (Section.THIRD_PLACE,)),
    ]
    return [
        _tree(title, {node.key: (node, card(node), headings[node.key]) for node in part})
        for title, sections in parts
        if (part := [node for node in nodes if node.section in sections])
    ]


def _tree(title: str, part: Mapping[str, tuple[Node, Card, str]]) -> Tree:
    """The last node is the root. Each sits midway between those whose winners it takes."""
    tree, leaves = Tree(title), 0
    rounds = sorted({node.round for node, _, _ in part.values()})

    def place(key: str) -> tuple[int, int]:
        nonlocal leaves
        node, card, heading = part[key]
        feeds = [each for each in node.sources if isinstance(each, Feed) and not each.is_loser]
        children = [place(feed.key) for feed in feeds if feed.key in part]
        x = rounds.index(node.round) * _COLUMN
        if children:
            y = sum(child_y for _, child_y in children) // len(children)
        else:
            y, leaves = _HEADING + leaves * _ROW, leaves + 1
        bend, middle = x - (_COLUMN - _WIDTH) // 2, _HEIGHT // 2
        for child_x, child_y in children:
            tree.paths.append(f"M{child_x + _WIDTH} {child_y + middle}H{bend}V{y + middle}H{x}")
        tree.boxes.append((x, y, card))
        tree.headings[x] = heading
        return x, y

    place(list(part)[-1])
    tree.boxes.sort(key=lambda box: box[:2])
    return tree
