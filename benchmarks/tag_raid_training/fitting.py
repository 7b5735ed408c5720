"""Temporal-difference learning: each position is fitted to what the network makes of the next."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from benchmarks.tag_raid_training.matches import Record
from botfray.games.tag_raid.evaluation.network import Network

NEURONS = 16
EPOCHS = 80
BATCH = 512
DECAY = 2e-5
TRACE = 0.15  # the lambda of TD(lambda): low, since the dice make a match's result a poor guide
_TRACE_STEPS = 8

Array = NDArray[Any]


class Learner:
    """The network as arrays, with Adam's running moments."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self.rows = rng.normal(0, 0.15, (width, NEURONS + 1)).astype(np.float32)
        self.rows[:, -1] = 0
        self.biases = np.zeros(NEURONS + 1, np.float32)
        self.outputs = rng.normal(0, 0.1, NEURONS).astype(np.float32)
        self._parts = [self.rows, self.biases, self.outputs]
        self._moments = [(np.zeros_like(part), np.zeros_like(part)) for part in self._parts]
        self._steps = 0

    def run(self, inputs: Array) -> tuple[Array, Array]:
        """Returns the hidden layer's outputs, and the chances to win."""
        sums = inputs @ self.rows + self.biases
        hidden = np.tanh(sums[:, :-1])
        return hidden, expit(hidden @ self.outputs + sums[:, -1])

    def learn(self, inputs: Array, targets: Array, rate: float) -> None:
        hidden, chances = self.run(inputs)
        errors = (chances - targets) / len(targets)
        deltas = np.column_stack([np.outer(errors, self.outputs) * (1 - hidden**2), errors])
        gradients = [
            inputs.T @ deltas + DECAY * self.rows,
            deltas.sum(0),
            hidden.T @ errors + DECAY * self.outputs,
        ]
        self._steps += 1
        for part, gradient, (mean, square) in zip(
            self._parts, gradients, self._moments, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.999**self._steps)) + 1e-8
            part -= rate * mean / (1 - 0.9**self._steps) / spread


def fit(records: list[Record]) -> Network:
    inputs = np.concatenate([each.inputs for each in records])
    centre = inputs.mean(0)
    inputs -= centre
    lengths = [len(each.movers) for each in records]
    results = np.repeat([each.result for each in records], lengths)
    is_second = np.concatenate([each.movers for each in records]) == 1
    is_exploring = np.concatenate([each.explored for each in records])
    is_last = np.zeros(len(inputs), bool)
    is_last[np.cumsum(lengths) - 1] = True

    def for_the_other(chances: Array) -> Array:
        """Converts seat 0's chances to the mover's, or the mover's to seat 0's."""
        return np.where(is_second, 1 - chances, chances).astype(np.float32)

    rng = np.random.default_rng(0)
    learner = Learner(inputs.shape[1], rng)
    for epoch in range(EPOCHS):
        targets, guesses = results, for_the_other(learner.run(inputs)[1])
        # The first epochs have no guesses worth following.
        for _ in range(_TRACE_STEPS if epoch > 1 else 0):
            blend = np.where(is_exploring, guesses, (1 - TRACE) * guesses + TRACE * targets)
            targets = np.where(is_last, results, np.roll(blend, -1))
        targets, order = for_the_other(targets), rng.permutation(np.flatnonzero(~is_exploring))
        for batch in np.array_split(order, 1 + len(order) // BATCH):
            learner.learn(inputs[batch], targets[batch], 0.01 * (1 - epoch / EPOCHS) ** 2 + 1e-4)
    parts = (learner.rows.T, learner.biases - centre @ learner.rows, learner.outputs)
    return Network(*(part.astype(float).round(3).tolist() for part in parts))
