"""Actions as ints. They are decimal, so that they can be read: 81217 is ATTACK from 12 to 17."""

from typing import Final

# The values of TactigoniumAction.Kind.
CHOOSE_LEADER: Final = 1
PLACE: Final = 2
MOVE: Final = 3
DASH: Final = 4
SWAP: Final = 5
MANEUVER: Final = 6
SENTRY_SWAP: Final = 7
ATTACK: Final = 8
DIAGONAL_ATTACK: Final = 9
REVEAL_GENERAL: Final = 10
REVIVE: Final = 11
DECLINE_REVIVAL: Final = 12
END_TURN: Final = 13
PASS: Final = 14

MOVES: Final = (MOVE, DASH)
SWAPS: Final = (SWAP, MANEUVER, SENTRY_SWAP)
ATTACKS: Final = (ATTACK, DIAGONAL_ATTACK)


def pack(kind: int, first: int = 0, target: int = 0) -> int:
    """`first` is the origin square, or else the card's number or the Leader."""
    return kind * 10_000 + first * 100 + target


def unpack(action: int) -> tuple[int, int, int]:
    """(kind, first, target)."""
    return action // 10_000, action // 100 % 100, action % 100
