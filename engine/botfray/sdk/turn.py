"""One decision, as a bot sees it."""

from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from botfray import wire
from botfray.sdk.match import Match
from botfray.v1 import bot_pb2

if TYPE_CHECKING:
    from botfray.rules.state import State


class Turn:
    def __init__(self, match: Match, message: bot_pb2.Turn) -> None:
        self._message = message
        self.match = match
        self.seat: int = match.seat
        self.rng: Random = match.rng
        self.legal_actions: list[int] = message.legal_actions[:]
        self.time_left: float = message.time_left_ms / 1000  # seconds, as this decision began
        self.notes: list[str] = []

    @cached_property
    def observation(self) -> Any:
        """All that this seat may know, as the game's observation message."""
        kind = wire.messages_of(self.match.game).observation
        return kind.FromString(self._message.observation.value)

    @cached_property
    def events(self) -> list[Any]:
        """What has happened since this seat's last decision. Each event has a `text`."""
        kind = wire.messages_of(self.match.game).event
        return [kind.FromString(event.value) for event in self._message.events]

    def describe(self, action: int) -> str:
        """A legal action in plain words."""
        return self._any_state.describe(self.seat, action)

    def detail(self, action: int) -> Any:
        """A legal action as the game's action message, with typed fields."""
        return self._any_state.action_detail(self.seat, action)

    def note(self, text: object) -> None:
        """Keeps a remark with this move. Only the bot's owner and staff can read it."""
        self.notes.append(str(text))

    def sample_state(self) -> "State":
        """A full state that agrees with all that this seat has seen, to search on.

        What the seat cannot know, future dice included, is drawn afresh from `rng` at each call.
        """
        return self._sample(self.rng)

    @cached_property
    def _any_state(self) -> "State":
        # Not from `rng`: printing a description while debugging must not change the bot's play.
        return self._sample(Random(0))

    def _sample(self, rng: Random) -> "State":
        from botfray import games  # here, so that a bot that needs no rules starts sooner

        setup = self.match.setup
        return games.get(setup.game).sample(setup, self.seat, self.observation, rng)
