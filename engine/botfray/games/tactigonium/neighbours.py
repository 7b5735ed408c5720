"""A table of what a card may do about each neighbouring square.

Most actions are steps, swaps and attacks. Looking them up by what stands on the square is faster
than testing each rule in turn.
"""

from functools import cache
from typing import Any, Final

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import BOMB, BOMBARDIER, NUMBERS, PLAIN, SCOUT, Card
from botfray.games.tactigonium.grid import SQUARES, Terrain

# Codes for what stands on a square. Each seat has one for a Bomb, and one for any other card.
EMPTY: Final = 0
_BOMBS: Final = (1, 2)
_TROOPS: Final = (3, 4)

_NOTHING: Final = 0


class Neighbour:
    """A square, with the action or None for each occupant.

    The actions are typed as Any, because compiled code would make a new object for each int. It
    also indexes a tuple more quickly than a list.
    """

    def __init__(self, square: int, by_occupant: tuple[Any, ...]) -> None:
        self.square = square
        self.by_occupant = by_occupant


Neighbours = list[Neighbour]


def occupant(card: Card) -> int:
    return _BOMBS[card.seat] if card.number == BOMB else _TROOPS[card.seat]


@cache
def neighbour_table(
    terrain: Terrain, seat: int, fantasy: bool
) -> tuple[tuple[Neighbours, ...], ...]:
    """Returns the table, indexed by card number and square. `fantasy` allows diagonal attacks."""
    tables = {
        number: tuple(
            [_neighbours(terrain, seat, fantasy, number, each) for each in range(SQUARES)]
        )
        for number in (PLAIN, SCOUT, BOMBARDIER)
    }
    return tuple([tables.get(number, tables[PLAIN]) for number in NUMBERS])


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
        found.append(Neighbour(target, tuple(packed)))
    return found
