"""The Order that is being spent."""

from typing import NamedTuple

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.grid.cells import NOWHERE


class Declaration(NamedTuple):
    """The Active Miner's second Skill, or an ARO."""

    unit: int
    verb: Verb  # MOVE, IDLE, EVADE, ATTACK or USE
    means: str = ""  # the weapon or the Skill
    cell: int = NOWHERE  # where on its path the Active Miner attacks or is attacked; a Skill's cell
    targets: tuple[int, ...] = ()  # of the Active Miner's Attack, one for each die


class Find(NamedTuple):
    """A Tool equipped during the Order, which counts only from that place in the path on."""

    tool: str
    place: int


@mypyc_attr(serializable=True)
class Order:
    def __init__(self, unit: int, path: tuple[int, ...]) -> None:
        self.unit = unit
        self.path = path  # over both Moves, from the cell where it was activated
        self.steps_left = 0
        self.has_stepped = False  # in this Move
        self.rested = False  # a Move had no steps, which cancels States
        self.is_extracting = False
        self.finds: tuple[Find, ...] = ()
        self.declarations: tuple[Declaration, ...] = ()
        self.beast_reacted = False
        self.attack_card = ""  # of the MegaBeast's ARO, unless that is its Skill

    def clone(self) -> "Order":
        twin = Order(self.unit, self.path)
        twin.steps_left = self.steps_left
        twin.has_stepped = self.has_stepped
        twin.rested = self.rested
        twin.is_extracting = self.is_extracting
        twin.finds = self.finds
        twin.declarations = self.declarations
        twin.beast_reacted = self.beast_reacted
        twin.attack_card = self.attack_card
        return twin

    @property
    def cells(self) -> list[int]:
        """Lists each cell of the path once, the latest first."""
        cells: list[int] = []
        for cell in reversed(self.path):
            if cell not in cells:
                cells.append(cell)
        return cells

    def declaration_of(self, unit: int) -> Declaration | None:
        for declared in self.declarations:
            if declared.unit == unit:
                return declared
        return None

    def declared_by(self, unit: int) -> Declaration:
        """Returns the declaration of a unit that is known to have made one."""
        declared = self.declaration_of(unit)
        assert declared is not None
        return declared

    def declare(self, declared: Declaration) -> None:
        """Adds a declaration, or replaces the one that its unit has already made."""
        if self.declaration_of(declared.unit) is None:
            self.declarations += (declared,)
        else:
            self.declarations = tuple(
                [declared if each.unit == declared.unit else each for each in self.declarations]
            )
