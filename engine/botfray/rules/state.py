"""The base of every game's state machine."""

from collections.abc import Callable, Sequence
from operator import index
from random import Random
from typing import Any, Final, SupportsIndex

from mypy_extensions import mypyc_attr

from botfray.errors import IllegalActionError
from botfray.rules.history import History
from botfray.rules.outcome import FORFEIT, Outcome
from botfray.rules.setup import Setup
from botfray.rules.viewers import EVERYTHING, PUBLIC, all_viewers, bit

_NO_NUMBER: Final = -99  # neither a seat, a viewer nor an action


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class State:
    """A match in progress: pure, deterministic, and cheap to clone at any decision.

    A game fills in the methods under "What a game provides", and calls `_settle()` once its
    opening position stands. Observations, events and action details are the protobuf messages of
    its .proto file. A small game extends `SimpleState` instead, which fills in most of them.

    In a compiled game, each class that a state holds is marked `serializable`, so that it can be
    pickled.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.outcome: Outcome | None = None
        self._turns: tuple[int, ...] = (0,) * setup.seats
        # By seat: 0 while in play, else its place in the order of leaving.
        self._departures: tuple[int, ...] = (0,) * setup.seats
        self._history: History | None = None
        # The legal actions of each due seat. Replaced, never changed, so clones share it too.
        self._choices: dict[int, list[int]] = {}

    def to_act(self) -> tuple[int, ...]:
        """Returns the seats that are due, in order. There are none when the match is over."""
        return tuple(self._choices)

    def legal_actions(self, seat: SupportsIndex) -> list[int]:
        """Returns a new list of the seat's actions, which is empty if the seat is not due."""
        choices = self._choices.get(_whole(seat))
        return [] if choices is None else choices.copy()

    def apply(self, seat: SupportsIndex, action: SupportsIndex) -> None:
        """Plays the action, and then all forced ones. An illegal one raises and changes nothing."""
        self._play_and_settle(_whole(seat), self._legal(seat, action))

    def play_out(self, rng: Random) -> int:
        """Plays to the end with uniformly random actions, and returns how many there were."""
        random: Callable[[], float] = rng.random
        decisions = 0
        while self._choices:
            seat = next(iter(self._choices))
            actions = self._choices[seat]
            # This is quicker than `rng.choice`, which would take a good part of each step.
            self._play_and_settle(seat, actions[int(random() * len(actions))])
            decisions += 1
        return decisions

    def forfeit(self, *seats: SupportsIndex, reason: str = FORFEIT) -> None:
        """Takes seats out of the match, at any moment. Those of one call leave together."""
        if self.outcome is not None:
            raise IllegalActionError("The match is over, so nobody can forfeit.")
        for seat in seats:
            if not 0 <= _whole(seat) < len(self._departures) or not self.is_playing(seat):
                raise IllegalActionError(f"Seat {seat} is not in the match, so it cannot forfeit.")
        if seats:
            self._forfeit(tuple(sorted({_whole(seat) for seat in seats})), reason)
            self._settle()

    def observe(self, viewer: SupportsIndex) -> Any:
        """Returns what a seat, `SPECTATOR` or `EVERYTHING` sees now, as the game's observation."""
        return self._observe(self._seat(viewer, EVERYTHING))

    def text(self, viewer: SupportsIndex) -> str:
        """Returns what a seat, `SPECTATOR` or `EVERYTHING` knows now, as lines of text."""
        return self._text(self._seat(viewer, EVERYTHING))

    def events(self, viewer: SupportsIndex, since: SupportsIndex = 0) -> list[Any]:
        """Returns the events that the viewer may know of. `since` is an earlier `event_mark`."""
        seen, entries = bit(self._seat(viewer, EVERYTHING)), self._entries(index(since))
        return [self._event(entry) for entry, audience in entries if audience & seen]

    def describe(self, seat: SupportsIndex, action: SupportsIndex) -> str:
        """Returns a legal action in plain words, using only what that seat knows."""
        return self._describe(_whole(seat), self._legal(seat, action))

    def action_detail(self, seat: SupportsIndex, action: SupportsIndex) -> Any:
        """Returns a legal action as the game's action message, with typed fields."""
        return self._action_detail(_whole(seat), self._legal(seat, action))

    def is_playing(self, seat: SupportsIndex) -> bool:
        """Returns False once the seat has forfeited or been knocked out."""
        return self._departures[self._seat(seat, 0)] == 0

    def turns(self, seat: SupportsIndex) -> int:
        """Returns how many game turns the seat has begun. Each earns the clock's increment."""
        return self._turns[self._seat(seat, 0)]

    def clone(self) -> "State":
        """Returns an independent copy, at a cost that does not grow as the match goes on."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.text(EVERYTHING)

    def __copy__(self) -> "State":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "State":
        return self.clone()

    def _repr_html_(self) -> str:
        """Returns the board as the viewer draws it, secrets included, for a notebook."""
        import json

        from botfray.viewer.pages import notebook_cell

        setup = self.setup
        values = {
            "game": setup.game,
            "variant": setup.variant,
            "sides": setup.sides,
            "options": dict(setup.options),
            "pack": json.loads(setup.pack.json) if setup.pack else None,
        }
        return notebook_cell(setup.board, self.observe(EVERYTHING), EVERYTHING, values, str(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    # What the referee records. It covers every viewer, so none of it is for a bot's eyes.

    @property
    def event_mark(self) -> int:
        return 0 if self._history is None else self._history.length

    def tagged_events(self, since: int) -> list[tuple[int, Any]]:
        """Returns (audience, event) for all that happened after an `event_mark`."""
        return [(audience, self._event(entry)) for entry, audience in self._entries(since)]

    def frames(self) -> list[bytes]:
        """Returns the serialised observation of each of `all_viewers`.

        The referee calls this after every step. A game whose views share most of their content
        overrides it, to build that content once.
        """
        return [self._observe(each).SerializeToString() for each in all_viewers(self.setup.seats)]

    # What a game provides.

    def _due(self) -> Sequence[int]:
        """Returns the seats that must decide, in order. There is one at least until the end.

        When several are due, one's action changes neither another's observation nor its legal
        actions while that other is still due, and the order of their answers changes nothing.
        """
        raise NotImplementedError

    def _list_actions(self, seat: int) -> list[int]:
        """Returns a due seat's actions: one or more, each below 2**31, in a repeatable order."""
        raise NotImplementedError

    def _must_ask(self, seat: int) -> bool:
        """Returns whether skipping this seat's only action would tell others one of its secrets."""
        return False

    def _play(self, seat: int, action: int) -> None:
        """Carries out a legal action, and runs on to the next decision or to `_finish`."""
        raise NotImplementedError

    def _forfeit(self, seats: tuple[int, ...], reason: str) -> None:
        """Calls `_leave`, records an event, and runs on to the next decision or to `_finish`."""
        raise NotImplementedError

    def _observe(self, viewer: int) -> Any:
        raise NotImplementedError

    def _text(self, viewer: int) -> str:
        """Returns the position as the viewer may know it, and no more than `_observe` does."""
        raise NotImplementedError

    def _event(self, entry: Any) -> Any:
        """Returns the event message, with its `text`, for a `_record` entry.

        It may be called long afterwards, so it reads only the entry and the setup.
        """
        raise NotImplementedError

    def _describe(self, seat: int, action: int) -> str:
        raise NotImplementedError

    def _action_detail(self, seat: int, action: int) -> Any:
        raise NotImplementedError

    # What a game calls.

    def _settle(self) -> None:
        """Plays forced actions until there is a real decision, and notes its choices."""
        while self.outcome is None:
            choices: dict[int, list[int]] = {}
            for seat in self._due():
                actions = self._list_actions(seat)
                if len(actions) == 1 and not self._must_ask(seat):
                    self._play(seat, actions[0])
                    break
                choices[seat] = actions
            else:
                self._choices = choices
                return
        self._choices = {}

    def _record(self, entry: Any, audience: int = PUBLIC) -> None:
        """Notes an event as a cheap, immutable entry. Messages are only built when asked for."""
        self._history = History(entry, audience, self._history)

    def _begin_turn(self, seat: int) -> None:
        turns = list(self._turns)
        turns[seat] += 1
        self._turns = tuple(turns)

    def _leave(self, seats: Sequence[int]) -> None:
        """Marks seats as out of the match, all at the same moment."""
        place = max(self._departures) + 1
        self._departures = tuple(
            [left or (place if seat in seats else 0) for seat, left in enumerate(self._departures)]
        )

    def _sides_playing(self) -> int:
        return len({side for seat, side in enumerate(self.setup.sides) if self.is_playing(seat)})

    def _finish(
        self, reason: str, scores: Sequence[int], merits: Sequence[tuple[int, ...]] | None = None
    ) -> None:
        """Ends the match. `scores` is by seat, and `merits` by side.

        Sides with a seat in play rank by merit, greatest first, and are level if there are no
        merits. Below them, the other sides rank by how long they lasted.
        """
        sides = self.setup.sides
        standings: list[tuple[int, ...]] = []
        for side in range(self.setup.side_count):
            left = [place for seat, place in enumerate(self._departures) if sides[seat] == side]
            merit = merits[side] if merits else ()
            standings.append((1, *merit) if 0 in left else (0, max(left)))
        ranks = [1 + sum([other > standings[side] for other in standings]) for side in sides]
        self.outcome = Outcome(tuple(ranks), tuple(scores), reason)

    def _copy_base(self, original: "State") -> None:
        """Copies every attribute that `State.__init__` sets. A game's `clone` calls it."""
        self.setup = original.setup
        self.outcome = original.outcome
        self._turns = original._turns
        self._departures = original._departures
        self._history = original._history
        self._choices = original._choices

    def _play_and_settle(self, seat: int, action: int) -> None:
        self._play(seat, action)
        self._settle()

    def _entries(self, since: int) -> list[tuple[Any, int]]:
        return [] if self._history is None else self._history.since(since)

    def _legal(self, seat: object, action: object) -> int:
        choices = self._choices.get(_whole(seat))
        if choices is None:
            why = "the match is over" if self.outcome else f"the seats due are {self.to_act()}"
            raise IllegalActionError(f"Seat {seat} cannot act now: {why}.")
        number = _whole(action)
        # Compiled, this loop is several times as quick as `in`.
        for choice in choices:
            if choice == number:
                return number
        raise IllegalActionError(f"{action!r} is not a legal action for seat {seat} now.")

    def _seat(self, seat: object, lowest: int) -> int:
        number = _whole(seat)
        if not lowest <= number < len(self._departures):
            raise ValueError(f"There is no seat {seat!r} in a match of {self.setup.seats}.")
        return number


def _whole(value: Any) -> int:
    """Returns the value as a plain int, since compiled code refuses even NumPy's integers."""
    if type(value) is int:
        return value
    try:
        return int(index(value))
    except TypeError:
        return _NO_NUMBER
