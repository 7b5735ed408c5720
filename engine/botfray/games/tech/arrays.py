"""Lays out Tech's observations and actions as arrays, for the learning environments."""

from itertools import product
from math import isqrt
from typing import Any

from botfray.games.tech import actions
from botfray.games.tech.config import Grid, Line, MatchConfig
from botfray.games.tech.state import TechState
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN
from botfray.learning.layout import Layout, Row, Shape, Slots, Tally
from botfray.rules.setup import Setup

_UNITS = _COUNTS = (1, 2, 3)


def layout(setup: Setup) -> Layout:
    grid, seats = MatchConfig(setup).grid, Tally(range(setup.seats))
    size = isqrt(len(grid.names))
    lines = {line: number for number, line in enumerate(grid.lines)}
    shapes: dict[str, Shape] = {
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
    return Layout(shapes, _every_action(grid), plain=lambda state, _: _plain(state, lines))


def _plain(state: TechState, lines: dict[Line, int]) -> tuple[Any, ...]:
    position = state.position
    scores = position.seat_scores()
    players = [
        (
            position.config.sides[seat],
            scores[seat],
            player.points,
            (player.supply[SWORDSMAN], player.supply[ARCHER], player.supply[SHIELD]),
            (player.prisoners[SWORDSMAN], player.prisoners[ARCHER], player.prisoners[SHIELD]),
            player.stack_record,
            {lines[line]: () for line in player.scored_lines},
            player.beaten_unit,
            player.has_bonus,
        )
        for seat, player in enumerate(position.players)
    ]
    return (
        position.phase,
        position.round,
        position.config.rounds,
        position.turn_order()[0],
        position.queue,
        position.attempt,
        position.anyone_acted,
        players,
        {
            square: (piece.seat, piece.unit, piece.height)
            for square, piece in enumerate(position.board)
            if piece is not None
        },
    )


def _every_action(grid: Grid) -> list[int]:
    found = []
    for square in range(len(grid.names)):
        for kind, unit in product(actions.PLACEMENTS, _UNITS):
            found.append(actions.pack(kind, unit, 0, square))
        for kind, count in product((actions.MOVE, actions.CAPTURE, actions.STACK), _COUNTS):
            found += [actions.pack(kind, count, square, each) for each in grid.neighbours[square]]
        found += [actions.pack(actions.KILL, 0, square, each) for each in grid.in_range[square]]
    return found
