"""Sets of squares as the bits of one native int, and the board's geometry in those terms.

Each row has a spare bit after it, so that a shift cannot wrap round to the next row. A square's
number among these bits is called its cell.
"""

from typing import Final

from mypy_extensions import i64

# Powers of two all leave different remainders by 67, which finds a bit with no loop.
_REMAINDERS: Final = {(1 << cell) % 67: cell for cell in range(63)}
_CELL_BY_REMAINDER: Final = bytes([_REMAINDERS.get(each, 0) for each in range(67)])


def bit(cell: i64) -> i64:
    one: i64 = 1
    return one << cell


def first_cell(cells: i64) -> i64:
    return _CELL_BY_REMAINDER[(cells & -cells) % 67]


def count(cells: i64) -> i64:
    total: i64 = 0
    while cells:
        cells &= cells - 1
        total += 1
    return total


def lines_through(cell: i64, held: i64, step: i64) -> i64:
    """Returns the first cell of each line of three held cells that has this cell and direction."""
    mask = bit(cell)
    return held & held >> step & held >> 2 * step & (mask | mask >> step | mask >> 2 * step)


def gaps(held: i64, scored: i64, step: i64) -> i64:
    """Returns the cells that would complete a line in one direction. Some may be off the board.

    `scored` has the first cell of each line that does not count.
    """
    first, second, third = held & ~scored, held >> step & ~scored, held >> 2 * step
    return second & third | (first & third) << step | (first & second) << 2 * step


class Geometry:
    def __init__(self, size: int, archer_range: int) -> None:
        self._size = size
        self._archer_range: i64 = archer_range
        self.stride: i64 = size + 1
        self.cells: i64 = 0
        self.inner: i64 = 0  # the cells that are not on the edge
        for square in range(size * size):
            self.cells |= bit(self.cell_of(square))
            if 0 < square // size < size - 1 and 0 < square % size < size - 1:
                self.inner |= bit(self.cell_of(square))

    def cell_of(self, square: int) -> int:
        return square + square // self._size

    def square_of(self, cell: int) -> int:
        return cell - cell // (self._size + 1)

    def beside(self, cells: i64) -> i64:
        """Returns the cells that are one step from any of these."""
        sides = cells << 1 | cells >> 1
        rows = sides | cells
        return (sides | rows << self.stride | rows >> self.stride) & self.cells

    def in_range(self, cells: i64) -> i64:
        """Returns the cells that an Archer on any of these can reach, and these themselves."""
        if cells:
            for _ in range(self._archer_range):
                cells |= self.beside(cells)
        return cells
