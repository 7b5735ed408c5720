"""Where a card can go from each square of an empty board.

Closed and closing rows are settled here, once, so that listing actions need not think of them.
"""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

from botfray.games.tactigonium.grid import (
    CLOSING_ROUNDS,
    COLUMNS,
    ROWS,
    SQUARES,
    closed_rows,
    column_of,
    depth_of,
    row_of,
)

_STRAIGHT: Final = ((1, 0), (0, -1), (0, 1), (-1, 0))  # (rows, columns)
_DIAGONAL: Final = ((1, -1), (1, 1), (-1, -1), (-1, 1))


@mypyc_attr(serializable=True)
class Extent:
    """The part of the board that is left in some round."""

    def __init__(self, closed: int, closing: bool) -> None:
        self.closed = closed
        self.closing = closing

    def is_open(self, square: int) -> bool:
        """Whether a card may arrive there from any other row."""
        return depth_of(square) >= self.closed + int(self.closing)

    def can_enter(self, origin: int, target: int) -> bool:
        return self.is_open(target) or row_of(origin) == row_of(target)

    def can_swap(self, origin: int, target: int) -> bool:
        """For two squares that are still on the board."""
        if not self.closing:
            return True
        return self.can_enter(origin, target) and self.can_enter(target, origin)

    def ray(self, origin: int, rows: int, columns: int) -> list[int]:
        """The squares that can be entered in one direction, nearest first."""
        squares: list[int] = []
        row, column = row_of(origin) + rows, column_of(origin) + columns
        while 0 <= row < ROWS and 0 <= column < COLUMNS:
            square = row * COLUMNS + column
            if not self.can_enter(origin, square):
                break
            squares.append(square)
            row, column = row + rows, column + columns
        return squares


@mypyc_attr(serializable=True)
class Reach:
    """The squares that a card can enter from one square."""

    def __init__(self, extent: Extent, origin: int) -> None:
        rays = [extent.ray(origin, rows, columns) for rows, columns in _STRAIGHT]
        slants = [extent.ray(origin, rows, columns) for rows, columns in _DIAGONAL]
        self.rays: list[list[int]] = [ray for ray in rays if ray]
        self.straight: list[int] = [ray[0] for ray in self.rays]
        self.diagonal: list[int] = [ray[0] for ray in slants if ray]
        self.two_away: list[int] = [
            ray[1] for ray in self.rays if len(ray) > 1 and extent.can_swap(origin, ray[1])
        ]


@mypyc_attr(serializable=True)
class Terrain:
    """An extent, and the reach of each square within it."""

    def __init__(self, closed: int, closing: bool) -> None:
        self.extent = Extent(closed, closing)
        self.reach: list[Reach] = [Reach(self.extent, square) for square in range(SQUARES)]


@cache
def terrain_in(round: int) -> Terrain:
    return _terrain(closed_rows(round), round in CLOSING_ROUNDS)


@cache
def _terrain(closed: int, closing: bool) -> Terrain:
    return Terrain(closed, closing)
