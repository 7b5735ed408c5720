"""The board that the search plays on, which says how each change alters the evaluation.

Sets of squares are bitboards. All values are in points of strength, and good for our side when
they are positive, unless a function says otherwise.
"""

from typing import Final

from mypy_extensions import i64, mypyc_attr

from botfray.games.tactigonium.cards import BOMB, SCOUT, UNKNOWN
from botfray.games.tactigonium.grid import SQUARES, column_of, row_of

OURS: Final = 0
THEIRS: Final = 1
NEITHER: Final = 2

# How far apart two squares are: straight neighbours, diagonal ones, and then 2, 3 and 4 steps.
STRAIGHT: Final = 0
DIAGONAL: Final = 1
SPACINGS: Final = 5


def _spacing(square: int, other: int) -> int:
    rows, columns = abs(row_of(square) - row_of(other)), abs(column_of(square) - column_of(other))
    if rows == columns == 1:
        return DIAGONAL
    return STRAIGHT if rows + columns == 1 else rows + columns or SPACINGS


def _masks(least: int, most: int) -> list[int]:
    return [
        sum([1 << other for other in range(SQUARES) if least <= _spacing(square, other) <= most])
        for square in range(SQUARES)
    ]


_SPACING: Final = bytes([_spacing(a, b) for a in range(SQUARES) for b in range(SQUARES)])
_NEARBY: Final = _masks(STRAIGHT, SPACINGS - 1)
STRAIGHT_NEIGHBOURS: Final = _masks(STRAIGHT, STRAIGHT)
ALL_NEIGHBOURS: Final = _masks(STRAIGHT, DIAGONAL)
# Powers of two all leave different remainders by 67, which finds a bit with no loop.
_REMAINDERS: Final = {(1 << square) % 67: square for square in range(SQUARES)}
_SQUARE_BY_REMAINDER: Final = bytes([_REMAINDERS.get(each, 0) for each in range(67)])


def first_square(squares: i64) -> i64:
    return _SQUARE_BY_REMAINDER[(squares & -squares) % 67]


def bit(square: i64) -> i64:
    one: i64 = 1
    return one << square


class Piece:
    """A card as the search sees it. When a card turns face up, another piece takes its place."""

    def __init__(self, side: i64, index: i64, odds: list[tuple[int, float]]) -> None:
        self.side = side
        self.index = index  # among the pieces of its side
        self.odds = odds  # each number that it may have, with the chance of that
        self.number: i64 = odds[0][0] if len(odds) == 1 else UNKNOWN
        self.can_move = dict(odds).get(BOMB, 0.0) < 0.5
        self.is_face_down = False
        self.shield_spent = False
        self.secrecy = 0.0  # what its side would lose if it turned face up
        self.worths: list[float] = []  # by square
        # What an enemy nearby adds, by `SPACINGS * enemy.index + spacing`.
        self.tensions: list[float] = []
        # By enemy: what its side expects to gain from an attack.
        self.appetites: list[float] = []


EMPTY: Final = Piece(NEITHER, 0, [])


@mypyc_attr(acyclic=True)
class Move:
    """A step or a swap, with what it gains at once for the side that makes it."""

    def __init__(self, origin: i64, target: i64, gain: float) -> None:
        self.origin = origin
        self.target = target
        self.gain = gain


class Board:
    def __init__(self) -> None:
        self.pieces = [EMPTY] * SQUARES
        self.ours: i64 = 0
        self.theirs: i64 = 0
        self._standings = [0.0] * SQUARES  # scratch space for `quiet_moves`

    def squares_of(self, side: i64) -> i64:
        return self.ours if side == OURS else self.theirs

    def put(self, square: i64, piece: Piece) -> None:
        mask = bit(square)
        self.pieces[square] = piece
        self.ours = self.ours | mask if piece.side == OURS else self.ours & ~mask
        self.theirs = self.theirs | mask if piece.side == THEIRS else self.theirs & ~mask

    def replace(self, square: i64, piece: Piece) -> float:
        """Puts a piece on a square, and returns the change in the evaluation."""
        before = self.standing(self.pieces[square], square)
        self.put(square, piece)
        return self.standing(piece, square) - before

    def standing(self, piece: Piece, square: i64) -> float:
        """Returns all that a piece on that square would add to the evaluation."""
        if piece is EMPTY:
            return 0.0
        total, tensions, pieces = piece.worths[square], piece.tensions, self.pieces
        enemies: i64 = _NEARBY[square]
        enemies &= self.squares_of(1 - piece.side)
        row: i64 = square * SQUARES
        while enemies:
            other = first_square(enemies)
            enemies &= enemies - 1
            spacing: i64 = _SPACING[row + other]
            total += tensions[SPACINGS * pieces[other].index + spacing]
        return total

    def quiet_moves(self, side: i64, open_squares: i64, least_gain: float) -> list[Move]:
        """Lists the side's steps and swaps within the open squares that gain more than a bound."""
        found: list[Move] = []
        pieces, standings = self.pieces, self._standings
        sign = 1.0 if side == OURS else -1.0
        empty = open_squares & ~(self.ours | self.theirs)
        partners: i64 = 0  # the pieces so far, so that each swap is listed once
        left = self.squares_of(side)
        while left:
            origin = first_square(left)
            left &= left - 1
            piece = pieces[origin]
            if not piece.can_move:
                continue
            here = self.standing(piece, origin)
            targets: i64 = STRAIGHT_NEIGHBOURS[origin]
            targets &= empty
            while targets:
                target = first_square(targets)
                targets &= targets - 1
                if piece.number == SCOUT:
                    target = _slide_end(origin, target, empty)
                gain = sign * (self.standing(piece, target) - here)
                if gain > least_gain:
                    found.append(Move(origin, target, gain))
            if not open_squares & bit(origin):
                continue
            standings[origin] = here
            targets = ALL_NEIGHBOURS[origin]
            targets &= partners
            partners |= bit(origin)
            while targets:
                target = first_square(targets)
                targets &= targets - 1
                other = pieces[target]
                if other is not piece:
                    after = self.standing(piece, target) + self.standing(other, origin)
                    gain = sign * (after - here - standings[target])
                    if gain > least_gain:
                        found.append(Move(origin, target, gain))
        return found


def _slide_end(origin: i64, first: i64, empty: i64) -> i64:
    step, end = first - origin, first
    while end + step >= 0:
        beside: i64 = STRAIGHT_NEIGHBOURS[end]
        if not beside & empty & bit(end + step):
            break
        end += step
    return end
