"""Reports of what happened, and their messages."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from botfray.games.tech import actions
from botfray.games.tech.grid import NOWHERE
from botfray.games.tech.terms import Terms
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
class Report:
    """The makings of a TechEvent. It is not changed once it has been recorded."""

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


def event_message(report: Report, terms: Terms) -> Any:
    outcome = report.outcome
    return _Message(
        text=_verdict(outcome) if outcome else f"{_sentence(report, terms)}.",
        kind=report.kind,
        round=report.round,
        seat=report.seat,
        unit=report.unit,
        count=report.count,
        origin=report.origin,
        target=report.target,
        result=report.result,
        victim_seat=report.victim_seat,
        victim=report.victim,
        points=report.points,
        line=report.line,
        winners=outcome.winners if outcome else (),
    )


def _sentence(report: Report, terms: Terms) -> str:
    kind, who, names = report.kind, f"Seat {report.seat}", terms.grid.names
    if kind <= actions.KILL:
        return f"{who} {_deed(report, names[report.origin], names[report.target])}"
    if kind == actions.PASS:
        return f"{who} has no legal action, and passes"
    if kind == ROUND_BEGINS:
        return f"Round {report.round} of {terms.rounds} begins, with {who} first in turn"
    if kind == BONUS_EARNED:
        return f"{who} {report.reason}, and gets a bonus action instead"
    if kind == LEFT:
        return f"{who} {'resigns' if report.reason == RESIGNATION else 'forfeits'}"
    if kind == STACK_SCORED:
        return f"{who} scores {report.points} for a stack of three on {names[report.target]}"
    line = ", ".join([names[square] for square in report.line])
    return f"{who} scores {report.points} for three in a row ({line})"


def _deed(report: Report, origin: str, target: str) -> str:
    kind, units = report.kind, name_units(report.unit, report.count)
    victim = f"Seat {report.victim_seat}'s {UNIT_NAMES[report.victim]} on {target}"
    if kind == actions.MOVE:
        return f"moves {units} from {origin} to {target}"
    if kind == actions.STACK:
        return f"moves {units} from {origin} onto the Shields on {target}"
    if kind == actions.CAPTURE:
        return f"captures {victim} with {units} from {origin}"
    if kind == actions.KILL:
        return f"kills {victim} with the Archer on {origin}"
    if kind == actions.RELOCATE:
        return f"places the beaten {UNIT_NAMES[report.unit]} on {target}"
    if report.result == WON:
        return f"wins the clash for {target} with {units}"
    if report.result == LOST:
        return f"loses the clash for {target} with {units}, which must go elsewhere"
    if report.result == TIED:
        return f"ties the clash for {target} with {units}, and places nothing"
    return f"deploys {units} on {target}"


def _verdict(outcome: Outcome) -> str:
    winners = outcome.winners
    names = " and ".join([f"Seat {seat}" for seat in winners])
    result = f"{names} win{'s' if len(winners) == 1 else ''}" if winners else "The match is drawn"
    if outcome.reason not in (ROUND_LIMIT, NO_ACTIONS):
        return f"{result}."
    cause = "The last round is over" if outcome.reason == ROUND_LIMIT else "No seat could act"
    high, low = max(outcome.scores), min(outcome.scores)
    tie_break = ", with more units on the board" if winners and high == low else ""
    return f"{cause}. {result}, {high} to {low}{tie_break}."
