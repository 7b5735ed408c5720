"""Lays out Tactical Tech's observations and actions as arrays, for the learning environments."""

from typing import Any

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.board import (
    DIRECTIONS,
    FLOOR,
    MINERAL,
    NOWHERE,
    OPENED,
    PASSAGE,
    WALL,
    coordinates,
    square_at,
)
from botfray.games.tactical_tech.cards import payments
from botfray.games.tactical_tech.items import COMMAND, FOR_SALE, MECH, RESEARCH, UPGRADES
from botfray.games.tactical_tech.layouts import RANDOM_LAYOUT
from botfray.games.tactical_tech.random_layout import SPAN
from botfray.games.tactical_tech.specs import specs_of
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.learning.layout import Layout, Picture, Shape, Slots, Tally
from botfray.rules.setup import Setup

_ON_A_SQUARE = (actions.PLACE, actions.MOVE, actions.OPEN_PASSAGE, actions.SELL)


def layout(setup: Setup) -> Layout:
    specs, seats = specs_of(setup), Tally(range(setup.seats))
    named = specs.layouts[setup.seats]
    least = SPAN * named.board.tile_size if setup.choice("layout") == RANDOM_LAYOUT else 0
    height, width = max(least, len(named.board.rows)), max(least, len(named.board.rows[0]))

    def place(piece: Any) -> int:
        return int(piece.square.y * width + piece.square.x)

    shapes: dict[str, Shape] = {
        "terrain": Picture((height, width), FLOOR + MINERAL + WALL + PASSAGE + OPENED),
        "pieces": Slots((height, width), place),
        "pieces.seat": seats,
        "pieces.kind": Tally(range(COMMAND, MECH + 1)),
        "pieces.upgrade": Tally(sorted(UPGRADES)),
        "factions": Slots((setup.seats,)),
        "factions.research": Tally(sorted(RESEARCH)),
        "factions.starting_tiles": Slots((max(2, *map(len, named.starting_tiles)),)),
        "current_seat": seats,
        "shuffles": None,  # a history, which is for dealing samples
        **dict.fromkeys(("layout", "tile_size", "pieces.square", "ending", "all_hands")),
    }
    found = [actions.END]
    for item in FOR_SALE:
        ways = payments(specs.cost[item], specs.deck)
        found += [actions.encode_purchase(item, payment) for payment in ways]
    for square in [square_at(x, y) for y in range(height) for x in range(width)]:
        found.append(actions.encode(actions.ACTIVATE, source=square))
        found += [actions.encode(kind, target=square) for kind in _ON_A_SQUARE]
        found += actions.encode_each(actions.ATTACK, list(range(len(DIRECTIONS))), source=square)
    return Layout(shapes, found, _shorten, lambda state, viewer: _plain(state, viewer, width))


def _plain(state: TacticalTechState, viewer: int, width: int) -> tuple[Any, ...]:
    position = state.position
    pieces: dict[int, Any] = {}
    for square, piece in position.pieces.items():
        x, y = coordinates(square)
        pieces[y * width + x] = (
            piece.seat,
            piece.kind,
            piece.upgrade,
            position.movement(piece),
            position.attack_range(piece),
            square in position.spent,
        )
    factions = [
        (
            sum(faction.hand),
            faction.research(),
            faction.destroyed,
            faction.earned,
            state._departures[seat],
            [coordinates(tile) for tile in position.layout.starting_tiles[seat]],
        )
        for seat, faction in enumerate(position.factions)
    ]
    active = (
        coordinates(position.active),
        position.steps_left,
        position.may_move,
        position.may_attack,
    )
    return (
        position.board.terrain(position.closed),
        pieces,
        factions,
        position.round,
        position.seat,
        position.phase,
        position.placing,
        position.activations_left,
        None if position.active == NOWHERE else active,
        position.passage_tiles_left(),
        sum(position.deck.cards),
        position.deck.discards,
        position.deck.last_shuffle,
        position.factions[viewer].hand if viewer >= 0 else None,
        position.factions[viewer].drawn_since_shuffle if viewer >= 0 else None,
    )


def _shorten(action: int) -> int:
    """Drops what the position implies from an action, to keep the action space small.

    Only the active Unit can move, so a move needs no source. An attack hits the first piece on a
    line, so it needs only a direction.
    """
    kind = actions.kind_of(action)
    source, target = actions.source_of(action), actions.target_of(action)
    if kind == actions.MOVE:
        return actions.encode(kind, target=target)
    if kind == actions.ATTACK:
        (x, y), (to_x, to_y) = coordinates(source), coordinates(target)
        step = square_at((to_x > x) - (to_x < x), (to_y > y) - (to_y < y))
        return actions.encode(kind, source=source, target=DIRECTIONS.index(step))
    return action
