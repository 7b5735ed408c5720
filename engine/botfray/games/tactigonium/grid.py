"""The squares, and the rounds in which rows close."""

from typing import Final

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


def row_of(square: int) -> int:
    return square // COLUMNS


def column_of(square: int) -> int:
    return square % COLUMNS


def depth_of(square: int) -> int:
    """How many rows lie between the square and the nearer end of the board."""
    return min(row_of(square), ROWS - 1 - row_of(square))


def closed_rows(round: int) -> int:
    """How many rows are gone at each end."""
    return sum([round > last for last in CLOSING_ROUNDS])
