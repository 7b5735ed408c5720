"""What a seat may do."""

from functools import cache

from botfray.games.tech import actions
from botfray.games.tech.actions import pack, pack_placements
from botfray.games.tech.grid import Grid
from botfray.games.tech.position import Position
from botfray.games.tech.units import ARCHER, FULL_STACK, SHIELD, UNITS


class Step:
    """The actions from a square to one neighbour, ready packed for 1, 2 and 3 units."""

    def __init__(self, origin: int, target: int) -> None:
        counts = range(1, FULL_STACK + 1)
        self.target = target
        self.moves = [pack(actions.MOVE, count, origin, target) for count in counts]
        self.captures = [pack(actions.CAPTURE, count, origin, target) for count in counts]
        self.stacks = [pack(actions.STACK, count, origin, target) for count in counts]


def can_deploy(position: Position, seat: int) -> bool:
    return any(position.players[seat].supply) and None in position.board


def deployments(position: Position, seat: int, kind: int) -> list[int]:
    """Any unit in the supply on any empty square, as a PICK or a DEPLOY."""
    supply, empty = position.players[seat].supply, position.empty_squares()
    found: list[int] = []
    for unit in UNITS:
        if empty and supply[unit]:
            found += pack_placements(kind, unit, empty)
    return found


def relocations(position: Position, seat: int) -> list[int]:
    unit = position.players[seat].beaten_unit
    return pack_placements(actions.RELOCATE, unit, position.empty_squares())


def turn_actions(position: Position, seat: int) -> list[int]:
    """For the Action phase and the Bonus phase alike. Playouts spend most time here."""
    board, grid, foes = position.board, position.terms.grid, position.terms.foes[seat]
    steps = _steps(grid)
    found = deployments(position, seat, actions.DEPLOY)
    for origin, piece in enumerate(board):
        if piece is None or piece.seat != seat:
            continue
        unit, height = piece.unit, piece.height
        if unit == ARCHER:
            for target in grid.in_range[origin]:
                other = board[target]
                if other is not None and foes[other.seat] and ARCHER in other.falls_to:
                    found.append(pack(actions.KILL, 0, origin, target))
            continue
        for step in steps[origin]:
            other = board[step.target]
            if other is None:
                found += step.moves[:height]
            elif foes[other.seat]:
                if unit in other.falls_to:
                    found += step.captures[:height]
            elif other.seat == seat and unit == SHIELD and other.unit == SHIELD:
                found += step.stacks[: min(height, FULL_STACK - other.height)]
    return found or [pack(actions.PASS)]


@cache
def _steps(grid: Grid) -> list[list[Step]]:
    """By square."""
    return [
        [Step(origin, target) for target in targets]
        for origin, targets in enumerate(grid.neighbours)
    ]
