"""A tie as a small box, with a line for each entrant."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from botfray_arena.leagues.fixtures import match_points
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.models import Match, Tie


@dataclass(frozen=True)
class Line:
    name: str
    seed: int | None = None
    score: str = ""
    tone: str = ""  # "won", "lost" or "open"


@dataclass(frozen=True)
class Card:
    label: str
    lines: list[Line]
    url: str = ""
    state: str = ""  # "running", "failed", "waiting" or "decided"


def points_text(points: float) -> str:
    if points % 1 == 0.5:
        return f"{int(points) or ''}\u00bd"
    return f"{round(points, 2):g}"


class Cards:
    """Knows how the open ties of a season stand, so that a series fills in match by match."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._scores: dict[int | None, Counter[int]] = defaultdict(Counter)
        self._states: dict[int | None, str] = {}
        under_way = tables.season.fixtures.filter(tie__is_decided=False).select_related("match")
        for fixture in under_way.prefetch_related("match__seats"):
            if fixture.counts and fixture.match.is_finished:
                self._scores[fixture.tie_id].update(match_points(fixture))
            elif fixture.counts and self._states.get(fixture.tie_id) != Match.Status.FAILED:
                is_failed = fixture.match.status == Match.Status.FAILED
                self._states[fixture.tie_id] = "failed" if is_failed else "running"

    def line(self, table: GroupTable, entrant: int) -> Line:
        return Line(
            str(self._tables.participants[entrant].bot), table.group.field.index(entrant) + 1
        )

    def of_tie(self, table: GroupTable, tie: Tie, label: str = "") -> Card:
        lines, plain = [], tie.plain()
        for seat, entrant in enumerate(tie.entrants):
            line = self.line(table, entrant)
            if plain.result:
                won = tie.ranks[seat] <= tie.through if tie.through else plain.points(entrant) == 1
                lost = not won if tie.through else plain.points(entrant) == 0
                score = "bye" if plain.is_bye else points_text(tie.scores[seat])
                tone = "won" if won else "lost" if lost else ""
                line = replace(line, score="absent" if entrant in tie.absent else score, tone=tone)
            elif tie.pk in self._scores:
                line = replace(line, score=points_text(self._scores[tie.pk][entrant]))
            lines.append(line)
        state = "waiting" if tie.waiting_since else self._states.get(tie.pk, "")
        return Card(label, lines, tie.get_absolute_url(), "decided" if tie.is_decided else state)
