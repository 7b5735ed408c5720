"""Records what happens in a match, and turns each record into a message with a sentence."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import (
    ATTACKER_WINS,
    BOMB,
    BOTH_FALL,
    DEFENDER_WINS,
    LEADER_NAMES,
    NO_LEADER,
    UNKNOWN,
    Card,
    title,
)
from botfray.games.tactigonium.grid import NOWHERE, ROWS, SQUARE_NAMES, closed_rows
from botfray.games.tactigonium.position import NOBODY
from botfray.rules.outcome import RESIGNATION
from botfray.v1.tactigonium_pb2 import TactigoniumEvent

# The values of TactigoniumEvent.Kind that follow the kinds of action.
LEADER_SHOWN: Final = 15
ROWS_CLOSING: Final = 16
ROWS_CLOSED: Final = 17
STRANDED: Final = 18
LEFT: Final = 19
MATCH_OVER: Final = 20

# The reasons of an outcome.
GENERAL_DEFEATED: Final = "general_defeated"
ROUND_LIMIT: Final = "round_limit"

# The ways to GENERAL_DEFEATED in which both Generals fall. They only choose the last event's text.
ATTACKED_GENERAL: Final = "attacked_general"
BOTH_STRANDED: Final = "both_stranded"

_Message: Final[Any] = TactigoniumEvent  # its enum fields take the rules' plain ints


@mypyc_attr(serializable=True)
class EventRecord:
    """Holds the fields of a TactigoniumEvent. It must not change once it is in the history."""

    def __init__(self, kind: int, round: int, seat: int = NOBODY) -> None:
        self.kind = kind
        self.round = round
        self.seat = seat
        self.origin = NOWHERE
        self.target = NOWHERE
        self.card = UNKNOWN
        self.number = UNKNOWN
        self.other_card = UNKNOWN
        self.other_number = UNKNOWN
        self.result = 0
        self.leader = NO_LEADER
        self.reason = ""

    def about(self, card: Card) -> "EventRecord":
        self.card = card.id
        self.number = card.public_number()
        return self

    def involving(self, other: Card) -> "EventRecord":
        self.other_card = other.id
        self.other_number = other.public_number()
        return self


def event_message(record: EventRecord) -> Any:
    return _Message(
        text=_text(record),
        kind=record.kind,
        round=record.round,
        seat=record.seat,
        origin=record.origin,
        target=record.target,
        card=record.card,
        number=record.number,
        other_card=record.other_card,
        other_number=record.other_number,
        result=record.result,
        leader=record.leader,
    )


def _text(record: EventRecord) -> str:
    kind, who = record.kind, f"Seat {record.seat}"
    card, other = title(record.number), title(record.other_number)
    origin, target = SQUARE_NAMES[record.origin], SQUARE_NAMES[record.target]
    if kind == actions.MOVE:
        return f"{who} moves a {card} from {origin} to {target}."
    if kind in actions.SWAPS:
        return f"{who} swaps a {card} on {origin} with a {other} on {target}."
    if kind == actions.ATTACK:
        return f"{who}'s {card} on {origin} attacks the {other} on {target}{_ending(record)}."
    if kind == actions.DIAGONAL_ATTACK:
        attack = f"the {card} on {origin} attacks the {other} on {target}{_ending(record)}"
        return f"{who} uses the Fantasy Leader: {attack}."
    if kind == actions.DASH:
        return f"{who} uses the Steampunk Leader to move a {card} from {origin} to {target}."
    if kind == actions.PLACE:
        return f"{who} places a {card} on {target}."
    if kind == actions.REVEAL_GENERAL:
        return f"{who} turns the General on {origin} face up."
    if kind == actions.REVIVE:
        return f"{who}'s General brings a fallen {card} back on {target}."
    if kind == STRANDED:
        return f"{who} loses the {card} that was left on {origin}."
    return _text_without_cards(record, who)


def _ending(attack: EventRecord) -> str:
    if attack.result == ATTACKER_WINS:
        return " and disarms it" if attack.other_number == BOMB else " and wins"
    if attack.result == BOTH_FALL:
        return ", and both fall"
    return " and loses" if attack.result == DEFENDER_WINS else ", which deflects the blow"


def _text_without_cards(record: EventRecord, who: str) -> str:
    kind = record.kind
    if kind == actions.END_TURN:
        return f"{who} ends the turn."
    if kind == actions.PASS:
        return f"{who} has no legal action, and passes."
    if kind == actions.DECLINE_REVIVAL:
        return f"{who} chooses not to bring back a fallen card."
    if kind == actions.CHOOSE_LEADER:
        return f"{who} secretly picks the {LEADER_NAMES[record.leader]} Leader."
    if kind == LEADER_SHOWN:
        return f"{who} goes into battle with the {LEADER_NAMES[record.leader]} Leader."
    if kind == ROWS_CLOSING:
        return f"{_outer_rows(record.round)} close after this round: cards left there are lost."
    if kind == ROWS_CLOSED:
        return f"{_outer_rows(record.round - 1)} are now closed."
    if kind == LEFT:
        return f"{who} resigns." if record.reason == RESIGNATION else f"{who} forfeits."
    return _result_words(record, who)


def _outer_rows(round: int) -> str:
    return f"Rows {closed_rows(round) + 1} and {ROWS - closed_rows(round)}"


def _result_words(record: EventRecord, who: str) -> str:
    drawn = record.seat == NOBODY
    if record.reason == GENERAL_DEFEATED:
        return f"{who} wins: the other General has fallen."
    if record.reason == ATTACKED_GENERAL:
        return f"{who} wins: a General that attacks the other General loses the match."
    if record.reason == BOTH_STRANDED:
        if drawn:
            return "Both Generals have fallen and the armies are equally strong: it is a draw."
        return f"Both Generals have fallen, and {who} wins with the stronger army."
    if record.reason == ROUND_LIMIT:
        if drawn:
            return "The last round is over and the armies are equally strong: the match is drawn."
        return f"The last round is over, and {who} wins with the stronger army."
    return "The match is drawn." if drawn else f"{who} wins."
