"""Draws a full state that agrees with what one seat has seen."""

from itertools import product
from random import Random
from typing import Any

from botfray.games.tactigonium.cards import (
    BOMB,
    COPIES,
    FANTASY,
    GENERAL,
    NO_LEADER,
    STEAMPUNK,
    UNKNOWN,
    Card,
)
from botfray.games.tactigonium.grid import NOWHERE
from botfray.games.tactigonium.position import LEADER, Position
from botfray.games.tactigonium.state import TactigoniumState, resume
from botfray.rules.setup import Setup


def sample(setup: Setup, seat: int, observation: Any, rng: Random) -> TactigoniumState:
    """Deals the enemy's face-down cards, so that all armies that fit are equally likely."""
    position = position_from(observation)
    enemy = 1 - seat
    _deal_face_down_cards(position, enemy, rng)
    for card in list(position.armies[enemy].values()):
        position.put(card)  # again, now that it has a number
    if position.phase != LEADER and position.leaders[enemy] == NO_LEADER:
        leaders = list(position.leaders)
        leaders[enemy] = rng.choice((FANTASY, STEAMPUNK))
        position.leaders = tuple(leaders)
    return resume(setup, rng.getrandbits(128), position)


def position_from(observation: Any) -> Position:
    """Rebuilds a position. Cards that the viewer may not know get the number UNKNOWN."""
    position = Position()
    position.phase = observation.phase
    position.set_round(observation.round)
    position.active = observation.active_seat
    position.reviving = observation.reviving_seat
    position.acted = tuple(observation.acted_cards)
    position.leaders = tuple([leader.kind for leader in observation.leaders])
    position.leaders_used = tuple([leader.used for leader in observation.leaders])
    for seen in observation.cards:
        card = Card(seen.id, seen.number, seen.square)
        card.revealed = seen.revealed
        card.shield_spent = seen.shield_spent
        card.cannot_be_bomb = seen.cannot_be_bomb
        card.cannot_be_scout = seen.cannot_be_scout
        card.must_be_bomb = seen.must_be_bomb
        card.also_cannot_be = tuple(seen.also_cannot_be)
        position.put(card)
    for fallen in observation.infirmary:
        card = Card(fallen.id, fallen.number, NOWHERE)
        card.shield_spent = fallen.shield_spent
        position.infirmary += (card,)
    return position


def unseen_numbers(position: Position, seat: int) -> list[int]:
    """Returns the numbers in the seat's pack, less the cards that are known or must be Bombs."""
    left = list(COPIES)
    for card in [*position.armies[seat].values(), *position.infirmary]:
        number = BOMB if card.must_be_bomb else card.number
        if card.seat == seat and number != UNKNOWN:
            left[number] -= 1
    return [number for number, copies in enumerate(left) for _ in range(copies)]


def _deal_face_down_cards(position: Position, seat: int, rng: Random) -> None:
    unseen = unseen_numbers(position, seat)
    for card in position.armies[seat].values():
        if card.must_be_bomb:
            card.number = BOMB
    unknown = [card for card in position.armies[seat].values() if card.number == UNKNOWN]
    needs_general = position.round > 0 and GENERAL in unseen and bool(unknown)
    special = [card for card in unknown if card.also_cannot_be]
    # A card that cannot be a Scout cannot be a Bomb either. With limits nested like that, dealing
    # to the most limited cards first never gets stuck and favours no army.
    nested = [card for card in unknown if not card.also_cannot_be]
    nested.sort(key=lambda card: (not card.cannot_be_scout, not card.cannot_be_bomb))
    deals, weights = _special_deals(special, nested, unseen)
    while True:
        pile = unseen.copy()
        if special:
            for card, number in zip(special, rng.choices(deals, weights)[0], strict=True):
                card.number = number
                pile.remove(number)
        for card in nested:
            card.number = rng.choice([number for number in pile if card.could_be(number)])
            pile.remove(card.number)
        if not (needs_general and GENERAL in pile):
            return


def _special_deals(
    special: list[Card], nested: list[Card], unseen: list[int]
) -> tuple[list[tuple[int, ...]], list[int]]:
    """Lists the ways to number the cards whose limits are not nested, and each way's weight.

    The weight is the number of whole armies that have those numbers.
    """
    deals: list[tuple[int, ...]] = []
    weights: list[int] = []
    if not special:
        return deals, weights
    choices = [
        [number for number in sorted(set(unseen)) if card.could_be(number)] for card in special
    ]
    for deal in product(*choices):
        pile, armies = unseen.copy(), 1
        for number in deal:
            armies *= pile.count(number)
            if armies:
                pile.remove(number)
        if armies:
            for dealt, card in enumerate(nested):
                armies *= max(0, sum([card.could_be(number) for number in pile]) - dealt)
            deals.append(deal)
            weights.append(armies)
    return deals, weights
