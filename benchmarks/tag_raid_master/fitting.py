"""Fits the network: first to labels, and then by temporal differences with the luck taken out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from benchmarks.tag_raid_master.self_play import Record

NEURONS = (48, 16)
BATCH = 256
RATE = 0.002
IMITATION_DECAY = 1.0
TRACE = 0.6  # the lambda of TD(lambda)
_TRACE_STEPS = 12
_SHARED_INPUTS = 36  # The others are the mover's, and then the same again for its rival.
_SUM_SCALE = 0.5

Array = NDArray[Any]


class Learner:
    """The layers of a `Network`, with Adam's running moments.

    It learns from the differences and the sums of the two seats' inputs, with the sums scaled down.
    So what it learns about one seat mostly holds for the other too.
    """

    def __init__(self, examples: Array, epochs: int) -> None:
        """Starts by imitating examples, which have their labels in the last column."""
        self._rng = rng = np.random.default_rng(0)
        width, (first, second) = examples.shape[1] - 1, NEURONS
        self._parts = [
            part.astype(np.float32)
            for part in (
                rng.normal(0, 0.04, (width, first + 1)),
                np.zeros(first + 1),
                rng.normal(0, first**-0.5, (first, second)),
                np.zeros(second),
                rng.normal(0, 0.1, second),
            )
        ]
        self._moments = [(np.zeros_like(part), np.zeros_like(part)) for part in self._parts]
        self._steps = 0
        self._basis = _basis(width)
        self._centre = examples[:, :-1].mean(0)
        self._prior = [np.zeros_like(part) for part in self._parts]
        inputs = self._rebased(examples[:, :-1])
        for epoch in range(epochs):
            self._epoch(
                inputs, examples[:, -1], epoch / epochs, (epoch + 1) / epochs, IMITATION_DECAY
            )
        self._prior = [part.copy() for part in self._parts]

    def layers(self) -> list[Any]:
        """Returns the layers as `Network` takes them, rounded so that their file is small."""
        rows, biases, second, second_biases, outputs = self._plain_parts()
        layers = (np.vstack([rows, biases]), np.vstack([second, second_biases]), [*outputs, 0])
        return [np.array(layer, float).round(4).tolist() for layer in layers]

    def fit(self, records: list[Record], epochs: int, decay: float) -> float:
        """Learns from self-play, and returns the root mean square of the error that is left.

        `decay` pulls the weights towards those that imitation gave. It fades as the data grows.
        """
        data = Record(*map(np.concatenate, zip(*records, strict=True)))
        inputs = self._rebased(data.inputs[:, 0])
        for epoch in range(epochs):
            if epoch % 2 == 0:
                targets = self._targets(data)
            self._epoch(inputs, targets, epoch / epochs, (epoch + 1) / epochs, decay)
        return float(np.sqrt(np.mean((_run(self._parts, inputs)[2] - targets) ** 2)))

    def _rebased(self, inputs: Array) -> Array:
        rebased: Array = (inputs - self._centre) @ self._basis
        return rebased

    def _plain_parts(self) -> list[Array]:
        """Returns the parts for inputs that are not rebased."""
        rows = self._basis @ self._parts[0]
        return [rows, self._parts[1] - self._centre @ rows, *self._parts[2:]]

    def _targets(self, data: Record) -> Array:
        """Returns each position's mean successor, plus a share of the errors that came later."""
        parts = self._plain_parts()
        chances = np.concatenate(
            [
                _run(parts, batch.reshape(-1, batch.shape[2]).astype(np.float32))[2]
                for batch in np.array_split(data.inputs, 1 + len(data.inputs) // 64)
            ]
        )
        chances = data.offsets + data.signs * chances.reshape(data.signs.shape)
        surprises = errors = chances[:, 1:].mean(1) - data.luck - chances[:, 0]
        for _ in range(_TRACE_STEPS):
            errors = surprises + np.where(data.continues, TRACE * np.roll(errors, -1), 0)
        targets: Array = (chances[:, 0] + errors - data.offsets[:, 0]) * data.signs[:, 0]
        return np.clip(targets, 0, 1)

    def _epoch(self, inputs: Array, targets: Array, start: float, end: float, decay: float) -> None:
        """Makes one pass, from `start` to `end` of a run in which the rate falls to nothing."""
        batches = np.array_split(self._rng.permutation(len(inputs)), 1 + len(inputs) // BATCH)
        for number, batch in enumerate(batches):
            rate = RATE * (1 - start - (end - start) * number / len(batches))
            self._learn(inputs[batch], targets[batch], rate, decay / len(inputs))

    def _learn(self, inputs: Array, targets: Array, rate: float, decay: float) -> None:
        _, _, second, _, outputs = self._parts
        hidden, last, chances = _run(self._parts, inputs)
        errors = (chances - targets) / len(targets)
        last_deltas = np.outer(errors, outputs) * (1 - last**2)
        deltas = np.column_stack([last_deltas @ second.T * (1 - hidden**2), errors])
        gradients = [
            inputs.T @ deltas,
            deltas.sum(0),
            hidden.T @ last_deltas,
            last_deltas.sum(0),
            last.T @ errors,
        ]
        self._steps += 1
        for part, prior, gradient, (mean, square) in zip(
            self._parts, self._prior, gradients, self._moments, strict=True
        ):
            gradient += decay * (part - prior)
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.999**self._steps)) + 1e-6
            part -= rate / (1 - 0.9**self._steps) * mean / spread


def _basis(width: int) -> Array:
    basis = np.eye(width, dtype=np.float32)
    same = np.eye((width - _SHARED_INPUTS) // 2)
    scaled = _SUM_SCALE * same
    basis[_SHARED_INPUTS:, _SHARED_INPUTS:] = np.block([[same, scaled], [-same, scaled]])
    return basis


def _run(parts: list[Array], inputs: Array) -> tuple[Array, Array, Array]:
    """Returns the outputs of both hidden layers, and the chances to win."""
    rows, biases, second, second_biases, outputs = parts
    sums = inputs @ rows + biases
    hidden = np.tanh(sums[:, :-1])
    last = np.tanh(hidden @ second + second_biases)
    return hidden, last, expit(last @ outputs + sums[:, -1])
