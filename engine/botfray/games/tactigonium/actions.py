"""Encodes actions as ints, and describes them in words and as messages.

The encoding is decimal, so that it can be read: 81217 is an ATTACK from square 12 on square 17.
"""

from typing import Any, Final

from botfray.games.tactigonium.cards import LEADER_NAMES, NO_LEADER, UNKNOWN, Card, title
from botfray.games.tactigonium.grid import NOWHERE, SQUARE_NAMES
from botfray.v1.tactigonium_pb2 import TactigoniumAction

# The values of TactigoniumAction.Kind.
CHOOSE_LEADER: Final = 1
PLACE: Final = 2
MOVE: Final = 3
DASH: Final = 4
SWAP: Final = 5
MANEUVER: Final = 6
SENTRY_SWAP: Final = 7
ATTACK: Final = 8
DIAGONAL_ATTACK: Final = 9
REVEAL_GENERAL: Final = 10
REVIVE: Final = 11
DECLINE_REVIVAL: Final = 12
END_TURN: Final = 13
PASS: Final = 14

MOVES: Final = (MOVE, DASH)
SWAPS: Final = (SWAP, MANEUVER, SENTRY_SWAP)
ATTACKS: Final = (ATTACK, DIAGONAL_ATTACK)

_Message: Final[Any] = TactigoniumAction  # its enum fields take the rules' plain ints

_WORDING: Final = {
    CHOOSE_LEADER: "Pick the {leader} Leader",
    PLACE: "Place a {card} on {target}",
    MOVE: "Move the {card} from {origin} to {target}",
    DASH: "Use the Leader to move the {card} from {origin} to {target}",
    SWAP: "Swap the {card} on {origin} with its neighbour on {target}",
    MANEUVER: "Use the {card} on {origin} to swap with {target}",
    SENTRY_SWAP: "Use the {card} on {origin} to swap with {target}",
    ATTACK: "Attack {target} with the {card} on {origin}",
    DIAGONAL_ATTACK: "Use the Leader to attack {target} with the {card} on {origin}",
    REVEAL_GENERAL: "Reveal the General on {origin}",
    REVIVE: "Revive a {card} on {target}",
    DECLINE_REVIVAL: "Revive nothing",
    END_TURN: "End the turn",
    PASS: "Pass",
}


def pack(kind: int, first: int = 0, target: int = 0) -> int:
    """Encodes an action. `first` is the origin square, or else the card's number or the Leader."""
    return kind * 10_000 + first * 100 + target


def unpack(action: int) -> tuple[int, int, int]:
    """Returns an action's kind, `first` and target, as `pack` takes them."""
    return action // 10_000, action // 100 % 100, action % 100


def action_message(action: int) -> Any:
    kind, first, target = unpack(action)
    has_number = kind in (PLACE, REVIVE)
    has_both_squares = kind in MOVES + SWAPS + ATTACKS
    return _Message(
        kind=kind,
        origin=first if has_both_squares or kind == REVEAL_GENERAL else NOWHERE,
        target=target if has_both_squares or has_number else NOWHERE,
        number=first if has_number else UNKNOWN,
        leader=first if kind == CHOOSE_LEADER else NO_LEADER,
    )


def describe(squares: list[Card | None], action: int) -> str:
    detail = action_message(action)
    card = None if detail.origin == NOWHERE else squares[detail.origin]
    return _WORDING[detail.kind].format(
        card=title(card.number if card else detail.number),
        origin=SQUARE_NAMES[detail.origin],
        target=SQUARE_NAMES[detail.target],
        leader=LEADER_NAMES[detail.leader],
    )
