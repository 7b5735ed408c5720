"""Encodes actions as ints, and describes them in words and as messages.

An action has its kind in bits 24 to 27. Below that are two squares, or an item and its payment.
"""

from typing import Any, Final

from botfray.games.tactical_tech.board import NOWHERE, square_name
from botfray.games.tactical_tech.cards import Cards, in_words
from botfray.games.tactical_tech.events import victim_in_words
from botfray.games.tactical_tech.items import NAMES, NOTHING, with_article
from botfray.games.tactical_tech.observation import cards_message, square_message
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, Position
from botfray.v1.tactical_tech_pb2 import TacticalTechAction

# Numbered as in tactical_tech.proto.
END_PHASE: Final = 1
PLACE: Final = 2
ACTIVATE: Final = 3
MOVE: Final = 4
ATTACK: Final = 5
OPEN_PASSAGE: Final = 6
BUY: Final = 7
SELL: Final = 8

END: Final = END_PHASE << 24


def encode(kind: int, *, source: int = 0, target: int = 0) -> int:
    return kind << 24 | source << 12 | target


def encode_each(kind: int, targets: list[int], *, source: int = 0) -> list[int]:
    base = kind << 24 | source << 12
    return [base | target for target in targets]


def encode_purchase(item: int, payment: Cards) -> int:
    iron, silver, gold, uranium, passages = payment
    return BUY << 24 | item << 20 | iron << 16 | silver << 12 | gold << 8 | uranium << 4 | passages


def kind_of(action: int) -> int:
    return action >> 24


def source_of(action: int) -> int:
    return action >> 12 & 0xFFF


def target_of(action: int) -> int:
    return action & 0xFFF


def item_bought(action: int) -> int:
    return action >> 20 & 15


def payment_of(action: int) -> Cards:
    return (action >> 16 & 15, action >> 12 & 15, action >> 8 & 15, action >> 4 & 15, action & 15)


def describe(position: Position, action: int) -> str:
    kind = kind_of(action)
    item, source, target = _subject(position, action)
    piece = f"the {NAMES[item]} on {square_name(source)}"
    if kind == PLACE:
        return f"Place {with_article(item)} on {square_name(target)}"
    if kind == ACTIVATE:
        return f"Activate {piece}"
    if kind == MOVE:
        return f"Move {piece} to {square_name(target)}"
    if kind == ATTACK:
        victim = victim_in_words(position.pieces[target])
        return f"Destroy {victim} on {square_name(target)} with {piece}"
    if kind == OPEN_PASSAGE:
        return f"Open the secret passage on {square_name(target)}"
    if kind == BUY:
        return f"Buy {with_article(item)} for {in_words(payment_of(action))}"
    if kind == SELL:
        return f"Sell the {NAMES[item]} on {square_name(target)}"
    if position.phase == ACTIVATION:
        return "End the Activation phase"
    return "End the Purchase phase" if position.phase == PURCHASE else "Earn, and end the turn"


def detail(position: Position, action: int) -> Any:
    item, source, target = _subject(position, action)
    message: Any = TacticalTechAction(source=square_message(source), target=square_message(target))
    message.kind = kind_of(action)
    message.item = item
    if message.kind == BUY:
        message.payment.CopyFrom(cards_message(payment_of(action)))
    return message


def _subject(position: Position, action: int) -> tuple[int, int, int]:
    """Returns the action's item, source and target. Any that it lacks is NOTHING or NOWHERE."""
    kind = kind_of(action)
    source, target = source_of(action), target_of(action)
    if kind == PLACE:
        return position.placing, NOWHERE, target
    if kind == ACTIVATE:
        return position.pieces[source].kind, source, NOWHERE
    if kind in (MOVE, ATTACK):
        return position.pieces[source].kind, source, target
    if kind == OPEN_PASSAGE:
        return NOTHING, NOWHERE, target
    if kind == BUY:
        return item_bought(action), NOWHERE, NOWHERE
    if kind == SELL:
        return position.pieces[target].kind, NOWHERE, target
    return NOTHING, NOWHERE, NOWHERE
