"""Lists a seat's legal actions in each phase."""

from functools import cache
from typing import Any

from botfray.games.tech import actions
from botfray.games.tech.actions import pack
from botfray.games.tech.config import Grid
from botfray.games.tech.position import Position
from botfray.games.tech.units import ARCHER, FULL_STACK, NO_UNIT, SHIELD, UNITS


class Step:
    """Holds the encoded actions from a square to one neighbour.

    Each is indexed by the most units that may go, so that listing actions encodes nothing.
    """

    def __init__(self, origin: int, target: int) -> None:
        self.target = target
        self.moves = _by_most_units(actions.MOVE, origin, target)
        self.captures = _by_most_units(actions.CAPTURE, origin, target)
        self.stacks = _by_most_units(actions.STACK, origin, target)


def can_deploy(position: Position, seat: int) -> bool:
    return any(position.players[seat].supply) and None in position.board


def deployments(position: Position, seat: int, kind: int) -> list[int]:
    """Lists a PICK or a DEPLOY of each unit in the supply on each empty square."""
    supply = position.players[seat].supply
    return _placements(position, kind, [unit for unit in UNITS if supply[unit]])


def relocations(position: Position, seat: int) -> list[int]:
    """Lists the placements of a beaten unit: on any empty square but the one that it lost."""
    player = position.players[seat]
    return [
        pack(actions.RELOCATE, player.beaten_unit, 0, square)
        for square in position.empty_squares()
        if square != player.lost_square
    ]


def turn_actions(position: Position, seat: int) -> list[int]:
    """Lists the actions of the Action phase or the Bonus phase. Playouts spend most time here."""
    # Compiled code indexes a tuple more quickly than a list.
    board, opponents = tuple(position.board), tuple(position.config.opponents[seat])
    grid = position.config.grid
    steps = _steps(grid)
    found = deployments(position, seat, actions.DEPLOY)
    for origin, piece in enumerate(board):
        if piece is None or piece.seat != seat:
            continue
        unit, height = piece.unit, piece.height
        if unit == ARCHER:
            for target in grid.in_range[origin]:
                other = board[target]
                if other is not None and opponents[other.seat] and ARCHER in other.falls_to:
                    found.append(pack(actions.KILL, 0, origin, target))
            continue
        for step in steps[origin]:
            other = board[step.target]
            if other is None:
                found += step.moves[height]
            elif opponents[other.seat]:
                if unit in other.falls_to:
                    found += step.captures[height]
            elif other.seat == seat and unit == SHIELD and other.unit == SHIELD:
                found += step.stacks[min(height, FULL_STACK - other.height)]
    return found or [pack(actions.PASS)]


def _placements(position: Position, kind: int, units: list[int]) -> list[int]:
    if not units:
        return []
    empty, table = position.empty_squares(), _placement_table(position.config.grid, kind)
    # Typed as Any, because compiled code would make a new object for each item of a list[int].
    found: list[Any] = []
    for unit in units:
        by_square = table[unit]
        found += [by_square[square] for square in empty]
    return found


@cache
def _placement_table(grid: Grid, kind: int) -> list[tuple[Any, ...]]:
    """Returns every placement of that kind, indexed by unit and then by square."""
    squares = range(len(grid.names))
    return [tuple([pack(kind, unit, 0, each) for each in squares]) for unit in (NO_UNIT, *UNITS)]


def _by_most_units(kind: int, origin: int, target: int) -> tuple[list[int], ...]:
    packed = [pack(kind, count, origin, target) for count in range(1, FULL_STACK + 1)]
    return tuple([packed[:most] for most in range(FULL_STACK + 1)])


@cache
def _steps(grid: Grid) -> list[list[Step]]:
    """Returns the steps from each square to its neighbours."""
    return [
        [Step(origin, target) for target in targets]
        for origin, targets in enumerate(grid.neighbours)
    ]
