"""Puts TAG Raid's rules behind the `State` interface that all games share."""

from collections.abc import Sequence
from typing import Any

from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules import sequence
from botfray.games.tag_raid.rules.forfeits import withdraw
from botfray.games.tag_raid.text import position_text
from botfray.games.tag_raid.views.descriptions import action_message, describe_action
from botfray.games.tag_raid.views.events import event_message
from botfray.games.tag_raid.views.observation import public_view, secrets_view
from botfray.rules.setup import Setup
from botfray.rules.state import State
from botfray.rules.viewers import EVERYTHING


class TagRaidState(State):
    """A match of TAG Raid. Read its position, `raid`, freely, but change it only by `apply`."""

    def __init__(self, setup: Setup, raid: Raid) -> None:
        super().__init__(setup)
        self.raid = raid
        self._actions: list[int] = []

    def resume(self) -> "TagRaidState":
        """Runs a new position on to its first decision."""
        for seat in range(self.setup.seats):
            if seat not in self.raid.timeline:
                self._leave([seat])
        self._advance()
        self._settle()
        return self

    def clone(self) -> "TagRaidState":
        twin = TagRaidState(self.setup, self.raid.clone())
        twin._copy_base(self)
        twin._actions = self._actions
        return twin

    def frames(self) -> list[bytes]:
        # Messages that follow each other merge, and only the order of the decks is secret.
        public: bytes = public_view(self.raid).SerializeToString()
        everything = public + secrets_view(self.raid).SerializeToString()
        return [everything] + [public] * (self.setup.seats + 1)

    def _observe(self, viewer: int) -> Any:
        view = public_view(self.raid)
        if viewer == EVERYTHING:
            view.MergeFrom(secrets_view(self.raid))
        return view

    def _due(self) -> Sequence[int]:
        return (self.raid.tasks[-1].seat,)

    def _list_actions(self, seat: int) -> list[int]:
        return self._actions

    def _play(self, seat: int, action: int) -> None:
        sequence.play(self.raid, action)
        self._advance()

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        self._leave(seats)
        for seat in seats:
            self.raid.record(EventKind.FORFEIT, seat=seat, card=reason)
            withdraw(self.raid, seat)
        if len(self.raid.timeline) < 2:
            self.raid.ending = reason
        self._advance()

    def _text(self, viewer: int) -> str:
        return position_text(self.setup, viewer, self._observe(viewer))

    def _event(self, entry: Any) -> Any:
        return event_message(self.raid.catalogue, entry)

    def _describe(self, seat: int, action: int) -> str:
        return describe_action(self.raid, action)

    def _action_detail(self, seat: int, action: int) -> Any:
        return action_message(self.raid, action)

    def _advance(self) -> None:
        raid = self.raid
        self._actions = sequence.advance(raid)
        if raid.ending:
            raid.tasks.clear()
            raid.record(EventKind.END, card=raid.ending)
            loads = [raid.neomaterial(seat) for seat in range(self.setup.seats)]
            merits = [load.merit for load in loads]
            self._finish(raid.ending, [load.total for load in loads], merits)
        for record in raid.records:
            self._record(record)
            # Each Order earns the clock's increment too, since it has its own decisions.
            if record.kind is EventKind.TURN or record.kind is EventKind.ORDER:
                self._begin_turn(record.seat)
        raid.records.clear()
