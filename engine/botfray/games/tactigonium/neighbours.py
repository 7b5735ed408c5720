"""What a card may do about each neighbouring square, as a table.

Most actions are steps, swaps and attacks. Looking them up by what stands on the square is faster
than testing each rule in turn.
"""

from functools import cache
from typing import Any, Final

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import BOMB, BOMBARDIER, NUMBERS, PLAIN, SCOUT, Card
from botfray.games.tactigonium.grid import SQUARES
from botfray.games.tactigonium.reach import Terrain

# The occupants of a square: nothing, or else by seat a Bomb or any other card.
EMPTY: Final = 0
_BOMBS: Final = (1, 2)
_TROOPS: Final = (3, 4)

_NOTHING: Final = 0

# Each square, with the action or None for each occupant. As Any, compiled code hands an action on
# as it is; as int, it would make a new object of each.
Neighbours = list[tuple[int, list[Any]]]


def occupant(card: Card) -> int:
    return _BOMBS[card.seat] if card.number == BOMB else _TROOPS[card.seat]


@cache
def neighbour_table(terrain: Terrain, seat: int, fantasy: bool) -> list[list[Neighbours]]:
    """By the card's number, from 1, and its square. `fantasy` allows diagonal attacks."""
    tables = {
        number: [_neighbours(terrain, seat, fantasy, number, square) for square in range(SQUARES)]
        for number in (PLAIN, SCOUT, BOMBARDIER)
    }
    return [tables.get(number, tables[PLAIN]) for number in NUMBERS]


def _neighbours(terrain: Terrain, seat: int, fantasy: bool, number: int, origin: int) -> Neighbours:
    reach = terrain.reach[origin]
    found: Neighbours = []
    for target in reach.straight + reach.diagonal:
        straight = target in reach.straight
        kinds = [_NOTHING] * 5
        if straight and number != SCOUT:
            kinds[EMPTY] = actions.MOVE
        if straight or fantasy:
            attack = actions.ATTACK if straight else actions.DIAGONAL_ATTACK
            kinds[_TROOPS[1 - seat]] = kinds[_BOMBS[1 - seat]] = attack
        if terrain.extent.can_swap(origin, target):
            kinds[_TROOPS[seat]] = actions.SWAP
            if number == BOMBARDIER:
                kinds[_BOMBS[seat]] = actions.SWAP
        packed = [actions.pack(kind, origin, target) if kind else None for kind in kinds]
        found.append((target, packed))
    return found
