"""What stays fixed for a whole match: the board's geometry, the options and the pack's numbers."""

from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

from botfray.rules.setup import Setup

NOWHERE: Final = -1
COLUMN_NAMES: Final = "abcdefg"

Line = tuple[int, int, int]  # squares, lowest first

TEAMS: Final = "teams"
ROUNDS: Final = "rounds"
TEAM_LINES: Final = "team_lines"
PARTNER_TIES: Final = "partner_ties"


@mypyc_attr(serializable=True)
class Grid:
    """The squares of a board, with each one's name, neighbours and lines of three."""

    def __init__(self, size: int, archer_range: int) -> None:
        self.size = size
        squares = range(size * size)
        # These lists are indexed by square.
        self.names = [f"{COLUMN_NAMES[square % size]}{square // size + 1}" for square in squares]
        self.neighbours = [self._within(square, 1) for square in squares]
        self.in_range = [self._within(square, archer_range) for square in squares]
        lines = self._lines()
        self.lines_through = [[line for line in lines if square in line] for square in squares]
        self.lines = lines

    def _within(self, origin: int, steps: int) -> list[int]:
        """Returns the other squares that a chess king reaches in that many steps."""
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


@mypyc_attr(serializable=True)
class MatchConfig:
    """The numbers that a match is played by, gathered from its variant, options and data pack."""

    def __init__(self, setup: Setup) -> None:
        assert setup.pack is not None
        pack = setup.pack.data
        seats = range(setup.seats)
        self.sides = setup.sides
        # opponents[a][b] says whether seats a and b are on different sides.
        self.opponents = [[other != side for other in setup.sides] for side in setup.sides]
        # The turn order for each seat that can go first.
        self.turn_orders = [[*seats[first:], *seats[:first]] for first in seats]
        self.rounds = setup.number(ROUNDS)
        self.partner_ties = setup.variant == TEAMS and setup.flag(PARTNER_TIES)
        self.grid = grid_of(getattr(pack.board_size, setup.variant), pack.archer_range)
        self.line_points: int = pack.line_points
        self.stack_points: int = pack.stack_points
        # These two lists are indexed by unit.
        self.values: list[int] = [0, pack.swordsman.value, pack.archer.value, pack.shield.value]
        self.supply: list[int] = [0, pack.swordsman.supply, pack.archer.supply, pack.shield.supply]
        # By seat: the seats whose units count towards its lines.
        together = setup.variant == TEAMS and setup.flag(TEAM_LINES)
        self.line_mates: list[list[int]] = [
            [seat, (seat + 2) % 4] if together else [seat] for seat in seats
        ]
