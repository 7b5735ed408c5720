"""The squares of a board, and how they lie to each other."""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

NOWHERE: Final = -1
COLUMN_NAMES: Final = "abcdefg"

Line = tuple[int, int, int]  # squares, lowest first


@mypyc_attr(serializable=True)
class Grid:
    def __init__(self, size: int, archer_range: int) -> None:
        self.size = size
        squares = range(size * size)
        # All by square.
        self.names = [f"{COLUMN_NAMES[square % size]}{square // size + 1}" for square in squares]
        self.neighbours = [self._within(square, 1) for square in squares]
        self.in_range = [self._within(square, archer_range) for square in squares]
        lines = self._lines()
        self.lines_through = [[line for line in lines if square in line] for square in squares]
        self.lines = lines

    def _within(self, origin: int, steps: int) -> list[int]:
        """The other squares that a chess king reaches in so many steps."""
        size = self.size
        return [
            square
            for square in range(size * size)
            if square != origin
            and abs(square // size - origin // size) <= steps
            and abs(square % size - origin % size) <= steps
        ]

    def _lines(self) -> list[Line]:
        size = self.size
        lines: list[Line] = []
        for start in range(size * size):
            for rows, columns in ((0, 1), (1, -1), (1, 0), (1, 1)):
                if start // size + 2 * rows < size and 0 <= start % size + 2 * columns < size:
                    step = rows * size + columns
                    lines.append((start, start + step, start + 2 * step))
        return lines


@cache
def grid_of(size: int, archer_range: int) -> Grid:
    return Grid(size, archer_range)
