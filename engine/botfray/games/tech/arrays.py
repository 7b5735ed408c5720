"""Lays out Tech's observations and actions as arrays, for the learning environments."""

from itertools import product
from math import isqrt

from botfray.games.tech import actions
from botfray.games.tech.config import Grid, MatchConfig
from botfray.learning.layout import Layout, Row, Slots, Tally
from botfray.rules.setup import Setup

_UNITS = _COUNTS = (1, 2, 3)


def layout(setup: Setup) -> Layout:
    grid, seats = MatchConfig(setup).grid, Tally(range(setup.seats))
    size = isqrt(len(grid.names))
    lines = {line: number for number, line in enumerate(grid.lines)}
    shapes = {
        "size": None,
        "first_seat": seats,
        "queue": Row(setup.seats),
        "players": Slots((setup.seats,)),
        "players.scored_lines": Slots((len(lines),), lambda line: lines[tuple(line.squares)]),
        "players.scored_lines.squares": None,
        "players.lost_square": None,  # the action mask shows it
        "pieces": Slots((size, size), lambda piece: piece.square),
        "pieces.square": None,
        "pieces.seat": seats,
    }
    return Layout(shapes, _every_action(grid))


def _every_action(grid: Grid) -> list[int]:
    found = []
    for square in range(len(grid.names)):
        for kind, unit in product(actions.PLACEMENTS, _UNITS):
            found.append(actions.pack(kind, unit, 0, square))
        for kind, count in product((actions.MOVE, actions.CAPTURE, actions.STACK), _COUNTS):
            found += [actions.pack(kind, count, square, each) for each in grid.neighbours[square]]
        found += [actions.pack(actions.KILL, 0, square, each) for each in grid.in_range[square]]
    return found
