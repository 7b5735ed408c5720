"""Learns the playout policy of Tech's `master` by self-play, and writes its weights.json.

Usage: python benchmarks/tech_training.py [--steps N]

It is an evolution strategy. At each step, the weights plus some noise play a batch of matches
against the weights less that noise, and the weights move towards the winner. It starts from
nothing and is seeded, so it repeats. Compile the rules first, or it is many times slower.
"""

import argparse
import json

import numpy as np

from botfray import games
from botfray.games.tech.config import MatchConfig
from botfray.games.tech.master.bot import WEIGHTS, geometry_of
from botfray.games.tech.master.model import Model, model_of
from botfray.games.tech.master.policy import CATEGORIES, STAGES, WEIGHTS_IN_CATEGORY, Policy
from botfray.rules.setup import Setup

OPENINGS = 64
PAIRS_IN_STEP = 32
NOISE = 0.7
LEARNING_RATE = 0.003
DECAY = 5e-5  # keeps the weights of rare categories from drifting


def lead(first: Policy, second: Policy, openings: list[Model], scratch: Model) -> float:
    """Returns the first policy's mean lead in points, over both sides of each opening."""
    total = 0
    for opening in openings:
        for sign, even, odd in ((1, first, second), (-1, second, first)):
            scratch.copy_from(opening)
            even.play_out(scratch, odd)
            total += sign * scratch.lead
    return total / (2 * len(openings))


def train(setup: Setup, steps: int) -> np.ndarray:
    rng, config, geometry = np.random.default_rng(0), MatchConfig(setup), geometry_of(setup)
    openings = [model_of(games.start(setup, seed).position, geometry) for seed in range(OPENINGS)]
    scratch = Model(config, geometry)

    def policy(weights: np.ndarray) -> Policy:
        return Policy(weights.tolist(), config, int(rng.integers(2**32)))

    untrained = np.zeros((STAGES, len(CATEGORIES), WEIGHTS_IN_CATEGORY))
    untrained[:, :, 1] = config.line_points
    weights = untrained.copy()
    for step in range(steps):
        noise = NOISE * rng.standard_normal(weights.shape)
        batch = [openings[index] for index in rng.integers(OPENINGS, size=PAIRS_IN_STEP)]
        gain = lead(policy(weights + noise), policy(weights - noise), batch, scratch)
        pull = gain * noise - DECAY / LEARNING_RATE * (weights - untrained)
        weights += LEARNING_RATE * (1 - step / steps) * pull
    gain = lead(policy(weights), policy(untrained), openings * 20, scratch)
    print(f"{setup.variant}: {gain:.1f} points a match ahead of the untrained policy")
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000, help="for each variant")
    steps = parser.parse_args().steps
    game = games.get("tech")
    setups = [game.setup(each.id, options=each.ladder_options) for each in game.variants]
    trained = {setup.variant: train(setup, steps).round(2).tolist() for setup in setups}
    WEIGHTS.write_text(json.dumps(trained, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
