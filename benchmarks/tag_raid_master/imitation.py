"""Labels positions with `search`'s network, which costs far less than to plan an Order in each."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from benchmarks.tag_raid_master.matches import disturb, is_at_rest, open_match
from botfray.games.tag_raid.evaluation.network import chance_to_beat, trained
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.planning.atlas import atlas_of
from botfray.games.tag_raid.planning.evaluator import is_decided
from botfray.games.tag_raid.planning.features import Features, sooner
from botfray.games.tag_raid.position.components import Load
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules import sequence

VARIATIONS = 6  # of each position


def examples(seed: int) -> NDArray[np.float32]:
    """Plays a match of `greedy`. Returns rows of inputs, each with its label in the last column."""
    raid, rng, greedy = open_match(seed), Random(seed), Greedy()
    rows: list[list[float]] = []
    plan: list[int] = []
    while legal := sequence.advance(raid):
        raid.records.clear()
        step = raid.tasks[-1].step
        if is_at_rest(raid):
            rows += _variations(raid, rng)
        if len(legal) == 1:
            action = legal[0]
        elif plan and plan[0] in legal:
            action = plan.pop(0)
        elif step == Step.PLACE_EXTRACTION and rng.random() < 0.4:
            action = rng.choice(legal)
        else:
            action, *plan = greedy.default_action(legal) or greedy.choose(raid, legal, rng)
        sequence.play(raid, action)
        if step == Step.PLACE_EXTRACTION:
            rows += _variations(raid, rng)
    return np.array(rows, np.float32)


def _variations(raid: Raid, rng: Random) -> list[list[float]]:
    raid, rows = raid.clone(), []
    atlas = atlas_of(raid.board, raid.catalogue.pack.ranges)
    for _ in range(VARIATIONS if raid.units else 1):
        if not is_decided(raid):
            mover = sooner(raid, 0, 1)
            label = chance_to_beat(trained(), raid, mover, 1 - mover)
            rows.append([*Features(atlas, raid, mover, 1 - mover).inputs, label])
        if raid.units:
            disturb(raid, rng)
            seat = rng.randrange(2)
            teseum, bezoar = raid.cargo[seat]
            raid.cargo[seat] = Load(max(0, teseum + rng.randint(-1, 1)), bezoar)
    return rows
