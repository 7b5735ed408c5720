"""What a season's page shows of each group."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

from botfray_arena.formats.rules import BRACKETS, Format
from botfray_arena.formats.ties import Tie, last_round
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_webui.pages.leagues.cards import Cards, points_text
from botfray_webui.pages.leagues.drawing import draw_bracket
from botfray_webui.pages.leagues.round_names import round_names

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
        stage, results = self.table.stage, self._results()
        moves = {each.row.entrant: each.move for each in self.tables.group_placings(self.table)}
        return [
            {
                "row": row,
                "results": [results.get((row.entrant, n)) for n in self.round_columns],
                "participant": self.tables.participants[row.entrant],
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
        """Where most entrants never meet, these stand in for a cross table."""
        rounds = last_round(self.table.ties)
        fits = rounds * len(self.table.rows) <= MOST_IN_A_CROSS_TABLE**2
        is_shown = fits and self.table.stage.format != Format.ROUND_ROBIN
        return range(1, rounds + 1 if is_shown else 1)

    def _results(self) -> dict[tuple[int, int], dict[str, str]]:
        """By entrant and round."""
        if not self.round_columns:
            return {}
        everyone, results = self.tables.participants, {}
        for stored, tie in zip(self.table.stored, self.table.ties, strict=True):
            url = stored.get_absolute_url()
            for entrant in tie.entrants:
                rivals = ", ".join(str(everyone[e].bot) for e in tie.entrants if e != entrant)
                text, tone = _mark(tie, tie.points(entrant))
                results[entrant, tie.round] = {
                    "url": url,
                    "text": "bye" if tie.is_bye else text,
                    "tone": tone,
                    "rivals": rivals,
                }
        return results

    def outlook(self) -> str:
        """What is at stake in this table. Rows are marked only once that is decided."""
        stage, season = self.table.stage, self.tables.season
        if self.tables.has_next_stage(self.table.group):
            since = self.table.disqualified.difference(self.table.group.disqualified)
            is_revised = not since.isdisjoint(self.table.group.field)
            return "The next stage was drawn before a disqualification." if is_revised else ""
        if stage.advance and season.is_live:
            return f"The best {stage.advance} will go on to the next stage."
        return ""

    def cross_table(self) -> list[dict[str, Any]]:
        order = [row.entrant for row in self.table.rows]
        if len(order) > MOST_IN_A_CROSS_TABLE or self.table.stage.format != Format.ROUND_ROBIN:
            return []
        cells = defaultdict(list)
        for stored, tie in zip(self.table.stored, self.table.ties, strict=True):
            url = stored.get_absolute_url()
            for one, other in permutations(tie.entrants, 2):
                cells[one, other].append((url, *_mark(tie, tie.points_against(one, other))))
        return [
            {
                "participant": self.tables.participants[one],
                "cells": [None if one == other else cells[one, other] for other in order],
            }
            for one in order
        ]

    def rounds(self) -> list[dict[str, Any]]:
        table, named = self.table, defaultdict(list)
        names = round_names(table.stage, table.group.field, table.ties)
        for tie in sorted(table.stored, key=lambda tie: tie.round):
            named[names[tie.key]].append(tie)
        return [
            {
                "name": name,
                "due_at": ties[0].due_at,
                "cards": [self.cards.of_tie(table, tie) for tie in ties],
            }
            for name, ties in named.items()
        ]


def _mark(tie: Tie, points: float) -> tuple[str, str]:
    """A cell's text and tone."""
    if tie.result is None:
        return "\u00b7", "open"
    return points_text(points), {1.0: "won", 0.0: "lost"}.get(points, "")


def sheets_of(tables: Tables) -> list[Sheet]:
    """By division, with the latest stage first."""
    cards = Cards(tables)
    groups = sorted(tables.groups, key=lambda table: (table.group.division, -table.group.stage))
    return [Sheet(tables, table, cards) for table in groups]
