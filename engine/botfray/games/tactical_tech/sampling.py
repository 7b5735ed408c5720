"""Rebuilds a position from one seat's observation, and deals the cards that are hidden from it."""

from random import Random
from typing import Any

from botfray.games.tactical_tech.board import read_terrain
from botfray.games.tactical_tech.cards import NO_CARDS, Deck, minus, plus
from botfray.games.tactical_tech.dealing import Deal, pick
from botfray.games.tactical_tech.layouts import Layout
from botfray.games.tactical_tech.observation import cards_from, square_from
from botfray.games.tactical_tech.position import Faction, Piece, Position
from botfray.games.tactical_tech.shuffles import Shuffle, Spending, total_spent
from botfray.games.tactical_tech.specs import specs_of
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.rules.chance import SEED_BYTES, Stream
from botfray.rules.setup import Setup


def sample(setup: Setup, seat: int, observation: Any, rng: Random) -> TacticalTechState:
    position = known_position(setup, seat, observation)
    position.shuffles = tuple([_known_shuffle(each, seat) for each in observation.shuffles])
    _deal_hidden_cards(position, seat, observation, rng)
    departures = tuple([faction.departure for faction in observation.factions])
    return TacticalTechState.resume(setup, position, departures, observation.ending)


def _deal_hidden_cards(position: Position, seat: int, observation: Any, rng: Random) -> None:
    """Fills in the deck, and the rivals' hands now and at each recorded shuffle."""
    own, piles, shuffles = position.factions[seat], position.deck, position.shuffles
    rivals = [other for other in range(len(position.sides)) if other != seat]
    unseen = minus(minus(position.specs.deck, own.hand), piles.discards)
    # A card that missed the last shuffle was in a hand, and is still there unless it was played.
    shuffled = minus(piles.last_shuffle, own.drawn_since_shuffle)
    may_be_in_deck = tuple([min(unseen[kind], count) for kind, count in enumerate(shuffled)])
    deck = pick(may_be_in_deck, observation.deck_size, rng)
    chance = Stream(rng.randbytes(SEED_BYTES))

    deal = Deal([[shuffle.spending[rival] for rival in rivals] for shuffle in shuffles], deck, rng)
    for shuffle, seen in zip(shuffles, observation.shuffles, strict=True):
        held = minus(minus(position.specs.deck, shuffle.cards), shuffle.hands[seat])
        deal.add_moment(held, [seen.hand_sizes[rival] for rival in rivals])
    deal.add_moment(minus(unseen, deck), [observation.factions[each].hand_size for each in rivals])
    deal.repair()

    position.deck = Deck(tuple(deal.deck), piles.discards, piles.last_shuffle, chance)
    for number, rival in enumerate(rivals):
        faction = position.factions[rival]
        faction.hand = tuple(deal.hands[-1][number])
        for moment, shuffle in enumerate(shuffles):
            shuffle.hands[rival] = tuple(deal.hands[moment][number])
        if shuffles:
            had = plus(faction.hand, total_spent(shuffles[-1].spending[rival]))
            faction.drawn_since_shuffle = minus(had, shuffles[-1].hands[rival])


def known_position(setup: Setup, seat: int, observation: Any) -> Position:
    """Rebuilds all that the seat can see. The deck and the other hands are left empty."""
    board, closed = read_terrain(list(observation.terrain), observation.tile_size)
    starting_tiles = [
        [square_from(tile) for tile in faction.starting_tiles] for faction in observation.factions
    ]
    discards, last_shuffle = cards_from(observation.discards), cards_from(observation.last_shuffle)
    position = Position(
        specs_of(setup),
        Layout(observation.layout, board, starting_tiles),
        setup.sides,
        Deck(NO_CARDS, discards, last_shuffle, Stream(b"")),
        [_faction(faction) for faction in observation.factions],
    )
    position.closed = closed
    position.factions[seat].hand = cards_from(observation.hand)
    position.factions[seat].drawn_since_shuffle = cards_from(observation.drawn_since_shuffle)
    for piece in observation.pieces:
        square = square_from(piece.square)
        position.put(square, Piece(piece.seat, piece.kind, piece.upgrade))
        if piece.spent:
            position.spent |= {square}
    position.round = observation.round
    position.seat = observation.current_seat
    position.phase = observation.phase
    position.placing = observation.placing
    position.activations_left = observation.activations_left
    if observation.HasField("active_unit"):
        position.active = square_from(observation.active_unit.square)
        position.steps_left = observation.active_unit.steps_left
        position.may_move = observation.active_unit.may_move
        position.may_attack = observation.active_unit.may_attack
    return position


def _faction(message: Any) -> Faction:
    faction = Faction()
    faction.destroyed = message.destroyed
    faction.earned = message.earned
    for item in message.research:
        faction.owned[item] = 1
    return faction


def _known_shuffle(message: Any, seat: int) -> Shuffle:
    """Rebuilds a recorded shuffle, with the other seats' hands left empty."""
    seats = range(len(message.hand_sizes))
    spending: list[list[Spending]] = [[] for _ in seats]
    for each in message.spending:
        spending[each.seat].append((each.drawn, cards_from(each.cards)))
    hands = [cards_from(message.hand) if other == seat else NO_CARDS for other in seats]
    return Shuffle(cards_from(message.cards), hands, spending)
