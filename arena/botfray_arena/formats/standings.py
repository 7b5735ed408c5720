"""Ranks the entrants of one group.

Tie-breaks follow FIDE's regulations of September 2023 (C.07).
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, combinations, groupby

from botfray_arena.formats import brackets, heats
from botfray_arena.formats.config import BRACKETS, Format, Stage, TieBreak
from botfray_arena.formats.ties import Field, Tie, decide_tie, exact, last_round


@dataclass
class Row:
    """An entrant's line in a group's table.

    Wins, draws and losses count ties. `score` is the sum of its points in single matches.
    """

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


@dataclass(frozen=True)
class Encounter:
    """One result in an entrant's record. A round that it did not play has no opponent."""

    points: float
    opponent: int | None = None
    stayed_away: bool = False  # it forfeited or had withdrawn, rather than having a bye


def forfeit_disqualified(
    ties: Sequence[Tie], field: Field, disqualified: Collection[int]
) -> list[Tie]:
    """Returns the ties with the results of disqualified entrants turned into forfeits.

    Knockout ties are left as they were played, because later ties were drawn from them.
    """
    counted = []
    for tie in ties:
        if tie.result and not tie.through and any(each in disqualified for each in tie.entrants):
            scores = {each: tie.score(each) for each in tie.entrants if each not in disqualified}
            tie = replace(
                tie, result=decide_tie(tie, field, [scores], tie.result.absent, disqualified)
            )
        counted.append(tie)
    return counted


def rank_group(
    stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int] = ()
) -> list[Row]:
    """Returns a group's table, best first, with the entrants who have left at the end."""
    decided = [tie for tie in ties if tie.result]
    rows = {entrant: Row(entrant) for entrant in field}
    for tie in decided:
        # A gauntlet's baselines are not in the field.
        for entrant in filter(rows.__contains__, tie.entrants):
            row, points = rows[entrant], tie.points(entrant)
            row.points += points
            row.score += tie.score(entrant)
            row.wins += points == 1
            row.draws += 0 < points < 1
            row.losses += points == 0
    for row in rows.values():
        row.score = exact(row.score)
        row.points = row.score if stage.is_gauntlet else exact(row.points)
    present = [row for row in rows.values() if row.entrant not in gone]
    if stage.is_knockout:
        is_bracket = stage.format in BRACKETS
        exits = brackets.exits(stage, field, ties) if is_bracket else heats.exits(ties)
        present = _rank_by_exit(present, exits)
    elif stage.is_gauntlet:
        present = _rank_by_score(present)
    else:
        present = _rank_by_points(stage, rows, present, decided)
    return present + [row for row in rows.values() if row.entrant in gone]


def _rank_by_exit(rows: list[Row], exits: Mapping[int, tuple[int, ...]]) -> list[Row]:
    """Ranks a knockout. Entrants who went out together share a rank, other than first place."""
    rows = sorted(rows, key=lambda row: exits.get(row.entrant, ()))
    alive = sum(row.entrant not in exits for row in rows)
    for place, row in enumerate(rows):
        if row.entrant in exits or alive == 1:
            is_level = place > 1 and exits.get(rows[place - 1].entrant) == exits.get(row.entrant)
            row.rank = rows[place - 1].rank if is_level else place + 1
    return rows


def _rank_by_score(rows: list[Row]) -> list[Row]:
    """Ranks a gauntlet by the points of single matches. Equal scores go by seed."""
    ranked = sorted(rows, key=lambda row: -row.score)
    for rank, row in enumerate(ranked, 1):
        row.rank = rank
    return ranked


def _rank_by_points(
    stage: Stage, rows: Mapping[int, Row], present: list[Row], ties: Sequence[Tie]
) -> list[Row]:
    """Ranks by points, then the tie-breaks, then the points of single matches, then the seed."""
    records = _records(stage, list(rows), ties, rows.keys() - {row.entrant for row in present})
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
        values = tie_break_values(tie_break, records)
        for entrant, row in rows.items():
            # In a heat, a record has a result for each rival, but a win means beating them all.
            value = row.wins if tie_break == TieBreak.WINS else exact(values[entrant])
            row.tie_breaks[tie_break] = values[entrant] = value
        levels = [part for level in levels for part in _split(level, values)]
    ranked = [row for level in levels for row in sorted(level, key=lambda row: -row.score)]
    for rank, row in enumerate(ranked, 1):
        row.rank = rank
    return ranked


