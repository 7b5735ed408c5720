"""The faults by which a bot forfeits. docs/architecture.md tells them from the platform's."""

from dataclasses import dataclass
from enum import StrEnum

from botfray.v1 import match_pb2


class FaultKind(StrEnum):
    """The kinds of fault, each of which match.proto explains."""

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
