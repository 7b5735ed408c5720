"""Lists a seat's legal actions in each phase."""

from typing import Any

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.actions import pack
from botfray.games.tactigonium.cards import (
    ARMY_SIZE,
    BOMB,
    COPIES,
    FANTASY,
    GENERAL,
    NO_LEADER,
    REVIVABLE,
    SCOUT,
    SENTRY,
    STEAMPUNK,
    STRATEGIST,
    Card,
)
from botfray.games.tactigonium.grid import HOME_SQUARES, row_of
from botfray.games.tactigonium.neighbours import neighbour_table
from botfray.games.tactigonium.position import Position


def leader_choices() -> list[int]:
    return [pack(actions.CHOOSE_LEADER, FANTASY), pack(actions.CHOOSE_LEADER, STEAMPUNK)]


def placements(position: Position, seat: int) -> list[int]:
    army = position.armies[seat]
    square = HOME_SQUARES[seat][len(army)]
    left = list(COPIES)
    for card in army.values():
        left[card.number] -= 1
    if len(army) == ARMY_SIZE - 1 and left[GENERAL]:
        return [pack(actions.PLACE, GENERAL, square)]
    return [pack(actions.PLACE, number, square) for number, copies in enumerate(left) if copies]


def revivals(position: Position, seat: int) -> list[int]:
    """Lists each fallen card on each free home square. The choice to decline is not included."""
    fallen = {card.number for card in position.infirmary if card.seat == seat}
    free = [
        square
        for square in HOME_SQUARES[seat]
        if position.squares[square] is None and position.terrain.extent.is_open(square)
    ]
    numbers = [number for number in REVIVABLE if number in fallen]
    return [pack(actions.REVIVE, number, square) for number in numbers for square in free]


def card_actions(position: Position, seat: int, backward_maneuver: bool) -> list[int]:
    """Lists the actions of the seat's cards that have yet to act. Playouts spend most time here."""
    leader = NO_LEADER if position.leaders_used[seat] else position.leaders[seat]
    table = neighbour_table(position.terrain, seat, leader == FANTASY)
    occupants, acted = tuple(position.occupants), position.acted
    found: list[Any] = []
    for card in position.armies[seat].values():
        number = card.number
        if number == BOMB or (len(acted) > 0 and card.id in acted):
            continue
        for neighbour in table[number][card.square]:
            if (action := neighbour.by_occupant[occupants[neighbour.square]]) is not None:
                found.append(action)
        if number == SCOUT:
            _add_slides(position, card, found)
            continue
        if number == STRATEGIST:
            _add_maneuvers(position, card, backward_maneuver, found)
        elif number == SENTRY:
            _add_sentry_swaps(position, card, found)
        elif number == GENERAL and not card.revealed:
            found.append(pack(actions.REVEAL_GENERAL, card.square))
        if leader == STEAMPUNK:
            _add_dashes(position, card, found)
    return found


def _add_slides(position: Position, scout: Card, found: list[int]) -> None:
    for ray in position.terrain.reach[scout.square].rays:
        if position.squares[ray[0]] is None:
            found.append(pack(actions.MOVE, scout.square, position.slide_end(ray)))


def _add_maneuvers(position: Position, card: Card, backward: bool, found: list[int]) -> None:
    forward = 1 if card.seat == 0 else -1
    for target in position.terrain.reach[card.square].two_away:
        other = position.squares[target]
        if other is None or other.seat != card.seat or other.number == BOMB:
            continue
        if backward or (row_of(target) - row_of(card.square)) * forward >= 0:
            found.append(pack(actions.MANEUVER, card.square, target))


def _add_sentry_swaps(position: Position, sentry: Card, found: list[int]) -> None:
    extent = position.terrain.extent
    for other in position.armies[sentry.seat].values():
        if other.revealed and other is not sentry and extent.can_swap(sentry.square, other.square):
            found.append(pack(actions.SENTRY_SWAP, sentry.square, other.square))


def _add_dashes(position: Position, card: Card, found: list[int]) -> None:
    squares, reaches = position.squares, position.terrain.reach
    ends: list[int] = []
    for first in reaches[card.square].straight:
        if squares[first] is None:
            for second in reaches[first].straight:
                # The card still stands on its origin, so it cannot step back there.
                if squares[second] is None and second not in ends:
                    ends.append(second)
                    found.append(pack(actions.DASH, card.square, second))
