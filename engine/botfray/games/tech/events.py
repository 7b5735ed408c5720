"""Records what happens in a match, and turns each record into a TechEvent with a sentence."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from botfray.games.tech import actions
from botfray.games.tech.config import NOWHERE, MatchConfig
from botfray.games.tech.units import LOST, NO_UNIT, TIED, UNIT_NAMES, WON, name_units
from botfray.rules.outcome import RESIGNATION, Outcome
from botfray.v1.tech_pb2 import TechEvent

# The values of TechEvent.Kind that follow the kinds of action.
ROUND_BEGINS: Final = 9
BONUS_EARNED: Final = 10
LINE_SCORED: Final = 11
STACK_SCORED: Final = 12
LEFT: Final = 13
MATCH_OVER: Final = 14

# The reasons of an outcome.
ROUND_LIMIT: Final = "round_limit"
NO_ACTIONS: Final = "no_actions"

# The reasons for a bonus action.
THREE_TIES: Final = "has tied three times"
BOARD_FULL: Final = "has no empty square to deploy on"
ONLY_LOST_SQUARE: Final = "has no empty square but the one that it lost"
SUPPLY_EMPTY: Final = "has no unit left to deploy"

NOBODY: Final = -1

_Message: Final[Any] = TechEvent  # its enum fields take the rules' plain ints


@mypyc_attr(serializable=True)
class EventRecord:
    """Holds the fields of a TechEvent. It must not change once it is in the history."""

    def __init__(self, kind: int, round: int, seat: int, reason: str = "") -> None:
        self.kind = kind
        self.round = round
        self.seat = seat
        self.reason = reason
        self.unit = NO_UNIT
        self.count = 0
        self.origin = NOWHERE
        self.target = NOWHERE
        self.result = 0
        self.victim_seat = NOBODY
        self.victim = NO_UNIT
        self.points = 0
        self.line: tuple[int, ...] = ()
        self.outcome: Outcome | None = None


def event_message(record: EventRecord, config: MatchConfig) -> Any:
    outcome = record.outcome
    return _Message(
        text=_result_words(outcome) if outcome else f"{_sentence(record, config)}.",
        kind=record.kind,
        round=record.round,
        seat=record.seat,
        unit=record.unit,
        count=record.count,
        origin=record.origin,
        target=record.target,
        result=record.result,
        victim_seat=record.victim_seat,
        victim=record.victim,
        points=record.points,
        line=record.line,
        winners=outcome.winners if outcome else (),
    )


def _sentence(record: EventRecord, config: MatchConfig) -> str:
    kind, who, names = record.kind, f"Seat {record.seat}", config.grid.names
    if kind <= actions.KILL:
        return f"{who} {_action_words(record, names[record.origin], names[record.target])}"
    if kind == actions.PASS:
        return f"{who} has no legal action, and passes"
    if kind == ROUND_BEGINS:
        return f"Round {record.round} of {config.rounds} begins, with {who} first in turn"
    if kind == BONUS_EARNED:
        return f"{who} {record.reason}, and gets a bonus action instead"
    if kind == LEFT:
        return f"{who} {'resigns' if record.reason == RESIGNATION else 'forfeits'}"
    if kind == STACK_SCORED:
        return f"{who} scores {record.points} for a stack of three on {names[record.target]}"
    line = ", ".join([names[square] for square in record.line])
    return f"{who} scores {record.points} for three in a row ({line})"


def _action_words(record: EventRecord, origin: str, target: str) -> str:
    kind, units = record.kind, name_units(record.unit, record.count)
    victim = f"Seat {record.victim_seat}'s {UNIT_NAMES[record.victim]} on {target}"
    if kind == actions.MOVE:
        return f"moves {units} from {origin} to {target}"
    if kind == actions.STACK:
        return f"moves {units} from {origin} onto the Shields on {target}"
    if kind == actions.CAPTURE:
        return f"captures {victim} with {units} from {origin}"
    if kind == actions.KILL:
        return f"kills {victim} with the Archer on {origin}"
    if kind == actions.RELOCATE:
        return f"places the beaten {UNIT_NAMES[record.unit]} on {target}"
    if record.result == WON:
        return f"wins the clash for {target} with {units}"
    if record.result == LOST:
        return f"loses the clash for {target} with {units}, which must go elsewhere"
    if record.result == TIED:
        return f"ties the clash for {target} with {units}, and places nothing"
    return f"deploys {units} on {target}"


def _result_words(outcome: Outcome) -> str:
    winners = outcome.winners
    names = " and ".join([f"Seat {seat}" for seat in winners])
    result = f"{names} win{'s' if len(winners) == 1 else ''}" if winners else "The match is drawn"
    if outcome.reason not in (ROUND_LIMIT, NO_ACTIONS):
        return f"{result}."
    cause = "The last round is over" if outcome.reason == ROUND_LIMIT else "No seat could act"
    high, low = max(outcome.scores), min(outcome.scores)
    tie_break = ", with more units on the board" if winners and high == low else ""
    return f"{cause}. {result}, {high} to {low}{tie_break}."
