"""How `greedy` reads the board: whom to march on, how far away things are, and what is in sight."""

from functools import lru_cache
from typing import Final

from botfray.games.tactical_tech.board import NOWHERE, Board
from botfray.games.tactical_tech.items import GUNS
from botfray.games.tactical_tech.position import Position

_NO_PATH: Final = 99  # steps


def goal(position: Position) -> int:
    """The Command of the next opponent in turn order, so that no seat is everyone's target."""
    seats = len(position.sides)
    for offset in range(1, seats):
        other = (position.seat + offset) % seats
        command = position.factions[other].command
        if command != NOWHERE and position.are_opponents(position.seat, other):
            return command
    return NOWHERE


def steps_to(position: Position, square: int) -> dict[int, int]:
    return _steps_to(position.board, position.closed, square)


@lru_cache(maxsize=64)
def _steps_to(board: Board, closed: frozenset[int], square: int) -> dict[int, int]:
    # A pack may wall a passage in, and once opened it can be built on though no path leads there.
    return dict.fromkeys(board.tile_of, _NO_PATH) | board.distances([square], closed)


def opposing_squares(position: Position) -> list[int]:
    return [
        square
        for square, piece in position.pieces.items()
        if position.are_opponents(position.seat, piece.seat)
    ]


def in_sight(position: Position, origin: int, limit: int) -> list[tuple[int, int]]:
    """(square, distance) along each line, up to and including the first piece."""
    found = []
    for line in position.board.lines(origin):
        for distance, square in enumerate(line[:limit], 1):
            if square in position.closed:
                break
            found.append((square, distance))
            if square in position.pieces:
                break
    return found


def under_fire(position: Position) -> set[int]:
    """The squares that an opponent's Command or Turret can hit."""
    return {
        square
        for gun in opposing_squares(position)
        if position.pieces[gun].kind in GUNS
        for square, _ in in_sight(position, gun, position.attack_range(position.pieces[gun]))
    }
