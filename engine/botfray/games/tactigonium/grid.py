"""The board: its squares, the rounds in which rows close, and where a card can go from each square.

`Terrain` allows for closed and closing rows once, so that listing actions need not check them.
"""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

COLUMNS: Final = 5
ROWS: Final = 9
SQUARES: Final = COLUMNS * ROWS
HOME_ROWS: Final = 3
NOWHERE: Final = -1

CLOSING_ROUNDS: Final = (60, 80, 100)
LAST_ROUND: Final = 120

SQUARE_NAMES: Final = tuple(f"{column}{row + 1}" for row in range(ROWS) for column in "abcde")

# By seat, in the order of placement: from its back row forward, and from its own left.
HOME_SQUARES: Final = (
    tuple(range(HOME_ROWS * COLUMNS)),
    tuple(SQUARES - 1 - square for square in range(HOME_ROWS * COLUMNS)),
)

_STRAIGHT: Final = ((1, 0), (0, -1), (0, 1), (-1, 0))  # (rows, columns)
_DIAGONAL: Final = ((1, -1), (1, 1), (-1, -1), (-1, 1))


def row_of(square: int) -> int:
    return square // COLUMNS


def column_of(square: int) -> int:
    return square % COLUMNS


def depth_of(square: int) -> int:
    """Returns how many rows lie between the square and the nearer end of the board."""
    return min(row_of(square), ROWS - 1 - row_of(square))


def closed_rows(round: int) -> int:
    """Returns how many rows are closed at each end in that round."""
    return sum([round > last for last in CLOSING_ROUNDS])


@mypyc_attr(serializable=True)
class Extent:
    """The part of the board that is left in some round."""

    def __init__(self, closed: int, closing: bool) -> None:
        self.closed = closed
        self.closing = closing

    def is_open(self, square: int) -> bool:
        """Says whether a card may enter the square from another row."""
        return depth_of(square) >= self.closed + int(self.closing)

    def can_enter(self, origin: int, target: int) -> bool:
        return self.is_open(target) or row_of(origin) == row_of(target)

    def can_swap(self, origin: int, target: int) -> bool:
        """Says whether the cards on two squares that are still on the board may change places."""
        if not self.closing:
            return True
        return self.can_enter(origin, target) and self.can_enter(target, origin)

    def ray(self, origin: int, rows: int, columns: int) -> list[int]:
        """Returns the squares that can be entered in one direction, nearest first."""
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
