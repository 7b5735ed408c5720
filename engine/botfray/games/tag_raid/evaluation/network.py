"""Estimates the chance to win from a position between two Orders, with a small trained network."""

import json
import math
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from botfray.games.tag_raid.evaluation.features import features, pair_of
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules.rounds import ending_after_round

WEIGHTS = Path(__file__).with_name("weights.json")


class Network(NamedTuple):
    """A network with one hidden layer.

    The last of `rows` goes straight to the output, so that a linear trend uses up no neuron.
    """

    rows: list[list[float]]
    biases: list[float]
    outputs: list[float]

    def chance(self, inputs: list[float]) -> float:
        inputs = list(map(float, inputs))
        *hidden, trend = [
            sum(map(mul, row, inputs), bias)
            for row, bias in zip(self.rows, self.biases, strict=True)
        ]
        return 0.5 + 0.5 * math.tanh(sum(map(mul, self.outputs, map(math.tanh, hidden)), trend) / 2)


@cache
def trained() -> Network:
    return Network(**json.loads(WEIGHTS.read_text()))


def is_decided(raid: Raid) -> bool:
    """Says whether the match is over, or ends with this round and has no Order left to spend."""
    if raid.ending:
        return True
    if raid.round == 0 or any([unit.orders for unit in raid.units + raid.waiting]):  # noqa: C419
        return False
    return ending_after_round(raid) != ""


def result_against(raid: Raid, seat: int, rival: int) -> float:
    """Returns 1 if the seat would rank above its rival now, 0 if below, and 0.5 if level."""
    own, theirs = raid.neomaterial(seat).merit, raid.neomaterial(rival).merit
    return 0.5 if own == theirs else float(own > theirs)


def chance_to_beat(network: Network, raid: Raid, seat: int, rival: int) -> float:
    if is_decided(raid):
        return result_against(raid, seat, rival)
    pair = pair_of(raid, seat, rival)
    chance = network.chance(features(raid, pair))
    return chance if pair.mover.seat == seat else 1 - chance
