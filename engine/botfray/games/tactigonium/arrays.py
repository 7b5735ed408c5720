"""Lays out Tactigonium's observations and actions as arrays, for the learning environments."""

from itertools import product
from typing import Any

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import (
    ARMY_SIZE,
    FANTASY,
    GENERAL,
    NO_LEADER,
    STEAMPUNK,
    UNKNOWN,
)
from botfray.games.tactigonium.grid import SQUARES, column_of, row_of
from botfray.games.tactigonium.state import TactigoniumState
from botfray.learning.layout import Layout, Shape, Slots, Tally
from botfray.rules.setup import Setup
from botfray.rules.viewers import EVERYTHING

_GRID = (row_of(SQUARES - 1) + 1, column_of(SQUARES - 1) + 1)


def layout(setup: Setup) -> Layout:
    seats, cards = Tally(range(2)), 2 * ARMY_SIZE
    shapes: dict[str, Shape] = {
        "active_seat": seats,
        "reviving_seat": seats,
        "acted_cards": Tally(range(cards)),
        "leaders": Slots((2,)),
        "cards": Slots(_GRID, lambda card: card.square),
        "cards.seat": seats,
        "cards.number": Tally(range(UNKNOWN, GENERAL + 1)),
        "cards.square": None,
        "infirmary": Slots((cards,), lambda casualty: casualty.id),
        "infirmary.id": None,
        # These two are seldom set, and adding them would change the size of every model's input.
        "cards.also_cannot_be": None,
        "infirmary.shield_spent": None,
    }
    return Layout(shapes, _every_action(), plain=_plain)


def _plain(state: TactigoniumState, viewer: int) -> tuple[Any, ...]:
    position = state.position
    leaders: list[Any] = []
    cards: dict[int, Any] = {}
    for seat, army in enumerate(position.armies):
        knows = viewer in (seat, EVERYTHING)
        leader = position.leaders[seat] if knows or position.round else NO_LEADER
        leaders.append((leader, position.leaders_used[seat]))
        for card in army.values():
            cards[card.square] = (
                card.id,
                card.seat,
                card.number if knows else card.public_number(),
                card.revealed,
                card.shield_spent,
                card.cannot_be_bomb,
                card.cannot_be_scout,
                card.must_be_bomb,
            )
    return (
        position.phase,
        position.round,
        position.active,
        position.reviving,
        position.terrain.extent.closed,
        position.terrain.extent.closing,
        position.acted,
        leaders,
        cards,
        {card.id: (card.seat, card.number) for card in position.infirmary},
    )


def _every_action() -> list[int]:
    found = [actions.pack(actions.CHOOSE_LEADER, leader) for leader in (FANTASY, STEAMPUNK)]
    found += [actions.pack(actions.DECLINE_REVIVAL), actions.pack(actions.END_TURN)]
    for square in range(SQUARES):
        found.append(actions.pack(actions.REVEAL_GENERAL, square))
        for kind, number in product((actions.PLACE, actions.REVIVE), range(GENERAL + 1)):
            found.append(actions.pack(kind, number, square))
        for target in range(SQUARES):
            found += [actions.pack(kind, square, target) for kind in _kinds_between(square, target)]
    return found


def _kinds_between(origin: int, target: int) -> list[int]:
    rows, columns = abs(row_of(origin) - row_of(target)), abs(column_of(origin) - column_of(target))
    steps, is_straight = rows + columns, 0 in (rows, columns)
    fits = {
        actions.MOVE: is_straight,
        actions.DASH: steps == 2,
        actions.SWAP: max(rows, columns) == 1,
        actions.MANEUVER: steps == 2,
        actions.SENTRY_SWAP: True,
        actions.ATTACK: steps == 1,
        actions.DIAGONAL_ATTACK: rows == columns == 1,
    }
    return [kind for kind, fit in fits.items() if fit and steps]
