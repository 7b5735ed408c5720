"""Reads a season as it stands: the table of each group, and the placings in each division."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from botfray_arena.formats.config import BRACKETS, Format, Stage
from botfray_arena.formats.stages import due_ties, qualifiers
from botfray_arena.formats.standings import Row, forfeit_disqualified, rank_group
from botfray_arena.formats.ties import Tie as PlainTie
from botfray_arena.models import Group, Participant, Season, Tie

ADVANCED = "advanced"
DISQUALIFICATION = "disqualification"


@dataclass
class GroupTable:
    """One group's ties and table.

    `stored` has the ties as they were played, and `ties` has them as they count. Pages, the API and
    exports all read `ties`, so that they agree.
    """

    group: Group
    stage: Stage
    withdrawn: set[int]
    disqualified: set[int]

    @cached_property
    def stored(self) -> list[Tie]:
        return list(self.group.ties.order_by("pk"))

    @property
    def gone(self) -> set[int]:
        return self.withdrawn | self.disqualified

    @property
    def ties(self) -> list[PlainTie]:
        played = [tie.plain() for tie in self.stored]
        return forfeit_disqualified(played, self.group.field, self.disqualified)

    @property
    def due_ties(self) -> list[PlainTie]:
        # These two checks spare reading every tie after each result.
        if self.stage.format in (Format.ROUND_ROBIN, Format.GAUNTLET):
            if self.group.ties.exists():
                return []
        elif self.stage.format not in BRACKETS and self._has_open_ties():
            return []
        return due_ties(self.stage, self.group.field, self.ties, self.gone, self.group.baselines)

    @property
    def is_played_out(self) -> bool:
        return not (self._has_open_ties() or self.due_ties)

    def _has_open_ties(self) -> bool:
        return self.group.ties.filter(is_decided=False).exists()

    def counted(self, tie: Tie) -> PlainTie:
        """Returns a tie as it counts, which a disqualification may have turned into a forfeit."""
        return forfeit_disqualified([tie.plain()], self.group.field, self.disqualified)[0]

    def decided_by(self, tie: Tie) -> str:
        """Returns a `Tie.Decider`, or DISQUALIFICATION if one has changed the tie's result."""
        return tie.decided_by if self.counted(tie) == tie.plain() else DISQUALIFICATION

    @cached_property
    def rows(self) -> list[Row]:
        return rank_group(self.stage, self.group.field, self.ties, self.gone)

    def at_next_draw(self) -> "GroupTable":
        """Returns the table as it was when the next stage was drawn from it."""
        group = self.group
        then = replace(self, withdrawn=set(group.withdrawn), disqualified=set(group.disqualified))
        then.stored = self.stored
        return then


@dataclass(frozen=True)
class Placing:
    """A line of the standings. `row` has the participant's figures in `group`."""

    rank: int | None
    participant: Participant
    group: Group
    row: Row
    move: str  # ADVANCED, a change of division, or empty


