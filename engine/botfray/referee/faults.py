"""Whose fault it was. docs/architecture.md has the table."""

from dataclasses import dataclass
from enum import StrEnum

from botfray.errors import BotfrayError
from botfray.v1 import match_pb2


class FaultKind(StrEnum):
    """match.proto explains each."""

    CRASH = "crash"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    PROTOCOL = "protocol"
    MEMORY = "memory"
    DISCONNECT = "disconnect"
    NO_SHOW = "no_show"


@dataclass(frozen=True)
class Fault:
    """Something a bot did, which forfeits its seat."""

    seat: int
    kind: FaultKind
    detail: str

    def message(self) -> match_pb2.Fault:
        kind = match_pb2.FaultKind.Value(f"FAULT_KIND_{self.kind.name}")
        return match_pb2.Fault(seat=self.seat, kind=kind, detail=self.detail)


class MatchAbortedError(BotfrayError):
    """The platform could not finish the match. No bot is blamed, and it can be played again."""
