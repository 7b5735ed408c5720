"""One decision, as a bot sees it."""

from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from botfray import registry, wire
from botfray.errors import IllegalActionError, NoSampleError
from botfray.rules.game import GENERAL_MESSAGES, Messages
from botfray.sdk.marks import MOST_MARKS_SENT, mark_message
from botfray.sdk.match import Match
from botfray.sdk.playouts import Playouts, run_playouts
from botfray.v1 import bot_pb2

if TYPE_CHECKING:
    from botfray.rules.state import State

_GENERAL_OBSERVATION = wire.type_url(GENERAL_MESSAGES.observation)


class Turn:
    def __init__(self, match: Match, message: bot_pb2.Turn) -> None:
        self._message = message
        self.match = match
        self.seat: int = match.seat
        self.rng: Random = match.rng
        self.legal_actions: list[int] = message.legal_actions[:]
        self.time_left: float = message.time_left_ms / 1000  # seconds, as this decision began
        self.notes: list[str] = []
        self.marks: list[bot_pb2.Mark] = []

    @cached_property
    def observation(self) -> Any:
        """All that this seat may know, as the game's observation message."""
        return self._messages.observation.FromString(self._message.observation.value)

    @cached_property
    def events(self) -> list[Any]:
        """What has happened since this seat's last decision. Each event has a `text`."""
        kind = self._messages.event
        return [kind.FromString(event.value) for event in self._message.events]

    def text(self) -> str:
        """Returns the recent events, what this seat knows, and each legal action by its number."""
        events = [f"  {event.text}" for event in self.events if event.text]
        choices = [f"  {action}: {self.describe(action)}" for action in self.legal_actions]
        recent = ["Recent events:", *events, ""] if events else []
        return "\n".join([*recent, self.position_text(), "", "Legal actions:", *choices])

    def position_text(self) -> str:
        """Returns what this seat knows, as text."""
        if self._messages == GENERAL_MESSAGES:
            position = self.observation.text
        elif registry.get(self.match.game).sample is None:
            position = getattr(self.observation, "text", self.observation)
        else:
            position = self._any_state.text(self.seat)
        return str(position).rstrip()

    def describe(self, action: int) -> str:
        """Returns a legal action in plain words."""
        if self._message.described_actions:
            return self._described(action).text
        return self._any_state.describe(self.seat, action)

    def detail(self, action: int) -> Any:
        """Returns a legal action as the game's action message, with typed fields."""
        if self._message.described_actions:
            return self._messages.action.FromString(self._described(action).detail.value)
        return self._any_state.action_detail(self.seat, action)

    def note(self, text: object) -> None:
        """Keeps a remark with this move. Only the bot's owner and staff can read it."""
        self.notes.append(str(text))

    def mark(self, place: object, label: object = "", colour: str = "") -> None:
        """Draws a label and a colour on a square at this move, for those who can read the notes.

        `place` is a square's name, such as "c3", the game's number for it, or its coordinates.
        `colour` is red, orange, yellow, green, blue, purple, grey or "#rrggbb". A mark that is
        wrong or past the limit is dropped, and the log says so.
        """
        if len(self.marks) < MOST_MARKS_SENT:
            self.marks.append(mark_message(place, label, colour))

    def sample_state(self) -> "State":
        """Returns a full state that agrees with all that this seat has seen, to search on.

        What the seat cannot know, future dice included, is drawn afresh from `rng` at each call.
        Raises `NoSampleError` in a game that cannot build such a state.
        """
        return self._sample(self.rng)

    def playouts(
        self, count: int, action: int | None = None, *, state: "State | None" = None
    ) -> Playouts:
        """Plays the match to its end `count` times with random actions, and returns the means.

        Each playout starts from a fresh `sample_state()`, or from a clone of `state`. With
        `action`, this seat plays that first.
        """

        def start() -> "State":
            begun = self.sample_state() if state is None else state.clone()
            if action is not None:
                begun.apply(self.seat, action)
            return begun

        return run_playouts(start, count, self.rng)

    @cached_property
    def _any_state(self) -> "State":
        # Not from `rng`: printing a description while debugging must not change the bot's play.
        return self._sample(Random(0))

    def _sample(self, rng: Random) -> "State":
        game = registry.get(self.match.game)
        if game.sample is None:
            raise NoSampleError(game.name)
        return game.sample(self.match.setup, self.seat, self.observation, rng)

    @property
    def _messages(self) -> Messages:
        # A bot can read the general messages without loading the game, or even having it.
        if self._message.observation.type_url == _GENERAL_OBSERVATION:
            return GENERAL_MESSAGES
        return registry.messages_of(self.match.game)

    @cached_property
    def _descriptions(self) -> dict[int, bot_pb2.DescribedAction]:
        return {each.action: each for each in self._message.described_actions}

    def _described(self, action: int) -> bot_pb2.DescribedAction:
        if action not in self._descriptions:
            raise IllegalActionError(f"{action!r} is not a legal action for seat {self.seat} now.")
        return self._descriptions[action]
