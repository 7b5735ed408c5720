"""Actions as ints. They are decimal, so that they can be read: 420712 MOVEs 2 from 7 to 12."""

from typing import Final

# The values of TechAction.Kind.
PICK: Final = 1
RELOCATE: Final = 2
DEPLOY: Final = 3
MOVE: Final = 4
CAPTURE: Final = 5
STACK: Final = 6
KILL: Final = 7
PASS: Final = 8

PLACEMENTS: Final = (PICK, RELOCATE, DEPLOY)


def pack(kind: int, what: int = 0, origin: int = 0, target: int = 0) -> int:
    """`what` is the unit that is placed, or the number of units that move."""
    return kind * 100_000 + what * 10_000 + origin * 100 + target


def unpack(action: int) -> tuple[int, int, int, int]:
    """(kind, what, origin, target)."""
    return action // 100_000, action // 10_000 % 10, action // 100 % 100, action % 100
