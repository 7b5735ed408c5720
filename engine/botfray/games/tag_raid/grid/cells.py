"""The fine hex grid, and the flowers of seven cells that stand for the book's Hexagons.

A cell at axial coordinates (q, r) has the number 32 * (r + 16) + q + 16. q grows to the east and
r to the south-east. A Hexagon goes by the number of its centre cell.
"""

from collections.abc import Collection
from functools import cache
from typing import Final

_WIDTH: Final = 32
_ORIGIN: Final = 16
CELL_COUNT: Final = _WIDTH * _WIDTH
EXTENT: Final = 15  # neither coordinate goes further from 0
NOWHERE: Final = 0

DIRECTIONS: Final = ("east", "south-east", "south-west", "west", "north-west", "north-east")
AXES: Final = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
# From a Hexagon to its neighbours: each about 19 degrees clockwise of the axis of the same index.
HEXAGON_AXES: Final = ((2, 1), (-1, 3), (-3, 2), (-2, -1), (1, -3), (3, -2))


def offset(q: int, r: int) -> int:
    """Returns what to add to a cell's number to go that far."""
    return _WIDTH * r + q


def cell_at(q: int, r: int) -> int:
    return offset(q + _ORIGIN, r + _ORIGIN)


STEPS: Final = tuple([offset(q, r) for q, r in AXES])
HEXAGON_STEPS: Final = tuple([offset(q, r) for q, r in HEXAGON_AXES])
# (q + 5r) mod 7 is 0 at every centre, and differs for each of the six petals.
_PETALS: Final = {(q + 5 * r) % 7: offset(q, r) for q, r in ((0, 0), *AXES)}


def coordinates(cell: int) -> tuple[int, int]:
    return cell % _WIDTH - _ORIGIN, cell // _WIDTH - _ORIGIN


def cell_name(cell: int) -> str:
    q, r = coordinates(cell)
    return f"({q}, {r})"


def vector(origin: int, target: int) -> tuple[int, int]:
    return target % _WIDTH - origin % _WIDTH, target // _WIDTH - origin // _WIDTH


def distance(origin: int, target: int) -> int:
    q, r = vector(origin, target)
    return (abs(q) + abs(r) + abs(q + r)) // 2


def dot(first: tuple[int, int], second: tuple[int, int]) -> int:
    """Returns twice the scalar product of two vectors, which is always a whole number."""
    return first[0] * (2 * second[0] + second[1]) + first[1] * (second[0] + 2 * second[1])


def is_in_front(origin: int, facing: int, target: int) -> bool:
    """Says whether the target is in the front arc: the half plane ahead, with its border."""
    return dot(AXES[facing], vector(origin, target)) >= 0


def _centre(cell: int) -> int:
    q, r = coordinates(cell)
    return cell - _PETALS[(q + 5 * r) % 7]


_CENTRES: Final = tuple([_centre(cell) for cell in range(CELL_COUNT)])


def hexagon_of(cell: int) -> int:
    return _CENTRES[cell]


def flower(hexagon: int) -> list[int]:
    """Returns a Hexagon's seven cells: its centre, and then one for each direction."""
    return [hexagon] + [hexagon + step for step in STEPS]


def connected(first: int, hexagons: Collection[int]) -> list[int]:
    """Returns those of the Hexagons that a chain of neighbours joins to the first."""
    reached = [first]
    for hexagon in reached:
        beside = [hexagon + step for step in HEXAGON_STEPS]
        reached.extend([other for other in beside if other in hexagons and other not in reached])
    return reached


def hexagon_distance(origin: int, target: int) -> int:
    """Returns the distance, in Hexagons, between the Hexagons that two cells are in."""
    q, r = vector(_CENTRES[origin], _CENTRES[target])
    across, down = (3 * q + r) // 7, (2 * r - q) // 7
    return (abs(across) + abs(down) + abs(across + down)) // 2


def sides_towards(hexagon: int, cell: int) -> list[int]:
    """Returns the side of a Hexagon that faces a cell, or both sides if it is on their border.

    The list is shared, so do not change it.
    """
    q, r = vector(hexagon, cell)
    return _sides_along(q, r)


@cache
def _sides_along(q: int, r: int) -> list[int]:
    alignments = [dot(axis, (q, r)) for axis in HEXAGON_AXES]
    best = max(alignments)
    return [side for side in range(6) if alignments[side] == best]
