"""What a season's page shows of each group."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby, permutations
from typing import Any

from botfray_arena.formats.rules import BRACKETS
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_webui.pages.leagues.cards import Cards, points_text
from botfray_webui.pages.leagues.drawing import draw_bracket

# Beyond this, a cross table is too wide to read, and too slow to send every few seconds.
MOST_IN_A_CROSS_TABLE = 40
_SHORT = {
    "head_to_head": "H2H",
    "buchholz": "Bh",
    "buchholz_cut_1": "Bh-1",
    "sonneborn_berger": "SB",
    "sonneborn_berger_cut_1": "SB-1",
    "progressive": "Prog",
    "wins": "Wins",
}


@dataclass
class Sheet:
    tables: Tables
    table: GroupTable
    cards: Cards

    @property
    def title(self) -> str:
        group, stage = self.table.group, self.table.stage
        parts = [f"Division {group.division}"] if len(self.tables.divisions) > 1 else []
        if len(self.tables.season.charter.stages) > 1:
            parts.append(f"Stage {group.stage}")
        return " \u00b7 ".join([*parts, stage.title, *([str(group)] if stage.groups > 1 else [])])

    def trees(self) -> list[Any]:
        return draw_bracket(self.table, self.cards) if self.table.stage.format in BRACKETS else []

    def tie_breaks(self) -> list[tuple[str, str]]:
        return [(_SHORT[name], name.label) for name in self.table.stage.chosen_tie_breaks]

    def rows(self) -> list[dict[str, Any]]:
        stage = self.table.stage
        return [
            {
                "row": row,
                "participant": self.tables.participants[row.entrant],
                "points": points_text(row.points),
                "tie_breaks": [
                    f"{round(row.tie_breaks[name], 2):g}" if name in row.tie_breaks else ""
                    for name in stage.chosen_tie_breaks
                ],
                "move": self._move(row.rank),
            }
            for row in self.table.rows
        ]

    def _move(self, rank: int | None) -> str:
        """Marks the places that go on to the next stage, or change division."""
        charter, division = self.tables.season.charter, self.table.group.division
        if rank is None:
            return ""
        if self.table.stage.advance:
            return "advances" if rank <= self.table.stage.advance else ""
        size = len(self.table.rows)
        moves = min(charter.promote, size // 2) if len(charter.stages) == 1 else 0
        if division > 1 and rank <= moves:
            return "promoted"
        return "relegated" if division < len(self.tables.divisions) and rank > size - moves else ""

    def cross_table(self) -> list[dict[str, Any]]:
        order = [row.entrant for row in self.table.rows]
        if len(order) > MOST_IN_A_CROSS_TABLE:
            return []
        cells = defaultdict(list)
        for stored, tie in zip(self.table.stored, self.table.ties, strict=True):
            url = stored.get_absolute_url()
            for one, other in permutations(tie.entrants, 2):
                points = tie.points_against(one, other)
                tone = {1.0: "won", 0.0: "lost"}.get(points, "") if tie.result else "open"
                cells[one, other].append(
                    (url, points_text(points) if tie.result else "\u00b7", tone)
                )
        return [
            {
                "participant": self.tables.participants[one],
                "cells": [None if one == other else cells[one, other] for other in order],
            }
            for one in order
        ]

    def rounds(self) -> list[dict[str, Any]]:
        rounds = groupby(self.table.stored, key=lambda tie: tie.round)
        return [
            {
                "number": number,
                "due_at": ties[0].due_at,
                "cards": [self.cards.of_tie(self.table, tie) for tie in ties],
            }
            for number, ties in ((number, list(ties)) for number, ties in rounds)
        ]


def sheets_of(tables: Tables) -> list[Sheet]:
    """By division, with the latest stage first."""
    cards = Cards(tables)
    groups = sorted(tables.groups, key=lambda table: (table.group.division, -table.group.stage))
    return [Sheet(tables, table, cards) for table in groups]
