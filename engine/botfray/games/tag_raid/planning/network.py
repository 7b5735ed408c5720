"""The network that gives the chance to win. `benchmarks/tag_raid_master` trains it."""

import json
import math
from functools import cache
from importlib.resources import files
from struct import Struct
from typing import Any, Final

import numpy as np

WEIGHTS: Final = "weights.json"


class Network:
    """Two hidden layers. Each layer is a matrix with a row for each input, and then one of biases.

    The first layer's last column goes straight to the output, so that a trend uses up no neuron.
    It works in buffers of its own, so threads must not share one.
    """

    def __init__(self, layers: list[Any]) -> None:
        first, second, third = [np.array(layer, np.float32) for layer in layers]
        self._first: Any = first
        self._second: Any = second
        self._third: Any = third
        self._pack: Any = Struct(f"{len(first) - 1}f").pack_into
        self._inputs: Any = np.ones(len(first), np.float32)
        self._sums: Any = np.ones(len(second), np.float32)
        self._hidden: Any = np.ones(len(second), np.float32)
        self._last: Any = np.ones(len(third), np.float32)
        # These views leave out the 1 that the biases multiply.
        self._views: tuple[Any, Any, Any] = (self._sums[:-1], self._hidden[:-1], self._last[:-1])
        self._tanh: Any = np.tanh

    def chance(self, inputs: list[float]) -> float:
        sums, hidden, last = self._views
        self._pack(self._inputs, 0, *inputs)
        self._inputs.dot(self._first, self._sums)
        self._tanh(sums, hidden)
        self._tanh(self._hidden.dot(self._second), last)
        logit = float(self._last.dot(self._third)) + float(self._sums.item(-1))
        return 0.5 + 0.5 * math.tanh(logit / 2)


@cache
def trained_layers() -> list[Any]:
    text = files("botfray.games.tag_raid.planning").joinpath(WEIGHTS).read_text()
    layers: list[Any] = json.loads(text)
    return layers
