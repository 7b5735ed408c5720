"""Squares and cards, to and from their protobuf messages."""

from botfray.games.tactical_tech.board import NOWHERE, coordinates, square_at
from botfray.games.tactical_tech.cards import Cards
from botfray.v1.tactical_tech_pb2 import TacticalTech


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
