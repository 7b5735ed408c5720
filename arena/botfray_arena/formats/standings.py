"""The table of one group."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, groupby

from botfray_arena.formats import brackets, heats
from botfray_arena.formats.rules import BRACKETS, Format, Stage, TieBreak
from botfray_arena.formats.series import decide
from botfray_arena.formats.tie_breaks import Encounter, card_values
from botfray_arena.formats.ties import Field, Tie, exact, last_round


@dataclass
class Row:
    """Counts are of ties. `score` is the sum of the points of its matches."""

    entrant: int
    rank: int | None = None  # None for one who has left, or is still alive in a knockout
    points: float = 0
    score: float = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    tie_breaks: dict[TieBreak, float] = field(default_factory=dict)

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses


def strike_out(ties: Sequence[Tie], field: Field, disqualified: Collection[int]) -> list[Tie]:
    """Turns what the disqualified played into forfeits. A knockout cannot be undone so."""
    struck = []
    for tie in ties:
        if tie.result and not tie.through and any(each in disqualified for each in tie.entrants):
            scores = {each: tie.score(each) for each in tie.entrants if each not in disqualified}
            tie = replace(tie, result=decide(tie, field, [scores], tie.result.absent, disqualified))
        struck.append(tie)
    return struck


def table(stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int] = ()) -> list[Row]:
    """Best first, with those who have left at the end."""
    decided = [tie for tie in ties if tie.result]
    rows = {entrant: Row(entrant) for entrant in field}
    for tie in decided:
        for entrant in tie.entrants:
            row, points = rows[entrant], tie.points(entrant)
            row.points += points
            row.score += tie.score(entrant)
            row.wins += points == 1
            row.draws += 0 < points < 1
            row.losses += points == 0
    for row in rows.values():
        row.points, row.score = exact(row.points), exact(row.score)
    present = [row for row in rows.values() if row.entrant not in gone]
    if stage.is_knockout:
        is_bracket = stage.format in BRACKETS
        exits = brackets.exits(stage, field, ties) if is_bracket else heats.exits(ties)
        present = _rank_by_exit(present, exits)
    else:
        present = _rank_by_points(stage, rows, present, decided)
    return present + [row for row in rows.values() if row.entrant in gone]


def _rank_by_exit(rows: list[Row], exits: Mapping[int, tuple[int, ...]]) -> list[Row]:
    """Those who went out together share a rank, but first place is only ever one entrant's."""
    rows = sorted(rows, key=lambda row: exits.get(row.entrant, ()))
    alive = sum(row.entrant not in exits for row in rows)
    for place, row in enumerate(rows):
        if row.entrant in exits or alive == 1:
            is_level = place > 1 and exits.get(rows[place - 1].entrant) == exits.get(row.entrant)
            row.rank = rows[place - 1].rank if is_level else place + 1
    return rows


def _rank_by_points(
    stage: Stage, rows: Mapping[int, Row], present: list[Row], ties: Sequence[Tie]
) -> list[Row]:
    """Points, then the tie-breaks, then the points of single matches, then the higher seed."""
    cards = _cards(stage, list(rows), ties, rows.keys() - {row.entrant for row in present})
    between: dict[tuple[int, int], list[float]] = defaultdict(list)
    for tie in ties:
        for one, other in combinations(tie.entrants, 2):
            between[one, other].append(tie.points_against(one, other))
            between[other, one].append(tie.points_against(other, one))
    levels = _split(present, {row.entrant: row.points for row in present})
    for tie_break in stage.chosen_tie_breaks:
        if tie_break == TieBreak.HEAD_TO_HEAD:
            levels = [part for level in levels for part in _head_to_head(level, between)]
            continue
        values = card_values(tie_break, cards)
        for entrant, row in rows.items():
            # At a table of several, a card has a line for each rival, and a win means beating all.
            value = row.wins if tie_break == TieBreak.WINS else exact(values[entrant])
            row.tie_breaks[tie_break] = values[entrant] = value
        levels = [part for level in levels for part in _split(level, values)]
    ranked = [row for level in levels for row in sorted(level, key=lambda row: -row.score)]
    for rank, row in enumerate(ranked, 1):
        row.rank = rank
    return ranked


def _split(level: list[Row], values: Mapping[int, float]) -> list[list[Row]]:
    ordered = sorted(level, key=lambda row: -values[row.entrant])
    return [list(part) for _, part in groupby(ordered, key=lambda row: values[row.entrant])]


def _head_to_head(
    level: list[Row], between: Mapping[tuple[int, int], list[float]]
) -> list[list[Row]]:
    """Applies only if they have all met, and again to any that it leaves level."""
    entrants = [row.entrant for row in level]
    if len(level) < 2 or any(pair not in between for pair in combinations(entrants, 2)):
        return [level]
    means = {
        (one, other): sum(between[one, other]) / len(between[one, other])
        for one in entrants
        for other in entrants
        if other != one
    }
    values = {one: exact(sum(means.get((one, other), 0) for other in entrants)) for one in entrants}
    for row in level:
        row.tie_breaks.setdefault(TieBreak.HEAD_TO_HEAD, values[row.entrant])
    parts = _split(level, values)
    return parts if len(parts) == 1 else [p for part in parts for p in _head_to_head(part, between)]


def _cards(
    stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int]
) -> dict[int, list[Encounter]]:
    cards: dict[int, list[Encounter]] = {entrant: [] for entrant in field}
    for tie in sorted(ties, key=lambda tie: tie.round):
        absent = tie.result.absent if tie.result else frozenset()
        for entrant in tie.entrants:
            # Where the pairings are fixed beforehand, a forfeit counts as any other result.
            if stage.format == Format.SWISS and (absent or tie.is_bye):
                cards[entrant].append(Encounter(tie.points(entrant), None, entrant in absent))
            else:
                rivals = (rival for rival in tie.entrants if rival != entrant)
                cards[entrant] += [Encounter(tie.points_against(entrant, r), r) for r in rivals]
    if stage.format == Format.SWISS:
        for entrant in gone:
            missed = last_round(ties) - len(cards[entrant])
            cards[entrant] += [Encounter(0, None, stayed_away=True)] * missed
    return cards
