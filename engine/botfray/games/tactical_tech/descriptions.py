"""A legal action in words, and as a message with typed fields."""

from typing import Any

from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.board import NOWHERE, square_name
from botfray.games.tactical_tech.cards import in_words
from botfray.games.tactical_tech.events import victim_in_words
from botfray.games.tactical_tech.items import NAMES, NOTHING, with_article
from botfray.games.tactical_tech.messages import cards_message, square_message
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE, Position
from botfray.v1.tactical_tech_pb2 import TacticalTechAction


def describe(position: Position, action: int) -> str:
    kind = actions.kind_of(action)
    item, source, target = _subject(position, action)
    piece = f"the {NAMES[item]} on {square_name(source)}"
    if kind == actions.PLACE:
        return f"Place {with_article(item)} on {square_name(target)}"
    if kind == actions.ACTIVATE:
        return f"Activate {piece}"
    if kind == actions.MOVE:
        return f"Move {piece} to {square_name(target)}"
    if kind == actions.ATTACK:
        victim = victim_in_words(position.pieces[target])
        return f"Destroy {victim} on {square_name(target)} with {piece}"
    if kind == actions.OPEN_PASSAGE:
        return f"Open the secret passage on {square_name(target)}"
    if kind == actions.BUY:
        return f"Buy {with_article(item)} for {in_words(actions.payment_of(action))}"
    if kind == actions.SELL:
        return f"Sell the {NAMES[item]} on {square_name(target)}"
    if position.phase == ACTIVATION:
        return "End the Activation phase"
    return "End the Purchase phase" if position.phase == PURCHASE else "Earn, and end the turn"


def detail(position: Position, action: int) -> Any:
    item, source, target = _subject(position, action)
    message: Any = TacticalTechAction(source=square_message(source), target=square_message(target))
    message.kind = actions.kind_of(action)
    message.item = item
    if message.kind == actions.BUY:
        message.payment.CopyFrom(cards_message(actions.payment_of(action)))
    return message


def _subject(position: Position, action: int) -> tuple[int, int, int]:
    """The item, source and target, as far as the action has them."""
    kind = actions.kind_of(action)
    source, target = actions.source_of(action), actions.target_of(action)
    if kind == actions.PLACE:
        return position.placing, NOWHERE, target
    if kind == actions.ACTIVATE:
        return position.pieces[source].kind, source, NOWHERE
    if kind in (actions.MOVE, actions.ATTACK):
        return position.pieces[source].kind, source, target
    if kind == actions.OPEN_PASSAGE:
        return NOTHING, NOWHERE, target
    if kind == actions.BUY:
        return actions.item_bought(action), NOWHERE, NOWHERE
    if kind == actions.SELL:
        return position.pieces[target].kind, NOWHERE, target
    return NOTHING, NOWHERE, NOWHERE