class Standings:
    """A snapshot of a season's participants, groups and ties.

    A large round robin has 100,000 ties. A `lazy` one reads a group's only if it is asked for them.
    """

    def __init__(self, season: Season, *, lazy: bool = False) -> None:
        self.season = season
        self._read: dict[int, Participant] = {}
        left = season.participants.exclude(status=Participant.Status.PLAYING)
        statuses = dict(left.values_list("pk", "status"))
        self.gone = set(statuses)
        disqualified = {
            each for each, status in statuses.items() if status == Participant.Status.DISQUALIFIED
        }
        groups = list(season.groups.all())
        # Groups come in order of stage, so the furthest is the one that is kept.
        self._reached = {entrant: group.stage for group in groups for entrant in group.field}
        self._latest = {group.division: group.stage for group in groups}
        self.divisions = sorted(self._latest)
        self.groups = []
        for group in groups:
            # One who withdraws after a stage is over keeps its place in that stage's table.
            withdrawn = set(group.withdrawn) if self.has_next_stage(group) else self.gone
            stage = season.config.stages[group.stage - 1]
            self.groups.append(GroupTable(group, stage, withdrawn - disqualified, disqualified))
        if not lazy:
            stored = defaultdict(list)
            for tie in Tie.objects.filter(group__in=groups).order_by("pk"):
                stored[tie.group_id].append(tie)
            for table in self.groups:
                table.stored = stored[table.group.pk]

    @cached_property
    def participants(self) -> dict[int, Participant]:
        everyone = self.season.participants.select_related("bot__owner", "version__bot__owner")
        self._read = {each.pk: each for each in everyone}
        return self._read

    def some_participants(self, entrants: Iterable[int]) -> dict[int, Participant]:
        """Returns these participants, in this order, without reading the others."""
        wanted = list(entrants)
        if missing := set(wanted) - self._read.keys():
            found = self.season.participants.filter(pk__in=missing)
            related = found.select_related("bot__owner", "version__bot__owner")
            self._read |= {each.pk: each for each in related}
        return {each: self._read[each] for each in wanted}

    def has_next_stage(self, group: Group) -> bool:
        """Returns whether the stage after this group's has been drawn."""
        return group.stage < self._latest[group.division]

    def table_of(self, tie: Tie) -> GroupTable:
        return next(table for table in self.groups if table.group.pk == tie.group_id)

    def stage(self, division: int, number: int) -> list[GroupTable]:
        """Returns the tables of one stage of a division."""
        return [t for t in self.groups if (t.group.division, t.group.stage) == (division, number)]

    def latest_groups(self, division: int) -> list[GroupTable]:
        """Returns the tables of the last stage to have been drawn in a division."""
        return self.stage(division, self._latest[division])

    def qualifiers(self, groups: list[GroupTable]) -> list[int]:
        """Returns the next stage's field, or nothing if this stage is the last or is not over."""
        stages, number = self.season.config.stages, groups[0].group.stage
        if number == len(stages) or not all(table.is_played_out for table in groups):
            return []
        orders = [[row.entrant for row in t.rows if row.entrant not in t.gone] for t in groups]
        return qualifiers(stages[number - 1], orders, stages[number])

    def is_played_out(self) -> bool:
        """Returns whether every tie is decided, and no tie or stage is still to be drawn."""
        return all(
            all(table.is_played_out for table in groups) and not self.qualifiers(groups)
            for groups in map(self.latest_groups, self.divisions)
        )

    def group_placings(self, table: GroupTable) -> list[Placing]:
        return [self._placing(row.rank, table.group, row) for row in table.rows]

    def placings(self, division: int) -> list[Placing]:
        """Returns the overall order of a division.

        Whoever reached a later stage is ahead. Groups of one stage are merged by rank, and then by
        points.
        """
        furthest = {
            row.entrant: (table.group, row)
            for table in self.groups
            if table.group.division == division
            for row in table.rows
        }

        def merit(group: Group, row: Row) -> tuple[float, ...]:
            return row.entrant in self.gone, -group.stage, row.rank or 0

        placings: list[Placing] = []
        for group, row in sorted(furthest.values(), key=lambda at: (*merit(*at), -at[1].points)):
            rank: int | None = len(placings) + 1
            if row.rank is None or row.entrant in self.gone:
                rank = None
            elif placings and (placings[-1].group, placings[-1].row.rank) == (group, row.rank):
                rank = placings[-1].rank
            placings.append(self._placing(rank, group, row))
        return placings

    def all_placings(self) -> list[Placing]:
        return [placing for division in self.divisions for placing in self.placings(division)]

    def _placing(self, rank: int | None, group: Group, row: Row) -> Placing:
        participant = self.participants[row.entrant]
        move = "" if participant.move == Participant.Move.STAYS else participant.move
        if self._reached[row.entrant] > group.stage:
            move = ADVANCED
        return Placing(rank, participant, group, row, move)
