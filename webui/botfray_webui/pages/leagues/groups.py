"""How a season's page shows each group: as a table, a cross table, rounds or a bracket."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

from botfray_arena.formats.brackets import Feed, Node, Section, fill
from botfray_arena.formats.config import BRACKETS, Format
from botfray_arena.formats.ties import Tie, last_round
from botfray_arena.leagues.standings import GroupTable, Standings
from botfray_arena.models import Tie as StoredTie
from botfray_webui.pages.leagues.ties import (
    Line,
    TieBox,
    TieBoxes,
    bracket_headings,
    points_text,
    round_names,
)

# Beyond this, a cross table is too wide to read, and too slow to send every few seconds.
MOST_IN_A_CROSS_TABLE = 40
_TIE_BREAK_ABBREVIATIONS = {
    "head_to_head": "H2H",
    "buchholz": "Bh",
    "buchholz_cut_1": "Bh-1",
    "sonneborn_berger": "SB",
    "sonneborn_berger_cut_1": "SB-1",
    "progressive": "Prog",
    "wins": "Wins",
}
# In pixels. leagues.css gives the boxes this size.
_WIDTH, _HEIGHT, _COLUMN, _ROW, _HEADING = 196, 54, 228, 66, 28


@dataclass
class BracketLayout:
    """One part of a bracket, in pixels: a box for each tie, and SVG paths between them."""

    title: str
    boxes: list[tuple[int, int, TieBox]] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)  # by x

    @property
    def width(self) -> int:
        return max(x for x, _, _ in self.boxes) + _WIDTH

    @property
    def height(self) -> int:
        return max(y for _, y, _ in self.boxes) + _HEIGHT


@dataclass
class GroupSection:
    """The part of a season's page that shows one group. Templates call its methods."""

    standings: Standings
    table: GroupTable
    boxes: TieBoxes
    shown: list[StoredTie] | None = None  # the ties of a page of rounds, if not all

    @property
    def title(self) -> str:
        group, stage = self.table.group, self.table.stage
        parts = [f"Division {group.division}"] if len(self.standings.divisions) > 1 else []
        if len(self.standings.season.config.stages) > 1:
            parts.append(f"Stage {group.stage}")
        return " \u00b7 ".join([*parts, stage.title, *([str(group)] if stage.groups > 1 else [])])

    def brackets(self) -> list[BracketLayout]:
        return draw_bracket(self.table, self.boxes) if self.table.stage.format in BRACKETS else []

    def tie_breaks(self) -> list[tuple[str, str]]:
        """Returns the abbreviation and the name of each tie-break in use."""
        return [
            (_TIE_BREAK_ABBREVIATIONS[name], name.label)
            for name in self.table.stage.chosen_tie_breaks
        ]

    def rows(self) -> list[dict[str, Any]]:
        stage, results = self.table.stage, self._results()
        moves = {each.row.entrant: each.move for each in self.standings.group_placings(self.table)}
        return [
            {
                "row": row,
                "results": [results.get((row.entrant, n)) for n in self.round_columns],
                "participant": self.standings.participants[row.entrant],
                "points": points_text(row.points),
                "tie_breaks": [
                    f"{round(row.tie_breaks[name], 2):g}" if name in row.tie_breaks else ""
                    for name in stage.chosen_tie_breaks
                ],
                "move": moves[row.entrant],
            }
            for row in self.table.rows
        ]

    @cached_property
    def round_columns(self) -> range:
        """The rounds that get a column of results, in place of a round robin's cross table."""
        if self.table.stage.format == Format.ROUND_ROBIN:
            return range(0)
        rounds = last_round(self.table.ties)
        fits = rounds * len(self.table.rows) <= MOST_IN_A_CROSS_TABLE**2
        return range(1, rounds + 1 if fits else 1)

    def _results(self) -> dict[tuple[int, int], dict[str, str]]:
        """Returns the cell of each entrant in each round column."""
        if not self.round_columns:
            return {}
        everyone, results = self.standings.participants, {}
        for stored, tie in zip(self.table.stored, self.table.ties, strict=True):
            url = stored.get_absolute_url()
            for entrant in tie.entrants:
                rivals = ", ".join(str(everyone[e].bot) for e in tie.entrants if e != entrant)
                text, tone = _cell(tie, tie.points(entrant))
                results[entrant, tie.round] = {
                    "url": url,
                    "text": "bye" if tie.is_bye else text,
                    "tone": tone,
                    "rivals": rivals,
                }
        return results

    def gauntlet(self) -> dict[str, Any]:
        """Returns a gauntlet's baselines, and each entrant's score in percent against each."""
        table, everyone = self.table, self.standings.participants
        length, cells = table.stage.series_length(2), defaultdict(list)
        for stored, tie in zip(table.stored, table.ties, strict=True):
            entrant = tie.entrants[0]
            text = f"{round(100 * tie.score(entrant) / length, 1):g}%" if tie.result else "\u00b7"
            cells[entrant].append((stored.get_absolute_url(), text))
        return {
            "baselines": [everyone[each] for each in table.group.baselines],
            "rows": [each | {"cells": cells[each["row"].entrant]} for each in self.rows()],
        }

    def qualification_note(self) -> str:
        """Returns a sentence on who goes on to the next stage.

        Rows are marked as advanced only once that has been decided.
        """
        stage, season = self.table.stage, self.standings.season
        if self.standings.has_next_stage(self.table.group):
            since = self.table.disqualified.difference(self.table.group.disqualified)
            is_revised = not since.isdisjoint(self.table.group.field)
            return "The next stage was drawn before a disqualification." if is_revised else ""
        if stage.advance and season.is_live:
            return f"The best {stage.advance} will go on to the next stage."
        return ""

    def cross_table(self) -> list[dict[str, Any]]:
        """Returns each entrant's results against each other, or nothing if that would not fit."""
        order = [row.entrant for row in self.table.rows]
        if len(order) > MOST_IN_A_CROSS_TABLE or self.table.stage.format != Format.ROUND_ROBIN:
            return []
        cells = defaultdict(list)
        for stored, tie in zip(self.table.stored, self.table.ties, strict=True):
            url = stored.get_absolute_url()
            for one, other in permutations(tie.entrants, 2):
                cells[one, other].append((url, *_cell(tie, tie.points_against(one, other))))
        return [
            {
                "participant": self.standings.participants[one],
                "cells": [None if one == other else cells[one, other] for other in order],
            }
            for one in order
        ]

    def rounds(self) -> list[dict[str, Any]]:
        table, named = self.table, defaultdict(list)
        shown = table.stored if self.shown is None else self.shown
        # Outside a knockout a round has only a number, so the group's other ties need not be read.
        drawn = table.stored if table.stage.is_knockout else shown
        names = round_names(table.stage, table.group.field, [tie.plain() for tie in drawn])
        for tie in sorted(shown, key=lambda tie: tie.round):
            named[names[tie.key]].append(tie)
        return [
            {
                "name": name,
                "due_at": ties[0].due_at,
                "boxes": [self.boxes.of_tie(table, tie) for tie in ties],
            }
            for name, ties in named.items()
        ]


