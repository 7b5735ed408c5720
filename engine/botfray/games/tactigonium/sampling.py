"""A full state, drawn from what one seat has seen."""

from random import Random
from typing import Any

from botfray.games.tactigonium.cards import (
    BOMB,
    COPIES,
    FANTASY,
    GENERAL,
    NO_LEADER,
    SCOUT,
    STEAMPUNK,
    UNKNOWN,
    Card,
)
from botfray.games.tactigonium.grid import NOWHERE
from botfray.games.tactigonium.position import LEADER, Position
from botfray.games.tactigonium.state import TactigoniumState, resume
from botfray.rules.setup import Setup


def sample(setup: Setup, seat: int, observation: Any, rng: Random) -> TactigoniumState:
    """Every army that agrees with the observation is equally likely."""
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
    """Cards that the viewer may not know have the number UNKNOWN."""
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
        position.put(card)
    position.infirmary = tuple(
        [Card(fallen.id, fallen.number, NOWHERE) for fallen in observation.infirmary]
    )
    return position


def unseen_numbers(position: Position, seat: int) -> list[int]:
    """The seat's pack, less the cards that are face up or must be Bombs."""
    left = list(COPIES)
    for card in [*position.armies[seat].values(), *position.infirmary]:
        number = BOMB if card.must_be_bomb else card.number
        if card.seat == seat and number != UNKNOWN:
            left[number] -= 1
    return [number for number, copies in enumerate(left) for _ in range(copies)]


def could_be(card: Card, number: int) -> bool:
    return not (
        (number == BOMB and card.cannot_be_bomb) or (number == SCOUT and card.cannot_be_scout)
    )


def _deal_face_down_cards(position: Position, seat: int, rng: Random) -> None:
    unseen = unseen_numbers(position, seat)
    for card in position.armies[seat].values():
        if card.must_be_bomb:
            card.number = BOMB
    unknown = [card for card in position.armies[seat].values() if card.number == UNKNOWN]
    # A card that cannot be a Scout cannot be a Bomb either. With limits nested like that, dealing
    # to the most limited cards first never gets stuck and favours no army.
    unknown.sort(key=lambda card: (not card.cannot_be_scout, not card.cannot_be_bomb))
    needs_general = position.round > 0 and GENERAL in unseen
    while True:
        pile = unseen.copy()
        for card in unknown:
            card.number = rng.choice([number for number in pile if could_be(card, number)])
            pile.remove(card.number)
        if not (needs_general and unknown and GENERAL in pile):
            return
