"""The MegaBeast: where it is, what it sees and how dangerous each side is."""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tag_raid.data.beasts import BeastEvent, Level, Species
from botfray.games.tag_raid.data.vocabulary import Boost
from botfray.games.tag_raid.grid.cells import NOWHERE, distance, sides_towards
from botfray.games.tag_raid.position.components import Deck

# An Angle of Vision of n sides is the first n of these, counted clockwise from the facing.
_VISION: Final = (0, 1, 5, 2, 4, 3)


@mypyc_attr(serializable=True)
class Beast:
    def __init__(self, species: Species, age: int, events: Deck, attacks: Deck) -> None:
        self.species = species
        self.age = age  # its place in LEVELS
        self.level: Level = species.levels[age]
        self.events = events
        self.attacks = attacks
        self.wounds = self.level.wounds
        self.rage = 0  # Rage Levels reached
        self.is_present = False
        self.hole = NOWHERE  # while it is away, where its Exit Token lies
        self.facing = 0
        self.behavior: BeastEvent | None = None

    def clone(self) -> "Beast":
        twin = Beast(self.species, self.age, self.events, self.attacks)
        twin.wounds = self.wounds
        twin.rage = self.rage
        twin.is_present = self.is_present
        twin.hole = self.hole
        twin.facing = self.facing
        twin.behavior = self.behavior
        return twin

    def boosts(self) -> list[Boost]:
        boosts = [self.level.boost] + [rage.boost for rage in self.level.rage[: self.rage]]
        return boosts if self.behavior is None else [*boosts, self.behavior.boost]

    def range_to(self, cell: int) -> int:
        """Returns the distance to a cell from the nearest of the MegaBeast's seven."""
        return distance(self.hole, cell) - 1

    def touches(self, cell: int) -> bool:
        return self.is_present and self.range_to(cell) == 1

    def sides_in_view(self, facing: int) -> list[int]:
        count = 6 if self.behavior is None else self.behavior.vision
        return [(facing + turn) % 6 for turn in _VISION[:count]]

    def is_looking_at(self, cell: int) -> bool:
        in_view, sides = self.sides_in_view(self.facing), sides_towards(self.hole, cell)
        return sides[0] in in_view or sides[-1] in in_view

    def threats(self) -> list[int]:
        """Returns each side's Threat Level: red in view, yellow beside that, else green."""
        vision = 6 if self.behavior is None else self.behavior.vision
        bonus = sum([boost.threat for boost in self.boosts()])
        threats = [max(0, threat + bonus) for threat in self.level.threat]
        return [threats[colour] for colour in _colours(self.facing, vision)]

    def threat_towards(self, cell: int) -> int:
        threats = self.threats()
        return max([threats[side] for side in sides_towards(self.hole, cell)])

    @property
    def frontal_threat(self) -> int:
        return self.threats()[self.facing]


@cache
def _colours(facing: int, vision: int) -> list[int]:
    """Returns each side's colour: 0 for red, 1 for yellow and 2 for green."""
    in_view = [(facing + turn) % 6 for turn in _VISION[:vision]]
    beside = [(side + turn) % 6 for side in in_view for turn in (1, 5)]
    return [0 if side in in_view else 1 if side in beside else 2 for side in range(6)]
