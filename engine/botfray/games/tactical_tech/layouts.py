"""Lays tiles into a board, and checks that a fair match can start on it."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from botfray.games.tactical_tech.board import VOID, Board, board_of, square_at, square_name

NAMED_LAYOUTS: Final = {2: "hygiea", 3: "vesta", 4: "ceres"}  # by seats
RANDOM_LAYOUT: Final = "random"


class Placement(NamedTuple):
    tile: str
    column: int
    row: int
    turns: int  # quarter turns, clockwise
    seat: int | None  # whose starting tile it is


class Layout(NamedTuple):
    name: str
    board: Board
    starting_tiles: list[list[int]]  # by seat


def turned(rows: Sequence[str], turns: int) -> list[str]:
    result = list(rows)
    for _ in range(turns):
        result = ["".join([row[x] for row in reversed(result)]) for x in range(len(result))]
    return result


def lay(
    name: str, placements: Sequence[Placement], drawings: Mapping[str, Sequence[str]], seats: int
) -> Layout:
    size = len(drawings[placements[0].tile])
    left = min([each.column for each in placements])
    top = min([each.row for each in placements])
    columns = max([each.column for each in placements]) - left + 1
    height = (max([each.row for each in placements]) - top + 1) * size
    strips = [[VOID * size] * columns for _ in range(height)]
    starting_tiles: list[list[int]] = [[] for _ in range(seats)]
    for each in placements:
        column, y = each.column - left, (each.row - top) * size
        for offset, strip in enumerate(turned(drawings[each.tile], each.turns)):
            strips[y + offset][column] = strip
        if each.seat is not None:
            starting_tiles[each.seat].append(square_at(column * size, y))
    board = board_of(tuple(["".join(row) for row in strips]), size)
    return Layout(name, board, [sorted(tiles) for tiles in starting_tiles])


def layout_error(layout: Layout, opening_reach: int) -> str:
    """Returns why the layout cannot be played, or an empty string if it can.

    `opening_reach` is the furthest that a Fighter or a Command can strike in one turn.
    """
    return _split(layout.board) or _short_of_room(layout) or _exposed(layout, opening_reach)


def _split(board: Board) -> str:
    squares = [square for square in board.tile_of if square not in board.passages]
    reached = board.distances(squares[:1], board.passages)
    for square in squares:
        if square not in reached:
            return (
                f"the layout does not connect: no path leads from square "
                f"{square_name(squares[0])} to square {square_name(square)}"
            )
    return ""


def _short_of_room(layout: Layout) -> str:
    for seat, tiles in enumerate(layout.starting_tiles):
        if len([tile for tile in tiles if layout.board.minerals[tile]]) < 2:
            return (
                f"set-up cannot be completed: seat {seat} needs two starting tiles with a mineral "
                "square, one for its Command and one for its Miner"
            )
    return ""


def _exposed(layout: Layout, opening_reach: int) -> str:
    board = layout.board
    homes = [
        [square for tile in tiles for square in board.floors[tile] + board.minerals[tile]]
        for tiles in layout.starting_tiles
    ]
    for seat, home in enumerate(homes[:-1]):
        # With every passage open, since a first hand may hold Secret Passage cards.
        distances = board.distances(home, frozenset())
        for other in range(seat + 1, len(homes)):
            gap = min([distances[square] for square in homes[other] if square in distances])
            if gap <= opening_reach:
                return (
                    f"a piece could be attacked in round 1: the starting tiles of seats {seat} and "
                    f"{other} are {gap} steps apart, and must be more than {opening_reach}"
                )
    return ""
