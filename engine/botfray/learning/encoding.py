"""Converts between a match and a model's arrays, with numpy alone, so a hosted bot can too."""

from collections.abc import Callable, Iterable, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botfray import registry
from botfray.errors import BotfrayError, IllegalActionError
from botfray.learning.flattening import Array, field_blocks, joined
from botfray.learning.layout import Layout
from botfray.results import share_of_points
from botfray.rules.setup import Setup
from botfray.rules.state import State


def reward_of(ranks: Sequence[int], sides: Sequence[int], seat: int) -> float:
    """Returns 1 for first place, -1 for last, and evenly between."""
    return 2 * share_of_points(ranks, sides, seat) - 1


class _Indices(dict[int, int]):
    """The index of each action, which it looks up by the short form and then remembers."""

    def __init__(self, short_actions: Sequence[int], shorten: Callable[[int], int]) -> None:
        self._short = {action: index for index, action in enumerate(short_actions)}
        self._shorten = shorten

    def __missing__(self, action: int) -> int:
        index = self[action] = self._short[self._shorten(action)]
        return index


class Encoding:
    """Turns observations and actions into arrays, in one way for all matches of a setup."""

    def __init__(self, setup: Setup) -> None:
        game = registry.get(setup.game)
        if not game.layout:
            raise BotfrayError(f"{game.name} gives no layout, so it has no learning environment.")
        layout: Layout = resolve_name(game.layout)(setup)
        self._setup, self._seats = setup, setup.seats
        self._blocks = field_blocks(game.messages.observation.DESCRIPTOR, layout.shapes)
        self._fields = joined(self._blocks)
        self._plain = layout.plain
        self.features = [f"seat={seat}" for seat in range(setup.seats)] + self._fields.names
        self.actions = sorted(set(layout.actions))
        self._indices = _Indices(self.actions, layout.shorten)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its writers are compiled, so cannot be pickled, and the setup decides them all.
        return Encoding, (self._setup,)

    def __deepcopy__(self, memo: object) -> "Encoding":
        return self

    def array(self, seat: int, observation: Any) -> Array:
        """Returns the observation as one value for each of `features`."""
        array = np.zeros(len(self.features), np.float32)
        array[seat] = 1
        self._fields.writer.write(observation, array.data, self._seats)
        return array

    def array_from_state(self, seat: int, state: State, viewer: int) -> Array:
        """Returns the same as `array(seat, state.observe(viewer))`, several times as fast."""
        return self.array(
            seat, self._plain(state, viewer) if self._plain else state.observe(viewer)
        )

    def parts(self, array: Array) -> dict[str, Array]:
        """Views of an array or a batch, by field. A board is (rows, columns, channels)."""
        parts, start = {"seat": array[..., : self._seats]}, self._seats
        for field, block in self._blocks.items():
            end = start + len(block.names)
            parts[field.name] = array[..., start:end].reshape(*array.shape[:-1], *block.grid, -1)
            start = end
        return parts

    def index(self, action: int) -> int:
        return self._indices[action]

    def mask(self, legal_actions: Iterable[int]) -> NDArray[np.int8]:
        mask, indices = bytearray(len(self.actions)), self._indices
        for action in legal_actions:
            mask[indices[action]] = 1
        return np.frombuffer(mask, np.int8)

    def action(self, index: int, legal_actions: Iterable[int]) -> int:
        """Returns the legal action that an index stands for."""
        # Each comparison with one of NumPy's integers would be slow.
        wanted, indices = np.asarray(index).tolist(), self._indices
        for action in legal_actions:
            if indices[action] == wanted:
                return action
        raise IllegalActionError(f"{index!r} is not in the action mask now.")
