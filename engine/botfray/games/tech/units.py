"""The three types of unit, and which beats which."""

from typing import Final

from mypy_extensions import mypyc_attr

# Units and results have the values of their enums in tech.proto.
NO_UNIT: Final = 0
SWORDSMAN: Final = 1
ARCHER: Final = 2
SHIELD: Final = 3
UNITS: Final = (SWORDSMAN, ARCHER, SHIELD)
UNIT_NAMES: Final = ("", "Swordsman", "Archer", "Shield")

UNOPPOSED: Final = 1
WON: Final = 2
LOST: Final = 3
TIED: Final = 4

FULL_STACK: Final = 3

_BEATEN_BY: Final = {SHIELD: SWORDSMAN, ARCHER: SHIELD, SWORDSMAN: ARCHER}


@mypyc_attr(serializable=True)
class Piece:
    """A unit or a stack on a square. It never changes, so clones of a state can share it."""

    def __init__(self, seat: int, unit: int, height: int = 1) -> None:
        self.seat = seat
        self.unit = unit
        self.height = height
        # The types that can capture or kill it. A stack is safe from all.
        self.falls_to: tuple[int, ...] = (unit, _BEATEN_BY[unit]) if height == 1 else ()


def resolve_clash(unit: int, contenders: list[int]) -> int:
    """Returns one unit's result. `contenders` are all units picked for its square, itself too."""
    if len(contenders) == 1:
        return UNOPPOSED
    if len(set(contenders)) != 2:
        return TIED
    if _BEATEN_BY[unit] in contenders:
        return LOST
    return WON if contenders.count(unit) == 1 else TIED


def name_units(unit: int, count: int = 1) -> str:
    """Returns words such as "an Archer" or "2 Shields". Only Shields come in groups."""
    if count > 1:
        return f"{count} Shields"
    return f"{'an' if unit == ARCHER else 'a'} {UNIT_NAMES[unit]}"
