"""Plays one match, with some moves at random, and keeps the position after each Order."""

from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botfray import games
from botfray.games.tag_raid.actions import STEPS
from botfray.games.tag_raid.evaluation.features import features, pair_of
from botfray.games.tag_raid.evaluation.network import Network, is_decided, result_against
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules import sequence
from botfray.games.tag_raid.rules.opening import open_raid
from botfray.games.tag_raid.search import list_ideas

VARIANTS = [*["standard"] * 7, "royale", "royale", "prospecting", "garage", "n4", "n4-royale"]
# The chance of a move at random, so that it also learns about positions that no bot would choose.
EXPLORATION = {
    **dict.fromkeys((Step.PLACE_EXTRACTION, Step.PLACE_BEAST), 0.18),
    **dict.fromkeys((Step.DEPLOY, Step.DODGE), 0.12),
    Step.MOVE: 0.06,
    Step.SKILL: 0.03,
    Step.CORPORATION: 1.0,
}


class Record(NamedTuple):
    inputs: NDArray[np.float32]  # a row for each position
    movers: list[int]
    explored: list[bool]  # whether a move at random followed it
    result: float  # for seat 0


def play(network: Network | None, seed: int) -> Record:
    """Plays a match with `network`, or with `greedy` if there is none, and returns its positions.

    It calls the rules directly, because a State skips the forced decision at the end of a Turn.
    """
    raid = open_raid(games.get("tag-raid").setup(VARIANTS[seed % len(VARIANTS)], seats=2), seed)
    rng = Random(seed)
    rows: list[list[float]] = []
    movers: list[int] = []
    explored: list[bool] = []

    def keep() -> None:
        pair = pair_of(raid, 0, 1)
        if not is_decided(raid) and [row := features(raid, pair)] != rows[-1:]:
            rows.append(row)
            movers.append(pair.mover.seat)
            explored.append(False)

    plan: list[int] = []
    is_exploring = False
    while legal := sequence.advance(raid):
        raid.records.clear()
        step = raid.tasks[-1].step
        if step in (Step.ACTIVATE, Step.RESPAWN):
            keep()
        if len(legal) == 1:
            action = legal[0]
        elif plan and plan[0] in legal:
            action = plan.pop(0)
        elif is_exploring or rng.random() < EXPLORATION.get(step, 0):
            explored[-1:] = [True] * bool(explored)
            steps = [each for each in legal if each in STEPS]
            action, plan = rng.choice(steps if steps and rng.random() < 0.8 else legal), []
            is_exploring = action in STEPS
        else:
            action, *plan = _best_move(network, raid, legal, rng)
        sequence.play(raid, action)
        if step == Step.PLACE_EXTRACTION:
            keep()
    return Record(np.array(rows, np.float32), movers, explored, result_against(raid, 0, 1))


def _best_move(network: Network | None, raid: Raid, legal: list[int], rng: Random) -> list[int]:
    if network is None:
        greedy = Greedy()
        return greedy.default_action(legal) or greedy.choose(raid, legal, rng)
    return list(max(list_ideas(network, raid, legal, rng)).move)
