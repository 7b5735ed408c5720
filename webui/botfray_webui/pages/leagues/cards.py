"""A tie as a small box, with a line for each entrant."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from botfray_arena.formats import ties
from botfray_arena.formats.series import is_contested
from botfray_arena.leagues.fixtures import match_points
from botfray_arena.leagues.tables import GroupTable, Tables
from botfray_arena.models import Match, Tie


@dataclass(frozen=True)
class Line:
    name: str
    seed: int | None = None
    score: str = ""
    tone: str = ""  # "won", "lost", "struck" or "open"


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
                state = "waiting" if fixture.match.is_paused else "running"
                is_failed = fixture.match.status == Match.Status.FAILED
                self._states[fixture.tie_id] = "failed" if is_failed else state

    def line(self, table: GroupTable, entrant: int) -> Line:
        name, seed = str(self._tables.participants[entrant].bot), table.group.field.index(entrant)
        if entrant in table.disqualified:
            return Line(name, seed + 1, "disqualified", "struck")
        return Line(name, seed + 1)

    def of_tie(self, table: GroupTable, tie: Tie, label: str = "") -> Card:
        lines, counted = [], table.counted(tie)
        for entrant in tie.entrants:
            line = self.line(table, entrant)
            is_struck = entrant in table.disqualified
            if counted.result and not is_struck:
                line = replace(
                    line, score=_score(tie, counted, entrant), tone=_tone(counted, entrant)
                )
            elif tie.pk in self._scores and not is_struck:
                line = replace(line, score=points_text(self._scores[tie.pk][entrant]))
            lines.append(line)
        state = "waiting" if tie.waiting_since else self._states.get(tie.pk, "")
        return Card(label, lines, tie.get_absolute_url(), "decided" if tie.is_decided else state)


def _score(stored: Tie, counted: ties.Tie, entrant: int) -> str:
    if entrant in stored.absent:
        return "withdrawn" if entrant in stored.left else "absent"
    if counted.is_bye:
        return "bye"
    is_walkover = counted.result and not is_contested(counted, counted.result.absent)
    return "w/o" if is_walkover else points_text(counted.score(entrant))


def _tone(tie: ties.Tie, entrant: int) -> str:
    if tie.through:
        return "won" if entrant in tie.order[: tie.through] else "lost"
    return {1.0: "won", 0.0: "lost"}.get(tie.points(entrant), "")