def _cell(tie: Tie, points: float) -> tuple[str, str]:
    """Returns the text and the CSS class of a cell that shows one result."""
    if tie.result is None:
        return "\u00b7", "open"
    return points_text(points), {1.0: "won", 0.0: "lost"}.get(points, "")


def group_sections(standings: Standings, only: list[StoredTie] | None = None) -> list[GroupSection]:
    """Returns a section for each group, by division and with the latest stage first.

    With `only`, the sections show those ties, and a group that has none is left out.
    """
    boxes = TieBoxes(standings, only)
    groups = sorted(standings.groups, key=lambda table: (table.group.division, -table.group.stage))
    if only is None:
        return [GroupSection(standings, table, boxes) for table in groups]
    return [
        GroupSection(standings, table, boxes, shown)
        for table in groups
        if (shown := [tie for tie in only if tie.group_id == table.group.pk])
    ]


def draw_bracket(table: GroupTable, boxes: TieBoxes) -> list[BracketLayout]:
    """Lays out the main bracket, and any losers' bracket or tie for third place."""
    nodes = fill(table.stage, table.group.field, table.ties)
    headings = bracket_headings(table.stage, nodes)
    # Ties are numbered, so that an empty place can say where its entrant will come from.
    ordered = sorted(nodes, key=lambda node: (node.round, node.section != Section.THIRD_PLACE))
    numbers = {node.key: number for number, node in enumerate(ordered, 1)}
    stored = {tie.key: tie for tie in table.stored}

    def box(node: Node) -> TieBox:
        if node.key in stored:
            return boxes.of_tie(table, stored[node.key], str(numbers[node.key]))
        lines = []
        for source, entrant in zip(node.sources, node.entrants, strict=True):
            if entrant is not None:
                lines.append(boxes.line(table, entrant))
            elif isinstance(source, Feed):
                fate = "Loser" if source.is_loser else "Winner"
                lines.append(Line(f"{fate} of {numbers[source.key]}", tone="open"))
        return TieBox(str(numbers[node.key]), lines)

    parts = [
        ("", (Section.WINNERS, Section.FINAL)),
        ("Losers' bracket", (Section.LOSERS,)),
        ("", (Section.THIRD_PLACE,)),
    ]
    return [
        _lay_out(title, {node.key: (node, box(node), headings[node.key]) for node in part})
        for title, sections in parts
        if (part := [node for node in nodes if node.section in sections])
    ]


def _lay_out(title: str, part: Mapping[str, tuple[Node, TieBox, str]]) -> BracketLayout:
    """Lays out nodes as a tree whose root is the last of them.

    Each box sits midway between those whose winners it takes.
    """
    layout, leaves = BracketLayout(title), 0
    rounds = sorted({node.round for node, _, _ in part.values()})

    def place(key: str) -> tuple[int, int]:
        nonlocal leaves
        node, box, heading = part[key]
        feeds = [each for each in node.sources if isinstance(each, Feed) and not each.is_loser]
        children = [place(feed.key) for feed in feeds if feed.key in part]
        x = rounds.index(node.round) * _COLUMN
        if children:
            y = sum(child_y for _, child_y in children) // len(children)
        else:
            y, leaves = _HEADING + leaves * _ROW, leaves + 1
        bend, middle = x - (_COLUMN - _WIDTH) // 2, _HEIGHT // 2
        for child_x, child_y in children:
            layout.paths.append(f"M{child_x + _WIDTH} {child_y + middle}H{bend}V{y + middle}H{x}")
        layout.boxes.append((x, y, box))
        layout.headings[x] = heading
        return x, y

    place(list(part)[-1])
    layout.boxes.sort(key=lambda box: box[:2])
    return layout
