"""Works out where a piece can move, and what it can attack."""

from botfray.games.tactical_tech.board import STRIDE, coordinates
from botfray.games.tactical_tech.items import PORTAL
from botfray.games.tactical_tech.position import Position


def destinations(position: Position, origin: int, steps: int) -> dict[int, int]:
    """Returns where the Unit on `origin` can stop, with the fewest steps that take it there."""
    neighbours = position.board.neighbours
    portals = friendly_portals(position, position.pieces[origin].seat)
    # By square. A look-up here is several times as quick as in a set.
    barred = bytearray(STRIDE * len(position.board.rows))
    for square in position.pieces:
        barred[square] = 1
    for square in position.closed:
        barred[square] = 1
    found: dict[int, int] = {}
    frontier = [origin]
    for step in range(1, steps + 1):
        if len(portals) > 1:
            frontier += _exits(position, portals, frontier)
        reached = []
        for square in frontier:
            for neighbour in neighbours[square]:
                if not barred[neighbour]:
                    barred[neighbour] = 1
                    reached.append(neighbour)
                    found[neighbour] = step
        frontier = reached
    return found


def friendly_portals(position: Position, seat: int) -> list[int]:
    return [
        square
        for square, piece in position.pieces.items()
        if piece.kind == PORTAL and not position.are_opponents(seat, piece.seat)
    ]


def _exits(position: Position, portals: list[int], frontier: list[int]) -> list[int]:
    """Lists the Portals that a Unit can leave by, after entering another from the frontier."""
    squares = set(frontier)
    neighbours = position.board.neighbours
    entrances = [portal for portal in portals if not squares.isdisjoint(neighbours[portal])]
    if len(entrances) == 1:
        return [portal for portal in portals if portal != entrances[0]]
    return portals if entrances else []


def targets(position: Position, origin: int) -> list[int]:
    """Lists the squares of the opponents' pieces that the piece on `origin` can attack."""
    pieces = position.pieces
    closed = position.closed
    attacker = pieces[origin]
    attack_range = position.attack_range(attacker)
    found: list[int] = []
    if not _has_opponent_near(position, origin, attacker.seat, attack_range):
        return found
    for line in position.board.lines(origin):
        for square in line[:attack_range]:
            if square in pieces:
                if position.are_opponents(attacker.seat, pieces[square].seat):
                    found.append(square)
                break
            if square in closed:
                break
    return found


def _has_opponent_near(position: Position, origin: int, seat: int, steps: int) -> bool:
    """Mostly there is none, and that is quicker to see than to follow every line."""
    x, y = coordinates(origin)
    for square, piece in position.pieces.items():
        if piece.seat != seat:
            other_x, other_y = coordinates(square)
            if -steps <= other_x - x <= steps and -steps <= other_y - y <= steps:
                return True
    return False
