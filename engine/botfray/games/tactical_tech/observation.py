"""Builds each viewer's observation: a public part, followed by that viewer's cards.

It also converts squares and cards to and from their protobuf messages.
"""

from functools import lru_cache
from typing import Any

from botfray.games.tactical_tech.board import NOWHERE, coordinates, square_at
from botfray.games.tactical_tech.cards import Cards
from botfray.games.tactical_tech.position import Position
from botfray.games.tactical_tech.shuffles import Shuffle
from botfray.rules.outcome import Outcome
from botfray.rules.viewers import EVERYTHING, SPECTATOR, all_viewers
from botfray.v1.tactical_tech_pb2 import TacticalTech, TacticalTechObservation


def observe(
    position: Position, departures: tuple[int, ...], outcome: Outcome | None, viewer: int
) -> Any:
    frame = _public(position, departures, outcome) + _private(position, viewer)
    return TacticalTechObservation.FromString(frame)


def frames(position: Position, departures: tuple[int, ...], outcome: Outcome | None) -> list[bytes]:
    # Serialised messages merge when they are joined, so the shared part is built once.
    public = _public(position, departures, outcome)
    return [public + _private(position, viewer) for viewer in all_viewers(len(position.sides))]


def _public(position: Position, departures: tuple[int, ...], outcome: Outcome | None) -> bytes:
    parts = [_ground(position)]
    for square in sorted(position.pieces):
        piece = position.pieces[square]
        movement, attack_range = position.movement(piece), position.attack_range(piece)
        spent = square in position.spent
        parts.append(
            _piece(square, piece.seat, piece.kind, piece.upgrade, movement, attack_range, spent)
        )
    parts.append(_progress(position, departures, outcome))
    return b"".join(parts)


def _ground(position: Position) -> bytes:
    return TacticalTechObservation(
        layout=position.layout.name,
        terrain=position.board.terrain(position.closed),
        tile_size=position.board.tile_size,
    ).SerializeToString()


@lru_cache(maxsize=2048)
def _piece(
    square: int, seat: int, kind: int, upgrade: int, movement: int, attack_range: int, spent: bool
) -> bytes:
    """Serialises one piece. It is cached, because a step changes few of the pieces."""
    message: Any = TacticalTechObservation()
    message.pieces.add(
        seat=seat,
        kind=kind,
        square=square_message(square),
        upgrade=upgrade,
        movement=movement,
        attack_range=attack_range,
        spent=spent,
    )
    return bytes(message.SerializeToString())


def _progress(position: Position, departures: tuple[int, ...], outcome: Outcome | None) -> bytes:
    message: Any = TacticalTechObservation(
        round=position.round,
        current_seat=position.seat,
        activations_left=position.activations_left,
        passage_tiles_left=position.passage_tiles_left(),
        deck_size=sum(position.deck.cards),
        discards=cards_message(position.deck.discards),
        last_shuffle=cards_message(position.deck.last_shuffle),
        ending=outcome.reason if outcome else "",
    )
    message.phase = position.phase
    message.placing = position.placing
    for seat, faction in enumerate(position.factions):
        message.factions.add(
            hand_size=sum(faction.hand),
            research=faction.research(),
            destroyed=faction.destroyed,
            earned=faction.earned,
            departure=departures[seat],
            starting_tiles=[square_message(tile) for tile in position.layout.starting_tiles[seat]],
        )
    if position.active != NOWHERE:
        unit = message.active_unit
        unit.square.CopyFrom(square_message(position.active))
        unit.steps_left = position.steps_left
        unit.may_move = position.may_move
        unit.may_attack = position.may_attack
    return bytes(message.SerializeToString())


def _private(position: Position, viewer: int) -> bytes:
    if viewer == SPECTATOR:
        return b""
    if viewer == EVERYTHING:
        hands = [cards_message(faction.hand) for faction in position.factions]
        return TacticalTechObservation(all_hands=hands).SerializeToString()
    faction = position.factions[viewer]
    now = TacticalTechObservation(
        hand=cards_message(faction.hand),
        drawn_since_shuffle=cards_message(faction.drawn_since_shuffle),
    ).SerializeToString()
    return now + b"".join([_shuffle(each, viewer) for each in position.shuffles])


@lru_cache(maxsize=1024)
def _shuffle(shuffle: Shuffle, seat: int) -> bytes:
    """Serialises what a seat knows of a shuffle. It is cached, as only the latest one changes."""
    message: Any = TacticalTechObservation()
    seen = message.shuffles.add(
        cards=cards_message(shuffle.cards),
        hand_sizes=[sum(hand) for hand in shuffle.hands],
        hand=cards_message(shuffle.hands[seat]),
    )
    for spender, spending in enumerate(shuffle.spending):
        for drawn, cards in spending:
            seen.spending.add(seat=spender, drawn=drawn, cards=cards_message(cards))
    return bytes(message.SerializeToString())


def square_message(square: int) -> TacticalTech.Square | None:
    if square == NOWHERE:
        return None
    x, y = coordinates(square)
    return TacticalTech.Square(x=x, y=y)


def square_from(message: TacticalTech.Square) -> int:
    return square_at(message.x, message.y)


def cards_message(cards: Cards) -> TacticalTech.Cards:
    iron, silver, gold, uranium, passages = cards
    return TacticalTech.Cards(
        iron=iron, silver=silver, gold=gold, uranium=uranium, secret_passage=passages
    )


def cards_from(message: TacticalTech.Cards) -> Cards:
    return (message.iron, message.silver, message.gold, message.uranium, message.secret_passage)
