"""A state for small games, which supplies all but the rules and the text."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Self

from botfray.rules.state import State
from botfray.v1.general_pb2 import TextAction, TextEvent, TextObservation

# What `State._copy_base` copies. These are in `__dict__` only when the rules are not compiled.
_BASE_ATTRIBUTES = {"setup", "outcome", "_turns", "_departures", "_history", "_choices"}


class SimpleState(State):
    """A game provides `_due`, `_list_actions`, `_play` and `_text`, and may override the rest.

    Its events are sentences, and its messages are those of general.proto. Each decision counts as
    a turn. A seat that has left a match which goes on plays its first legal action from then on.
    """

    def clone(self) -> Self:
        twin = type(self).__new__(type(self))
        own = {name: value for name, value in vars(self).items() if name not in _BASE_ATTRIBUTES}
        vars(twin).update(deepcopy(own, {id(self): twin, id(self.setup): self.setup}))
        twin._copy_base(self)
        return twin

    def _play_and_settle(self, seat: int, action: int) -> None:
        super()._play_and_settle(seat, action)
        self._begin_turn(seat)

    def _scores(self) -> Sequence[int]:
        """Returns each seat's score, for a match that ends by a forfeit."""
        return [0] * self.setup.seats

    def _data(self, viewer: int) -> str:
        """Returns what that viewer knows in a form for programs, such as JSON, for `sample`."""
        return ""

    def _must_ask(self, seat: int) -> bool:
        # To skip a seat that has one action could tell the others what it holds.
        return True

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        self._leave(seats)
        for seat in seats:
            self._record(f"Seat {seat} leaves the match.")
        if self._sides_playing() < 2:
            self._finish(reason, self._scores())

    def _observe(self, viewer: int) -> Any:
        return TextObservation(text=self.text(viewer), data=self._data(viewer))

    def _event(self, entry: Any) -> Any:
        return TextEvent(text=entry)

    def _describe(self, seat: int, action: int) -> str:
        return f"Action {action}"

    def _action_detail(self, seat: int, action: int) -> Any:
        return TextAction(action=action, text=self._describe(seat, action))

    def _settle(self) -> None:
        super()._settle()
        while absent := [seat for seat in self.to_act() if not self.is_playing(seat)]:
            self._play(absent[0], self.legal_actions(absent[0])[0])
            super()._settle()
