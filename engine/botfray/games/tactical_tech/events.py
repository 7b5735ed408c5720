"""Records what happens in a match, and turns each record into a message with a sentence."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from botfray.games.tactical_tech.board import NOWHERE, square_name
from botfray.games.tactical_tech.cards import Cards, in_words
from botfray.games.tactical_tech.items import COMMAND, NAMES, NOTHING, with_article
from botfray.games.tactical_tech.observation import cards_message, square_message
from botfray.games.tactical_tech.position import Piece
from botfray.rules.outcome import RESIGNATION
from botfray.v1.tactical_tech_pb2 import TacticalTechEvent

COMMAND_DESTROYED: Final = "command_destroyed"
ROUND_LIMIT: Final = "round_limit"

# Numbered as in tactical_tech.proto.
TURN_BEGAN: Final = 1
PLACED: Final = 2
ACTIVATED: Final = 3
MOVED: Final = 4
ATTACKED: Final = 5
PASSAGE_OPENED: Final = 6
BOUGHT: Final = 7
SOLD: Final = 8
DREW: Final = 9
EARNED: Final = 10
SHUFFLED: Final = 11
DEFEATED: Final = 12
MATCH_ENDED: Final = 13


@mypyc_attr(serializable=True)
class EventRecord:
    """Holds the fields of a TacticalTechEvent, and never changes."""

    def __init__(
        self,
        kind: int,
        seat: int = 0,
        item: int = NOTHING,
        source: int = NOWHERE,
        target: int = NOWHERE,
        victim: Piece | None = None,
        cards: Cards | None = None,
        face_down: int = 0,
        round: int = 0,
        reason: str = "",
        winners: tuple[int, ...] = (),
    ) -> None:
        self.kind = kind
        self.seat = seat
        self.item = item
        self.source = source
        self.target = target
        self.victim = victim  # as it was before the attack
        self.cards = cards
        self.face_down = face_down  # how many cards, for viewers who may not see them
        self.round = round
        self.reason = reason
        self.winners = winners


def message(record: EventRecord) -> Any:
    event: Any = TacticalTechEvent(
        text=_sentence(record),
        seat=record.seat,
        source=square_message(record.source),
        target=square_message(record.target),
        cards=None if record.cards is None else cards_message(record.cards),
        count=_count(record),
        round=record.round,
        reason=record.reason,
    )
    event.kind = record.kind
    event.item = record.item
    if record.victim is not None:
        event.victim = record.victim.seat
        event.victim_kind = record.victim.kind
        event.lost = record.victim.upgrade or record.victim.kind
    return event


def victim_in_words(victim: Piece) -> str:
    """Names what an attack on that piece destroys: its upgrade if it has one, or else itself."""
    piece = f"Seat {victim.seat}'s {NAMES[victim.kind]}"
    return f"the {NAMES[victim.upgrade]} of {piece}" if victim.upgrade else piece


def _count(record: EventRecord) -> int:
    return record.face_down if record.cards is None else sum(record.cards)


def _sentence(record: EventRecord) -> str:
    kind, seat, name = record.kind, f"Seat {record.seat}", NAMES[record.item]
    source, target = square_name(record.source), square_name(record.target)
    count = f"{_count(record)} card{'' if _count(record) == 1 else 's'}"
    cards = count if record.cards is None else in_words(record.cards)
    if kind == TURN_BEGAN:
        return f"{seat} begins its turn in round {record.round}."
    if kind == PLACED:
        shield = " with a Shield" if record.item == COMMAND else ""
        return f"{seat} places {with_article(record.item)}{shield} on {target}."
    if kind == ACTIVATED:
        return f"{seat} activates its {name} on {source}."
    if kind == MOVED:
        return f"{seat} moves its {name} from {source} to {target}."
    if record.victim is not None:
        return f"{seat}'s {name} on {source} destroys {victim_in_words(record.victim)} on {target}."
    if kind == PASSAGE_OPENED:
        return f"{seat} opens the secret passage on {target}."
    if kind == BOUGHT:
        return f"{seat} buys {with_article(record.item)} for {cards}."
    if kind == SOLD:
        return f"{seat} sells its {name} on {target}."
    if kind in (DREW, EARNED):
        return f"{seat} {'draws' if kind == DREW else 'earns'} {cards}."
    if kind == SHUFFLED:
        return f"The discard pile is shuffled into a new deck of {count}."
    if kind == DEFEATED:
        causes = {COMMAND_DESTROYED: "has lost its Command", RESIGNATION: "surrenders"}
        return f"{seat} {causes.get(record.reason, 'forfeits')}, and its pieces leave the board."
    return _result(record)


def _result(record: EventRecord) -> str:
    opening = "The last round is over" if record.reason == ROUND_LIMIT else "The match is over"
    if not record.winners:
        return f"{opening}: it is a draw."
    winners = " and ".join([f"Seat {seat}" for seat in record.winners])
    return f"{opening}: {winners} {'wins' if len(record.winners) == 1 else 'win'}."
