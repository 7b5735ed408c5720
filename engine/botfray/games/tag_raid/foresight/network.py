"""The chance to win from a position between two Orders, by a small network that has learned it."""

import json
import math
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from botfray.games.tag_raid.foresight.features import features, is_last_round, pair_of
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules.rounds import WINNING_HAUL

WEIGHTS = Path(__file__).with_name("weights.json")


class Network(NamedTuple):
    """One hidden layer. The last row is not squashed, so the plain trend costs it no neuron."""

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
    if raid.ending:
        return True
    if raid.round == 0 or any([unit.orders for unit in raid.units + raid.waiting]):  # noqa: C419
        return False
    richest = max([raid.neomaterial(seat).total for seat in raid.timeline])
    return richest >= WINNING_HAUL or is_last_round(raid)


def chance_to_beat(network: Network, raid: Raid, seat: int, rival: int) -> float:
    if is_decided(raid):
        own, theirs = ((each.total, each.bezoar) for each in map(raid.neomaterial, (seat, rival)))
        return 0.5 if own == theirs else float(own > theirs)
    pair = pair_of(raid, seat, rival)
    chance = network.chance(features(raid, pair))
    return chance if pair.mover.seat == seat else 1 - chance
