"""A legal action, in words and as a message."""

from typing import Any, Final

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import LEADER_NAMES, NO_LEADER, UNKNOWN, title
from botfray.games.tactigonium.grid import NOWHERE, SQUARE_NAMES
from botfray.games.tactigonium.position import Position
from botfray.v1.tactigonium_pb2 import TactigoniumAction

_Message: Final[Any] = TactigoniumAction  # its enum fields take the rules' plain ints

_WORDING: Final = {
    actions.CHOOSE_LEADER: "Pick the {leader} Leader",
    actions.PLACE: "Place a {card} on {target}",
    actions.MOVE: "Move the {card} from {origin} to {target}",
    actions.DASH: "Use the Leader to move the {card} from {origin} to {target}",
    actions.SWAP: "Swap the {card} on {origin} with its neighbour on {target}",
    actions.MANEUVER: "Use the {card} on {origin} to swap with {target}",
    actions.SENTRY_SWAP: "Use the {card} on {origin} to swap with {target}",
    actions.ATTACK: "Attack {target} with the {card} on {origin}",
    actions.DIAGONAL_ATTACK: "Use the Leader to attack {target} with the {card} on {origin}",
    actions.REVEAL_GENERAL: "Reveal the General on {origin}",
    actions.REVIVE: "Revive a {card} on {target}",
    actions.DECLINE_REVIVAL: "Revive nothing",
    actions.END_TURN: "End the turn",
    actions.PASS: "Pass",
}


def action_message(action: int) -> Any:
    kind, first, target = actions.unpack(action)
    has_number = kind in (actions.PLACE, actions.REVIVE)
    has_both_squares = kind in actions.MOVES + actions.SWAPS + actions.ATTACKS
    return _Message(
        kind=kind,
        origin=first if has_both_squares or kind == actions.REVEAL_GENERAL else NOWHERE,
        target=target if has_both_squares or has_number else NOWHERE,
        number=first if has_number else UNKNOWN,
        leader=first if kind == actions.CHOOSE_LEADER else NO_LEADER,
    )


def describe(position: Position, action: int) -> str:
    detail = action_message(action)
    card = None if detail.origin == NOWHERE else position.squares[detail.origin]
    return _WORDING[detail.kind].format(
        card=title(card.number if card else detail.number),
        origin=SQUARE_NAMES[detail.origin],
        target=SQUARE_NAMES[detail.target],
        leader=LEADER_NAMES[detail.leader],
    )
