"""The messages that one seat was sent, rebuilt from a replay."""

from dataclasses import dataclass

from botfray import registry, wire
from botfray.errors import BotfrayError
from botfray.referee.driver import MatchDriver
from botfray.referee.journal import printable
from botfray.referee.limits import Limits
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from botfray.rules.outcome import RESIGNATION
from botfray.rules.state import State
from botfray.v1 import bot_pb2, match_pb2


@dataclass(frozen=True)
class Decision:
    """One turn that the seat was sent, with the state at that time and what the seat did."""

    number: int  # from 1, for this seat: the id of its turn
    step: int  # of the replay, which shows what came of it
    seat: int
    message: bot_pb2.PlayResponse
    state: State
    action: int | None  # None if the seat resigned or forfeited instead
    fault: match_pb2.Fault | None

    def is_repeated_by(self, answer: bot_pb2.PlayRequest) -> bool:
        """Returns whether `answer` is what the seat did in the match."""
        if answer.HasField("move"):
            return answer.move.action == self.action
        return answer.HasField("resignation") and self.action is None and self.fault is None

    def recorded(self) -> str:
        """Returns what the seat did in the match, in words."""
        if self.fault is not None:
            kind = match_pb2.FaultKind.Name(self.fault.kind).removeprefix("FAULT_KIND_").lower()
            return printable(f"a forfeit, {kind}: {self.fault.detail}")
        return RESIGNATION if self.action is None else self._describe(self.action)

    def in_words(self, answer: bot_pb2.PlayRequest) -> str:
        """Returns what `answer` would do at this decision, in words."""
        if answer.HasField("move"):
            return self._describe(answer.move.action)
        return RESIGNATION if answer.HasField("resignation") else "a message that is no answer"

    def _describe(self, action: int) -> str:
        if action not in self.state.legal_actions(self.seat):
            return "an illegal action"
        return f"{self.state.describe(self.seat, action)} [{action}]"


@dataclass(frozen=True)
class Transcript:
    limits: Limits
    start: bot_pb2.PlayResponse
    decisions: list[Decision]
    end: bot_pb2.PlayResponse


def transcript_of(
    replay: Replay, seat: int, params: wire.Params | None = None, *, described: bool = False
) -> Transcript:
    """Verifies a replay, and returns the messages that `seat` was sent in it.

    The time left at each turn is worked out from the times on record, so it can be off by a little.
    A replay does not record the bot's `params`.
    """
    driver = MatchDriver(registry.setup_from(replay.header.setup), replay.seed)
    verify(replay)
    limits, faults = _limits_of(replay), replay.ending.faults
    fault = next((each for each in faults if each.seat == seat), None)
    decisions: list[Decision] = []
    spent = 0.0
    for number, step in enumerate(replay.steps()):
        if number == 0:
            continue
        if seat in step.actions or (seat in step.leavers and seat in driver.state.to_act()):
            time_left = limits.bank + driver.state.turns(seat) * limits.increment - spent
            message = driver.turn_message(seat, time_left, described=described)
            action = step.actions.get(seat)
            failure = fault if action is None else None
            state = driver.state.clone()
            decisions.append(
                Decision(message.turn.id, number, seat, message, state, action, failure)
            )
            spent += step.charged.get(seat, 0.0)
        driver.advance(step.actions, step.leavers, step.reason)
    if not decisions:
        raise BotfrayError(f"Seat {seat} had no decision to make in that match.")
    start = driver.start_message(seat, limits)
    start.start.limits.match_ms = replay.header.limits.match_ms
    wire.set_params(start.start, params or {})
    return Transcript(limits, start, decisions, driver.end_message(seat, faults))


def _limits_of(replay: Replay) -> Limits:
    limits = replay.header.limits
    return Limits(
        startup=max(1, limits.startup_ms) / 1000,
        bank=max(1, limits.bank_ms) / 1000,
        increment=limits.increment_ms / 1000,
        memory_mb=limits.memory_mb,
    )
