"""A step of a match, and the digest of all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from botfray.rules.viewers import EVERYTHING
from botfray.v1 import match_pb2


class Moves(NamedTuple):
    """All that is needed to play a step again. It survives a trip through JSON."""

    actions: Sequence[tuple[int, int]]  # (seat, action)
    leavers: Sequence[int]
    reason: str


@dataclass(frozen=True)
class Step:
    """The answers of all seats that were due together, and what came of them, serialised."""

    actions: dict[int, int]  # by seat
    leavers: list[int]
    reason: str
    events: list[tuple[int, bytes]]  # with their audiences
    frames: list[bytes]  # one for each of `all_viewers`
    charged: dict[int, float] = field(default_factory=dict, compare=False)  # seconds, by seat

    @property
    def moves(self) -> Moves:
        return Moves(list(self.actions.items()), self.leavers, self.reason)

    def frame(self, viewer: int) -> bytes:
        return self.frames[viewer - EVERYTHING]


class Digest:
    """A hash of what happened in a match. It leaves out times, names and chunks' bounds."""

    def __init__(self, setup: match_pb2.Setup) -> None:
        self._hash = sha256(setup.SerializeToString())

    def add(self, step: Step) -> None:
        actions = [f"{seat}={step.actions[seat]}" for seat in sorted(step.actions)]
        events = [f"{audience}:{len(event)}" for audience, event in step.events]
        frames = [len(frame) for frame in step.frames]
        self._hash.update(f"{actions}{step.leavers}{step.reason}{events}{frames}".encode())
        self._hash.update(b"".join([event for _, event in step.events] + step.frames))

    def finish(self, outcome: match_pb2.Outcome, seed: bytes) -> str:
        self._hash.update(outcome.SerializeToString() + seed)
        return self._hash.hexdigest()
