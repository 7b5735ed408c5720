"""Corrects the worths of the best stops, by planning the Order that would follow each."""

import math
from collections.abc import Callable
from typing import Final

from botfray.games.tag_raid.actions import Verb, pack, unpack
from botfray.games.tag_raid.planning.evaluator import Evaluator, is_decided
from botfray.games.tag_raid.planning.planner import Choice, Planner
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step, Task
from botfray.games.tag_raid.rules import orders, rounds

_TRUST: Final = 0.75  # the share of the deeper worth, whose errors differ from the network's
_LIKENESS: Final = 0.6  # how much of a correction holds for the other results at the same stop
# How far a search might raise a choice. It grows whenever there is time left over.
_DOUBTS: Final = (0.025, 0.05, 0.1)
_UNLIKELY: Final = 0.02  # A result with less chance than this is not searched.
_NEXT_WIDTH: Final = 3
_NO_RESULT: Final = -1  # stands for dice that change nothing
_NUDGE: Final = 1e-7


class Candidate:
    """A choice, with the chance of each result of its dice, and the corrections found so far."""

    def __init__(self, planner: Planner, choice: Choice) -> None:
        self._planner = planner
        self.choice = choice
        stop = choice.stop
        self._worths = {result: stop.worth + gain for result, gain in stop.gains.items()}
        self._worths[_NO_RESULT] = stop.worth
        self._chances = self._find_chances()
        self._open = sorted([(chance, result) for result, chance in self._chances.items()])
        self._corrections: dict[int, float] = {}
        self.covered = 0.0  # the chance of the results that have been searched
        self.correction = 0.0  # their sum, weighted by chance

    def is_open(self) -> bool:
        return len(self._open) > 0

    def hope(self, doubt: float) -> float:
        return self.choice.best.worth + doubt * math.sqrt(max(0.0, 1 - self.covered))

    def search(self, evaluator: Evaluator) -> None:
        """Looks past the likeliest result that is still open."""
        stop, (chance, result) = self.choice.stop, self._open.pop()
        raid = stop.raid if result == _NO_RESULT else stop.after(result)
        correction = worth_after_next_order(evaluator, raid, stop.seat) - self._worths[result]
        self._corrections[result] = correction
        self.covered += chance
        self.correction += chance * correction

    def revalue(self, usual: float) -> None:
        """Values the choice again. `usual` is the mean correction over all choices."""
        stop, guess = self.choice.stop, usual
        if self.covered:
            guess += _LIKENESS * (self.correction / self.covered - usual)
        stop.worth = self._worths[_NO_RESULT] + self._corrections.get(_NO_RESULT, guess)
        for result, worth in self._worths.items():
            if result != _NO_RESULT:
                stop.gains[result] = worth + self._corrections.get(result, guess) - stop.worth
        self._planner.value(self.choice)

    def _find_chances(self) -> dict[int, float]:
        """Returns each likely result's chance: the slope of the choice's worth in its gain."""
        choice, gains = self.choice, self.choice.stop.gains
        worth = choice.best.worth
        chances: dict[int, float] = {}
        for result, gain in list(gains.items()):
            gains[result] = gain + _NUDGE
            self._planner.value(choice)
            chances[result] = (choice.best.worth - worth) / _NUDGE
            gains[result] = gain
        self._planner.value(choice)
        chances[_NO_RESULT] = 1.0 - math.fsum(chances.values())
        return {
            result: min(chance, 1.0) for result, chance in chances.items() if chance > _UNLIKELY
        }


def look_ahead(
    evaluator: Evaluator, planner: Planner, choices: list[Choice], may_go_on: Callable[[], bool]
) -> Choice:
    """Returns the best choice. It asks `may_go_on` before each Order that it plans.

    It always searches the choice that might yet be the best, so clear decisions take little time.
    """
    if len(choices) == 1 or not may_go_on():
        return choices[0]
    candidates = [Candidate(planner, choice) for choice in choices]
    for doubt in _DOUBTS:
        while True:
            candidate = _next_to_search(candidates, doubt)
            if candidate is None:
                break
            candidate.search(evaluator)
            covered = math.fsum([each.covered for each in candidates])
            usual = math.fsum([each.correction for each in candidates]) / covered
            for each in candidates:
                each.revalue(usual)
            if not may_go_on():
                return max(candidates, key=_worth_of).choice
    return max(candidates, key=_worth_of).choice


def _next_to_search(candidates: list[Candidate], doubt: float) -> Candidate | None:
    """Returns the open candidate with the most hope, or None if the best has no rival."""
    best = max(candidates, key=_worth_of)
    least = _worth_of(best) - (best.hope(doubt) - _worth_of(best))
    rivals = [each for each in candidates if each is not best and each.hope(doubt) > least]
    found: Candidate | None = None
    for each in [best, *rivals] if rivals else []:
        if each.is_open() and (found is None or each.hope(doubt) > found.hope(doubt)):
            found = each
    return found


def _worth_of(candidate: Candidate) -> float:
    return candidate.choice.best.worth


def worth_after_next_order(evaluator: Evaluator, raid: Raid, seat: int) -> float:
    """Returns the seat's worth, allowing for the best plan of the next Order in this round.

    It is the network's worth alone if chance comes first, or one of several rivals.
    """
    worth = evaluator.worth(raid, seat)
    ready = [unit.id for unit in raid.units if unit.orders]
    if not ready or raid.waiting:
        return worth
    raid = raid.clone()
    miner = raid.unit(ready[0])
    if miner.seat != seat:
        rounds.end_turn(raid, Task(Step.END_TURN, seat))
    if raid.waiting or not miner.is_digger or (miner.seat != seat and len(raid.timeline) > 2):
        return worth
    passing = worth_of_passing(evaluator, raid, miner.seat)
    orders.activate(raid, Task(Step.ACTIVATE, miner.seat), unpack(pack(Verb.ACTIVATE, miner.id)))
    best = max(passing, Planner(evaluator, raid).choices(_NEXT_WIDTH)[0].best.worth)
    return worth + _TRUST * ((best if miner.seat == seat else -best) - worth)


def worth_of_passing(evaluator: Evaluator, raid: Raid, seat: int) -> float:
    """Returns the seat's worth if it ends its Turn, or -1 if that does not end the match.

    Elsewhere a Move of no steps does nearly as well, and the network's errors would have it pass
    too often.
    """
    raid = raid.clone()
    rounds.end_turn(raid, Task(Step.END_TURN, seat))
    return evaluator.worth(raid, seat) if is_decided(raid) else -1.0
