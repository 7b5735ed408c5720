"""What the history records, and how each entry reads as a message and a sentence."""

from typing import Any, Final, NamedTuple

from botfray.games.tactical_tech.board import NOWHERE, square_name
from botfray.games.tactical_tech.cards import Cards, in_words
from botfray.games.tactical_tech.items import COMMAND, NAMES, NOTHING, with_article
from botfray.games.tactical_tech.messages import cards_message, square_message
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


class Entry(NamedTuple):
    kind: int
    seat: int = 0
    item: int = NOTHING
    source: int = NOWHERE
    target: int = NOWHERE
    victim: Piece | None = None  # as it was before the attack
    cards: Cards | None = None
    face_down: int = 0  # how many cards, for viewers who may not see them
    round: int = 0
    reason: str = ""
    winners: tuple[int, ...] = ()


def message(entry: Entry) -> Any:
    event: Any = TacticalTechEvent(
        text=_sentence(entry),
        seat=entry.seat,
        source=square_message(entry.source),
        target=square_message(entry.target),
        cards=None if entry.cards is None else cards_message(entry.cards),
        count=_count(entry),
        round=entry.round,
        reason=entry.reason,
    )
    event.kind = entry.kind
    event.item = entry.item
    if entry.victim is not None:
        event.victim = entry.victim.seat
        event.victim_kind = entry.victim.kind
        event.lost = entry.victim.upgrade or entry.victim.kind
    return event


def victim_in_words(victim: Piece) -> str:
    """What an attack on that piece destroys."""
    piece = f"Seat {victim.seat}'s {NAMES[victim.kind]}"
    return f"the {NAMES[victim.upgrade]} of {piece}" if victim.upgrade else piece


def _count(entry: Entry) -> int:
    return entry.face_down if entry.cards is None else sum(entry.cards)


def _sentence(entry: Entry) -> str:
    kind, seat, name = entry.kind, f"Seat {entry.seat}", NAMES[entry.item]
    source, target = square_name(entry.source), square_name(entry.target)
    count = f"{_count(entry)} card{'' if _count(entry) == 1 else 's'}"
    cards = count if entry.cards is None else in_words(entry.cards)
    if kind == TURN_BEGAN:
        return f"{seat} begins its turn in round {entry.round}."
    if kind == PLACED:
        shield = " with a Shield" if entry.item == COMMAND else ""
        return f"{seat} places {with_article(entry.item)}{shield} on {target}."
    if kind == ACTIVATED:
        return f"{seat} activates its {name} on {source}."
    if kind == MOVED:
        return f"{seat} moves its {name} from {source} to {target}."
    if entry.victim is not None:
        return f"{seat}'s {name} on {source} destroys {victim_in_words(entry.victim)} on {target}."
    if kind == PASSAGE_OPENED:
        return f"{seat} opens the secret passage on {target}."
    if kind == BOUGHT:
        return f"{seat} buys {with_article(entry.item)} for {cards}."
    if kind == SOLD:
        return f"{seat} sells its {name} on {target}."
    if kind in (DREW, EARNED):
        return f"{seat} {'draws' if kind == DREW else 'earns'} {cards}."
    if kind == SHUFFLED:
        return f"The discard pile is shuffled into a new deck of {count}."
    if kind == DEFEATED:
        causes = {COMMAND_DESTROYED: "has lost its Command", RESIGNATION: "surrenders"}
        return f"{seat} {causes.get(entry.reason, 'forfeits')}, and its pieces leave the board."
    return _result(entry)


def _result(entry: Entry) -> str:
    opening = "The last round is over" if entry.reason == ROUND_LIMIT else "The match is over"
    if not entry.winners:
        return f"{opening}: it is a draw."
    winners = " and ".join([f"Seat {seat}" for seat in entry.winners])
    return f"{opening}: {winners} {'wins' if len(entry.winners) == 1 else 'win'}."
