"""Movement and sight on bitboards, in which a square's number is the place of its bit."""

from functools import lru_cache
from typing import Final

from botfray.games.tactical_tech.board import STRIDE, Board
from botfray.games.tactical_tech.position import Piece

BIT: Final = [1 << square for square in range(STRIDE * STRIDE)]
FAR: Final = 40  # steps, and the distance to where no path leads


class Terrain:
    """A board with some of its passages closed. Get one from `terrain_of`."""

    def __init__(self, board: Board, closed: frozenset[int]) -> None:
        self._board = board
        self._closed = closed
        self.ground = bitboard([square for square in board.tile_of if square not in closed])
        self.passages = bitboard(list(closed))
        self._steps: dict[int, dict[int, int]] = {}

    def steps(self, origin: int, target: int) -> int:
        """Returns the steps between two squares, ignoring pieces. Tables are kept by `target`."""
        steps = self._steps.get(target)
        if steps is None:
            steps = self._steps[target] = self._board.distances([target], self._closed)
        return min(steps.get(origin, FAR), FAR)

    def sight(self, origin: int, limit: int, pieces: dict[int, Piece]) -> int:
        """Returns the squares in sight, up to and including each line's first piece."""
        seen = 0
        for line in self._board.lines(origin):
            for place in range(min(limit, len(line))):
                square = line[place]
                if square in self._closed:
                    break
                seen |= BIT[square]
                if square in pieces:
                    break
        return seen


@lru_cache(maxsize=64)
def terrain_of(board: Board, closed: frozenset[int]) -> Terrain:
    return Terrain(board, closed)


def bitboard(squares: list[int]) -> int:
    bits = 0
    for square in squares:
        bits |= BIT[square]
    return bits


def grown(bits: int) -> int:
    """Returns the squares and all their neighbours."""
    row = bits | bits << 1 | bits >> 1
    return row | row << STRIDE | row >> STRIDE


def reach(origin: int, steps: int, free: int, portals: list[int]) -> int:
    """Returns where a Unit can stop, its own square included. `free` is the empty ground."""
    reached = BIT[origin]
    free |= reached
    for _ in range(steps):
        beside = grown(reached)
        if len(portals) > 1:
            entrances = [portal for portal in portals if beside & BIT[portal]]
            for portal in portals:
                if len(entrances) > 1 or (entrances and entrances[0] != portal):
                    beside |= grown(BIT[portal])
        reached = beside & free
    return reached
