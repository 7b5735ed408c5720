"""Usage: python -m benchmarks.tag_raid_master [--generations N] [--out FILE]"""

import argparse
import gc
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.tag_raid_master.fitting import Learner
from benchmarks.tag_raid_master.imitation import examples
from benchmarks.tag_raid_master.self_play import Record, play
from botfray.games.tag_raid import planning
from botfray.games.tag_raid.planning.network import WEIGHTS, Network

FIRST_SEED = 2_000_000  # far from the seeds on which the bot is measured
IMITATED_MATCHES = 480
IMITATION_EPOCHS = 30
GENERATIONS = 16
MATCHES = 160  # in a generation
WINDOW = 0.85  # the share of all matches, the latest, from which it learns
DECAY = 20.0  # With much less, it fits matches that it has not seen worse.
# The first generations may stray further from `search`'s network.
LOOSE_GENERATIONS = 3
LOOSE_DECAY = 1.0


def train(generations: int) -> Iterator[tuple[Learner, list[Record]]]:
    """Yields the learner after each generation, with the records that it has just learned from."""
    seed = FIRST_SEED + IMITATED_MATCHES
    learner = Learner(np.concatenate([*map(examples, range(FIRST_SEED, seed))]), IMITATION_EPOCHS)
    records: list[Record] = []
    for generation in range(1, generations + 1):
        network = Network(learner.layers())
        records += [each for match in range(MATCHES) for each in play(network, seed + match)]
        seed += MATCHES
        window = records[-round(WINDOW * len(records)) :]
        decay = LOOSE_DECAY if generation <= LOOSE_GENERATIONS else DECAY
        error = learner.fit(window, max(8, 24 // generation), decay)
        print(f"Generation {generation}: the error is {error:.4f}.", flush=True)
        gc.collect()
        yield learner, window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=GENERATIONS)
    parser.add_argument("--out", type=Path, default=Path(planning.__file__).with_name(WEIGHTS))
    arguments = parser.parse_args()
    gc.disable()  # Its passes over the cached tables would take an eighth of the time.
    for learner, _ in train(arguments.generations):
        arguments.out.write_text(json.dumps(learner.layers(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
