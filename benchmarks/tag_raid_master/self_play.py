"""Plays one match, and keeps each position between two Orders with some that could follow it.

The dice drown what one successor says about a position. So the last roll before each position is
rolled again several times, and the luck that is left is measured against the planner's exact odds.
"""

from itertools import combinations
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.tag_raid_master.matches import RESTS, disturb, is_at_rest, open_match
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.master import Decider
from botfray.games.tag_raid.planning.atlas import Atlas
from botfray.games.tag_raid.planning.evaluator import Evaluator, is_decided, result
from botfray.games.tag_raid.planning.features import Features, sooner
from botfray.games.tag_raid.planning.network import Network
from botfray.games.tag_raid.position.components import Deck
from botfray.games.tag_raid.position.events import EventKind
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules import sequence
from botfray.rules.chance import Stream

SUCCESSORS = 8
WIDTH = 3
DISTURBANCE = 0.15  # the chance of one, between two Orders
# The chances of a choice at random.
EXPLORATION = {
    **dict.fromkeys((Step.CORPORATION, Step.N4), 1.0),
    Step.BUY: 0.5,
    Step.PLACE_EXTRACTION: 0.15,
}

_DRAWS = (EventKind.EVENT, EventKind.BEAST_EVENT)


class Record(NamedTuple):
    """The positions of a match, for one pair of seats. Chances are those of the lower seat.

    A position's chance is `offsets + signs * the network's`, since the network speaks for the seat
    that moves sooner, and is not needed once the match is decided. Along the second axis lie the
    position itself, the successor that came about, and then the other successors.
    """

    inputs: NDArray[np.float16]
    offsets: NDArray[np.float32]
    signs: NDArray[np.float32]
    luck: NDArray[np.float32]  # how much better the successors are than the planner expected
    continues: NDArray[np.bool_]  # whether the next position is the successor that came about


class Recorder:
    def __init__(self, atlas: Atlas, seats: tuple[int, int]) -> None:
        self._atlas, self._seats = atlas, seats
        self._rows: list[tuple[list[float], float, float]] = []
        self._luck: list[float] = []
        self._continues: list[bool] = []

    def add(self, position: Raid, successors: list[Raid], luck: float, *, continues: bool) -> None:
        rows = [self._row(each) for each in (position, *successors)]
        if continues and rows[1:] == rows[:1]:  # as when one Turn gives way to the next
            return
        self._rows += rows + rows[-1:] * (SUCCESSORS - len(successors))
        self._luck.append(luck)
        self._continues.append(continues)

    def record(self) -> Record:
        inputs, offsets, signs = zip(*self._rows, strict=True)
        shape = (len(self._continues), 1 + SUCCESSORS)
        return Record(
            np.array(inputs, np.float32).astype(np.float16).reshape(*shape, -1),
            np.array(offsets, np.float32).reshape(shape),
            np.array(signs, np.float32).reshape(shape),
            np.array(self._luck, np.float32),
            np.array(self._continues),
        )

    def _row(self, raid: Raid) -> tuple[list[float], float, float]:
        seat, rival = self._seats
        if is_decided(raid):
            return Features(self._atlas, raid, seat, rival).inputs, result(raid, seat, rival), 0
        if sooner(raid, seat, rival) == seat:
            return Features(self._atlas, raid, seat, rival).inputs, 0, 1
        return Features(self._atlas, raid, rival, seat).inputs, 1, -1


def play(network: Network, seed: int) -> list[Record]:
    """Plays a match by the rules directly, because a State skips the decision that ends a Turn."""
    raid, rng = open_match(seed), Random(seed)
    evaluator = Evaluator(network, raid)
    decider = Decider(evaluator, rng, WIDTH)
    recorders = [Recorder(evaluator.atlas, pair) for pair in combinations(raid.timeline, 2)]
    position: Raid | None = None
    before_chance: Raid | None = None
    expected: float | None = None  # seat 0's worth after this Order
    plan: list[int] = []

    def reach(*, may_change: bool) -> None:
        nonlocal position, before_chance, expected
        successors = [raid.clone(), *_rolled_again(before_chance, rng)]
        is_over = is_decided(raid)
        luck = 0.0
        if expected is not None:
            luck = fmean([evaluator.worth(each, 0) for each in successors]) - expected
        is_changed = may_change and not is_over and rng.random() < DISTURBANCE
        if is_changed:
            disturb(raid, rng)
        for recorder in recorders if position else []:
            assert position is not None
            recorder.add(position, successors, luck, continues=not (is_changed or is_over))
        position, before_chance, expected = raid.clone(), None, None

    while True:
        before = raid.clone()
        legal = sequence.advance(raid)
        if any(record.dice or record.kind in _DRAWS for record in raid.records):
            before_chance = before
        raid.records.clear()
        step = raid.tasks[-1].step if legal else Step.ACTIVATE
        if not legal or is_at_rest(raid):
            reach(may_change=step == Step.ACTIVATE)
            if is_decided(raid):
                return [recorder.record() for recorder in recorders]
            legal = sequence.advance(raid)
        if len(legal) == 1:
            action = legal[0]
        elif plan and plan[0] in legal:
            action = plan.pop(0)
        elif rng.random() < EXPLORATION.get(step, 0):
            action = rng.choice(legal)
        elif step == Step.REACT:  # The planner's AROs would take a quarter of the time.
            action, *plan = Greedy().choose(raid, legal, rng)
        else:
            action, *plan = decider.decide(raid, legal, lambda: False)
            if step == Step.ACTIVATE and decider.worth is not None and len(raid.timeline) == 2:
                expected = -decider.worth if raid.tasks[-1].seat else decider.worth
        sequence.play(raid, action)
        if step == Step.PLACE_EXTRACTION and raid.tasks[-1].step == Step.ROUND:
            reach(may_change=False)


def _rolled_again(before: Raid | None, rng: Random) -> list[Raid]:
    """Returns other positions that chance could have led to, or none if choices lie between."""
    successors = []
    for _ in range(SUCCESSORS - 1 if before else 0):
        assert before is not None
        raid = before.clone()
        raid.dice = Stream(rng.randbytes(16))
        if raid.order is None:
            _shuffle_events(raid, rng)
        while sequence.advance(raid) and raid.tasks[-1].step == Step.DODGE:
            raid.tasks.pop()
        if not raid.ending and raid.tasks[-1].step not in RESTS:
            return []
        successors.append(raid)
    return successors


def _shuffle_events(raid: Raid, rng: Random) -> None:
    unseen = [card for card in raid.catalogue.events if card not in raid.events.discards]
    raid.events = Deck(tuple(rng.sample(unseen, len(raid.events.hidden))), raid.events.discards)
    if raid.beast is not None:
        hidden, discards = raid.beast.events
        raid.beast.events = Deck(tuple(rng.sample(hidden, len(hidden))), discards)