def _split(level: list[Row], values: Mapping[int, float]) -> list[list[Row]]:
    """Splits rows into runs of equal value, highest first."""
    ordered = sorted(level, key=lambda row: -values[row.entrant])
    return [list(part) for _, part in groupby(ordered, key=lambda row: values[row.entrant])]


def _head_to_head(
    level: list[Row], between: Mapping[tuple[int, int], list[float]]
) -> list[list[Row]]:
    """Splits entrants who are level by their results against each other, if they have all met.

    It is applied again to any that it leaves level.
    """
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


def _records(
    stage: Stage, field: Field, ties: Sequence[Tie], gone: Collection[int]
) -> dict[int, list[Encounter]]:
    """Returns each entrant's results in order of round, from which tie-breaks are worked out."""
    records: dict[int, list[Encounter]] = {entrant: [] for entrant in field}
    for tie in sorted(ties, key=lambda tie: tie.round):
        absent = tie.result.absent if tie.result else frozenset()
        for entrant in tie.entrants:
            # Where the pairings are fixed beforehand, a forfeit counts as any other result.
            if stage.format == Format.SWISS and (absent or tie.is_bye):
                records[entrant].append(Encounter(tie.points(entrant), None, entrant in absent))
            else:
                rivals = (rival for rival in tie.entrants if rival != entrant)
                records[entrant] += [Encounter(tie.points_against(entrant, r), r) for r in rivals]
    if stage.format == Format.SWISS:
        for entrant in gone:
            missed = last_round(ties) - len(records[entrant])
            records[entrant] += [Encounter(0, None, stayed_away=True)] * missed
    return records


def tie_break_values(
    tie_break: TieBreak, records: Mapping[int, Sequence[Encounter]]
) -> dict[int, float]:
    """Returns each entrant's value of a tie-break. It serves for all but head to head."""
    adjusted = {entrant: _adjusted_score(record) for entrant, record in records.items()}
    return {entrant: _value(tie_break, record, adjusted) for entrant, record in records.items()}


def _adjusted_score(record: Sequence[Encounter]) -> float:
    """Returns an entrant's points as they count towards its opponents' tie-breaks.

    Rounds after it left for good count as draws.
    """
    came = [number for number, each in enumerate(record, 1) if not each.stayed_away]
    stayed = max(came, default=0)
    return sum(each.points for each in record[:stayed]) + (len(record) - stayed) / 2


def _value(
    tie_break: TieBreak, record: Sequence[Encounter], adjusted: Mapping[int, float]
) -> float:
    if tie_break == TieBreak.WINS:
        return sum(each.points == 1 for each in record)
    if tie_break == TieBreak.PROGRESSIVE:
        return sum(accumulate(each.points for each in record))
    # An unplayed round is taken as played against someone who ends on the entrant's own score.
    own = sum(each.points for each in record)
    strengths = [own if each.opponent is None else adjusted[each.opponent] for each in record]
    terms = strengths
    if tie_break in (TieBreak.SONNEBORN_BERGER, TieBreak.SONNEBORN_BERGER_CUT_1):
        terms = [strength * each.points for strength, each in zip(strengths, record, strict=True)]
    if not record or tie_break in (TieBreak.BUCHHOLZ, TieBreak.SONNEBORN_BERGER):
        return sum(terms)
    # The weakest opponent is cut, unless a round that the entrant stayed away from is worth more.
    _, weakest = min(zip(strengths, terms, strict=True))
    missed = [term for term, each in zip(terms, record, strict=True) if each.stayed_away]
    return sum(terms) - max(weakest, min(missed, default=0))
