"""The board: squares, tiles and straight lines. A board never changes during a match."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

FLOOR: Final = "."
MINERAL: Final = "*"
WALL: Final = "#"
PASSAGE: Final = "+"
OPENED: Final = "="
VOID: Final = " "

# A square is y * STRIDE + x on every board. Boards are narrower, so no step wraps round an edge.
STRIDE: Final = 64
NOWHERE: Final = -1
DIRECTIONS: Final[tuple[int, ...]] = tuple(
    [dy * STRIDE + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
)


def square_at(x: int, y: int) -> int:
    return y * STRIDE + x


def coordinates(square: int) -> tuple[int, int]:
    return square % STRIDE, square // STRIDE


def square_name(square: int) -> str:
    return f"({square % STRIDE}, {square // STRIDE})"


@mypyc_attr(serializable=True)
class Board:
    """The ground of one layout. A tile is identified by its top left square.

    `neighbours` and `lines` run through every passage, so the caller must skip the closed ones.
    """

    def __init__(self, rows: tuple[str, ...], tile_size: int) -> None:
        self.rows = rows
        self.tile_size = tile_size
        self.tile_of: dict[int, int] = {}  # for every square but walls
        self.floors: dict[int, list[int]] = {}  # by tile, passages included
        self.minerals: dict[int, list[int]] = {}  # by tile
        passages: list[int] = []
        for y, row in enumerate(rows):
            for x, ground in enumerate(row):
                if ground in (WALL, VOID):
                    continue
                square = square_at(x, y)
                tile = self.tile_of[square] = square_at(x - x % tile_size, y - y % tile_size)
                floors = self.floors.setdefault(tile, [])
                minerals = self.minerals.setdefault(tile, [])
                (minerals if ground == MINERAL else floors).append(square)
                if ground == PASSAGE:
                    passages.append(square)
        self.passages = frozenset(passages)
        self.neighbours: dict[int, list[int]] = {
            square: [square + step for step in DIRECTIONS if square + step in self.tile_of]
            for square in self.tile_of
        }
        self._lines: dict[int, list[list[int]]] = {}

    def lines(self, origin: int) -> list[list[int]]:
        """Returns the squares in each direction, nearest first, up to a wall or the edge."""
        lines = self._lines.get(origin)
        if lines is None:
            lines = []
            for square in self.neighbours[origin]:
                step = square - origin
                line = [square]
                while line[-1] + step in self.tile_of:
                    line.append(line[-1] + step)
                lines.append(line)
            self._lines[origin] = lines
        return lines

    def distances(self, origins: Iterable[int], closed: frozenset[int]) -> dict[int, int]:
        """Returns the steps from the nearest origin to each reachable square, ignoring pieces."""
        distances = dict.fromkeys(origins, 0)
        queue = list(distances)
        for square in queue:
            for neighbour in self.neighbours[square]:
                if neighbour not in distances and neighbour not in closed:
                    distances[neighbour] = distances[square] + 1
                    queue.append(neighbour)
        return distances

    def terrain(self, closed: frozenset[int]) -> list[str]:
        """Returns the rows, with each passage that is not in `closed` marked as opened."""
        rows = list(self.rows)
        for square in self.passages - closed:
            x, y = coordinates(square)
            rows[y] = rows[y][:x] + OPENED + rows[y][x + 1 :]
        return rows


@lru_cache(maxsize=32)
def board_of(rows: tuple[str, ...], tile_size: int) -> Board:
    return Board(rows, tile_size)


def read_terrain(terrain: list[str], tile_size: int) -> tuple[Board, frozenset[int]]:
    """Rebuilds a board and its closed passages from the rows that `Board.terrain` returned."""
    board = board_of(tuple([row.replace(OPENED, PASSAGE) for row in terrain]), tile_size)
    closed = [each for each in board.passages if terrain[each // STRIDE][each % STRIDE] == PASSAGE]
    return board, frozenset(closed)
