"""Line of Fire, Silhouette Contact and Partial Cover."""

from botfray.games.tag_raid.data.sheets import Sheet
from botfray.games.tag_raid.grid.board import Line
from botfray.games.tag_raid.grid.cells import is_in_front
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit


class Scene:
    """The table at one moment of an Order: with the Active Miner, `mover`, on `cell`.

    Everything happens at once, so an Attack by or on that Miner may use any moment of its path.
    """

    def __init__(self, raid: Raid, mover: Unit, cell: int) -> None:
        self.raid = raid
        self.mover = mover
        self.cell = cell
        self._models = 1 << cell
        self._barriers = 0
        for unit in raid.units:
            if unit.kind == "cover":
                self._barriers |= 1 << unit.cell
            elif unit is not mover and unit.kind != "charge":
                self._models |= 1 << unit.cell

    def where(self, unit: Unit) -> int:
        return self.cell if unit is self.mover else unit.cell

    def sheet(self, unit: Unit) -> Sheet:
        """Returns a unit's sheet, without the Tools that the mover finds later on its path."""
        order = self.raid.order
        if order is None or not order.finds or unit.id != order.unit or self.cell not in order.path:
            return unit.sheet
        tools = list(unit.tools)
        for find in order.finds:
            if self.cell not in order.path[find.place :] and find.tool in tools:
                tools.remove(find.tool)
        return self.raid.sheet_with(unit, tuple(tools))

    def touches(self, unit: Unit, cell: int) -> bool:
        return cell in self.raid.board.contacts[self.where(unit)]

    def foes_touching(self, unit: Unit) -> list[Unit]:
        """Lists the enemy Miners in contact with a Miner. A Deployable Tool has none."""
        if not unit.is_miner:
            return []
        beside = self.raid.board.contacts[self.where(unit)]
        return [
            other
            for other in self.raid.units
            if other.seat != unit.seat and other.is_miner and self.where(other) in beside
        ]

    def is_outnumbered(self, unit: Unit) -> bool:
        return len([foe for foe in self.foes_touching(unit) if foe.is_digger]) > 1

    def line(self, viewer: Unit, target: Unit) -> Line | None:
        """Returns the line between two units, whichever way they face, or None if it is blocked."""
        line = self.raid.board.line(self.where(viewer), self.where(target))
        return line if line is not None and line.is_clear_of(self._models) else None

    def sees(self, viewer: Unit, target: Unit) -> bool:
        if self.line(viewer, target) is None:
            return False
        foes = self.foes_touching(viewer)
        if foes:
            return target in foes
        if viewer is self.mover or viewer.kind == "turret":
            return True
        return is_in_front(viewer.cell, viewer.facing, self.where(target))

    def has_cover(self, target: Unit, attacker: Unit) -> bool:
        line = self.line(attacker, target)
        return line is not None and (line.cover or line.shelter & self._barriers != 0)

    def has_line_to_hole(self, hole: int) -> bool:
        """Says whether there is a clear line between the mover and a MegaBeast in that hole."""
        for line in self.raid.board.beast_lines(hole, self.cell):
            if line.is_clear_of(self._models):
                return True
        return False

    def sees_beast(self) -> bool:
        """Says whether the mover sees the MegaBeast. Beside an enemy Miner, it must touch it."""
        beast = self.raid.present_beast
        if beast is None or not self.has_line_to_hole(beast.hole):
            return False
        return beast.touches(self.cell) or not self.foes_touching(self.mover)

    def is_seen_by_beast(self) -> bool:
        beast = self.raid.present_beast
        if beast is None:
            return False
        return beast.is_looking_at(self.cell) and self.has_line_to_hole(beast.hole)


def scenes_of_order(raid: Raid) -> list[Scene]:
    """Returns a scene for each cell of the Active Miner's path, the latest first."""
    active = raid.active
    return [Scene(raid, active, cell) for cell in raid.spent_order.cells]
