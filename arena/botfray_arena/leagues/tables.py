"""A season as it stands: its groups, their tables, and the order of each division."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from botfray_arena.formats import standings, ties
from botfray_arena.formats.rules import Stage
from botfray_arena.models import Group, Participant, Season, Tie


@dataclass
class GroupTable:
    group: Group
    stage: Stage
    stored: list[Tie]
    gone: set[int]
    disqualified: set[int]

    @property
    def ties(self) -> list[ties.Tie]:
        plain = [tie.plain() for tie in self.stored]
        return standings.strike_out(plain, self.group.field, self.disqualified)

    @cached_property
    def rows(self) -> list[standings.Row]:
        return standings.table(self.stage, self.group.field, self.ties, self.gone)


@dataclass(frozen=True)
class Placing:
    """`row` is from the last stage that the participant reached."""

    rank: int | None
    participant: Participant
    group: Group
    row: standings.Row


class Tables:
    """Read in three queries, and not kept up to date."""

    def __init__(self, season: Season) -> None:
        self.season = season
        everyone = season.participants.select_related("bot__owner", "version__bot__owner")
        self.participants = {each.pk: each for each in everyone}
        self.gone = {each.pk for each in everyone if each.is_gone}
        struck = {each.pk for each in everyone if each.status == Participant.Status.DISQUALIFIED}
        stored = defaultdict(list)
        for tie in Tie.objects.filter(group__season=season).order_by("pk"):
            stored[tie.group_id].append(tie)
        stages = season.charter.stages
        self.groups = [
            GroupTable(group, stages[group.stage - 1], stored[group.pk], self.gone, struck)
            for group in season.groups.all()
        ]
        self.divisions = sorted({table.group.division for table in self.groups})

    def latest_groups(self, division: int) -> list[GroupTable]:
        groups = [table for table in self.groups if table.group.division == division]
        return [table for table in groups if table.group.stage == groups[-1].group.stage]

    def placings(self, division: int) -> list[Placing]:
        """Who reached a later stage is ahead. Groups are merged by rank, and then by points."""
        furthest = {
            row.entrant: (table.group, row)
            for table in self.groups
            if table.group.division == division
            for row in table.rows
        }

        def merit(group: Group, row: standings.Row) -> tuple[float, ...]:
            return row.entrant in self.gone, -group.stage, row.rank or 0

        placings: list[Placing] = []
        for group, row in sorted(furthest.values(), key=lambda at: (*merit(*at), -at[1].points)):
            rank: int | None = len(placings) + 1
            if row.rank is None:
                rank = None
            elif placings and (placings[-1].group, placings[-1].row.rank) == (group, row.rank):
                rank = placings[-1].rank
            placings.append(Placing(rank, self.participants[row.entrant], group, row))
        return placings

    def all_placings(self) -> list[Placing]:
        return [placing for division in self.divisions for placing in self.placings(division)]
