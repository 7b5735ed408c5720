"""The rules."""

from collections.abc import Sequence
from random import Random

from botfray.rules.chance import Stream
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray_pebbles.pebbles_pb2 import PebblesAction, PebblesEvent, PebblesObservation

MOST = 3


class PebblesState(State):
    def __init__(self, setup: Setup, heap: int, mover: int, taken: Sequence[int]) -> None:
        super().__init__(setup)
        self.heap, self.mover, self.taken = heap, mover, list(taken)

    def clone(self) -> "PebblesState":
        twin = PebblesState(self.setup, self.heap, self.mover, self.taken)
        twin._copy_base(self)
        return twin

    def _due(self) -> Sequence[int]:
        return (self.mover,)

    def _list_actions(self, seat: int) -> list[int]:
        return list(range(1, min(MOST, self.heap) + 1))

    def _play(self, seat: int, action: int) -> None:
        self.heap -= action
        self.taken[seat] += action
        self._record(f"Seat {seat} takes {action}.")
        if self.heap == 0:
            self._finish("last pebble", self.taken, merits=[(seat == 0,), (seat == 1,)])
        else:
            self.mover = 1 - seat
            self._begin_turn(self.mover)

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        self._leave(seats)
        for seat in seats:
            self._record(f"Seat {seat} leaves the match.")
        self._finish(reason, self.taken)

    def _observe(self, viewer: int) -> PebblesObservation:
        return PebblesObservation(heap=self.heap, seat_to_act=self.mover, taken=self.taken)

    def _text(self, viewer: int) -> str:
        return f"The heap has {self.heap}: {'o' * self.heap}"

    def _event(self, entry: str) -> PebblesEvent:
        return PebblesEvent(text=entry)

    def _describe(self, seat: int, action: int) -> str:
        return f"Take {action}"

    def _action_detail(self, seat: int, action: int) -> PebblesAction:
        return PebblesAction(count=action)


def start(setup: Setup, seed: int) -> PebblesState:
    state = PebblesState(setup, 20 + Stream.of(seed, "heap").roll(6), mover=0, taken=(0, 0))
    state._begin_turn(0)
    state._settle()
    return state


def sample(setup: Setup, seat: int, seen: PebblesObservation, rng: Random) -> PebblesState:
    """A game with secrets would draw them from `rng` here."""
    state = PebblesState(setup, seen.heap, seen.seat_to_act, seen.taken)
    state._settle()
    return state
