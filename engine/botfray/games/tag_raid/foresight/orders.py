"""Planning an Order: every walk is judged roughly, and the best few with care."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from botfray.games.tag_raid.actions import STEPS, Choice, Verb, pack, unpack
from botfray.games.tag_raid.foresight.forecast import Forecast
from botfray.games.tag_raid.foresight.network import Network
from botfray.games.tag_raid.foresight.stops import Stops
from botfray.games.tag_raid.grid import cells
from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules import skills
from botfray.games.tag_raid.rules.harm import Harm
from botfray.games.tag_raid.rules.movement import Footing, allowance
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.skills import skill_worth
from botfray.search.guide import Idea

Walk = tuple[int, ...]  # cells, from where the Miner stands

_CLOSER_LOOKS = 6
_STEP_COST = 0.001  # so that it takes no step for nothing


class Planner:
    """For the Active Miner, at one decision."""

    def __init__(self, network: Network, raid: Raid) -> None:
        self._raid, self._miner = raid, raid.active
        self._stops = Stops(network, raid)
        self._footing = Footing(raid, self._miner)
        self._is_first_move = raid.spent_order.declaration_of(self._miner.id) is None
        self._fights: dict[int, tuple[float, float]] = {}
        self._second_moves: dict[int, dict[float, float]] = {}  # the best worth at each risk

    def moves(self) -> list[Idea]:
        """The best walk to each of the best few cells."""
        walks = self._walks((self._miner.cell,), self._raid.spent_order.steps_left)
        best: dict[int, Walk] = {}
        for walk in sorted(walks, key=self._rough_worth, reverse=True):
            best.setdefault(walk[-1], walk)
        return [
            Idea(self._careful_worth(walk), self._actions(walk))
            for walk in list(best.values())[:_CLOSER_LOOKS]
        ]

    def second_skill_worth(self, choice: Choice) -> float:
        """Of a SKILL or an AIM decision."""
        raid, miner, here = self._raid, self._miner, self._stops.here
        fight = self._fight((miner.cell,), here)
        match choice.verb:
            case Verb.ATTACK:
                weapon = raid.catalogue.pack.weapons[choice.number]
                return max(fight.attack_worths(Scene(raid, miner, choice.cell), weapon).values())
            case Verb.AIM:
                attack = raid.spent_order.declared_by(miner.id)
                weapon = raid.catalogue.weapons[attack.means]
                return fight.attack_worths(Scene(raid, miner, attack.cell), weapon)[choice.number]
            case Verb.USE:
                return self._use_worth(here, choice)
            case Verb.MOVE:
                stay = self._stops.worth(miner.cell)
                return self._second_move(miner.cell, fight.unopposed_loss()) - stay
            case Verb.EVADE:
                return fight.evade_worth() + _STEP_COST
        return 0

    def _walks(self, walk: Walk, steps: int) -> Iterator[Walk]:
        """They may turn back, since it can shoot from any cell of its path."""
        if walk[-1] not in self._footing.tokens:
            yield walk
        for _, beside in self._footing.steps(walk[-1], steps):
            left = self._footing.steps_left_after(walk[-1], beside, steps)
            # A long Move has too many walks, so its first steps must lead away from the start.
            if steps <= 3 or cells.distance(walk[0], beside) == len(walk):
                yield from self._walks((*walk, beside), left)

    def _actions(self, walk: Walk) -> tuple[int, ...]:
        actions, steps = [], self._raid.spent_order.steps_left
        for cell, beside in pairwise(walk):
            # The only way off a token is taken without asking.
            if cell not in self._footing.tokens or len(self._footing.steps(cell, steps)) > 1:
                actions.append(STEPS[cells.STEPS.index(beside - cell)])
            steps = self._footing.steps_left_after(cell, beside, steps)
        return (*actions, pack(Verb.STOP, self._stops.facing(walk[-1])))

    def _rough_worth(self, walk: Walk) -> float:
        """Each cell's fight is judged apart, at the prices of where the Miner stands now."""
        fights = [self._fight_at(cell) for cell in walk]
        loss, gain = max([each[0] for each in fights]), max([each[1] for each in fights])
        worth = self._stops.worth(walk[-1], is_rest=len(walk) == 1)
        if self._is_first_move:
            worth = max(worth + gain, self._second_move(walk[-1], loss))
        return worth - loss - _STEP_COST * len(walk)

    def _careful_worth(self, walk: Walk) -> float:
        end, is_rest = walk[-1], len(walk) == 1
        forecast = self._stops.forecast(end, is_rest=is_rest)
        fight = self._fight(walk, forecast)
        loss, worth = fight.unopposed_loss(), self._stops.worth(end, is_rest=is_rest)
        if self._is_first_move:
            uses = skills.list_uses(forecast.raid, forecast.raid.active, reacting=False)
            gains = [self._use_worth(forecast, unpack(each)) for each in uses]
            gains += [fight.evade_worth(), *[self._attack_worth(fight, cell) for cell in walk]]
            worth = max(worth + max(gains), self._second_move(end, loss))
        return worth - loss - _STEP_COST * len(walk)

    def _fight(self, walk: Walk, forecast: Forecast) -> Fight:
        passed = dict.fromkeys(reversed([*self._raid.spent_order.path, *walk]))
        return Fight([Scene(self._raid, self._miner, cell) for cell in passed], Style(), forecast)

    def _fight_at(self, cell: int) -> tuple[float, float]:
        """What it loses by passing there, and what its best Skill there gains."""
        if cell not in self._fights:
            fight = Fight([Scene(self._raid, self._miner, cell)], Style(), self._stops.here)
            gain = max(fight.evade_worth(), self._attack_worth(fight, cell))
            self._fights[cell] = fight.unopposed_loss(), gain
        return self._fights[cell]

    def _attack_worth(self, fight: Fight, cell: int) -> float:
        scene = Scene(self._raid, self._miner, cell)
        worths = [fight.attack_worths(scene, weapon) for weapon in self._miner.sheet.weapons]
        return max([worth for each in worths for worth in each.values()], default=0)

    def _second_move(self, start: int, loss: float) -> float:
        """The worth of its best end, less any loss beyond the one that it already faces."""
        if start not in self._second_moves:
            best: dict[float, float] = defaultdict(lambda: -math.inf)
            for walk in self._walks((start,), allowance(self._miner, 1)):
                worth = self._stops.worth(walk[-1], is_rest=len(walk) == 1)
                risk = max([self._fight_at(cell)[0] for cell in walk])
                best[risk] = max(best[risk], worth + self._stops.carried_on(start, walk[-1]))
            self._second_moves[start] = best
        return max(
            [worth - max(0, risk - loss) for risk, worth in self._second_moves[start].items()]
        )

    def _use_worth(self, forecast: Forecast, choice: Choice) -> float:
        skill = self._raid.catalogue.pack.skills[choice.number]
        if skill.roll or skill.target != "self" or not self._miner.is_tag:
            return skill_worth(forecast.raid, forecast.raid.active, skill, choice.cell)
        return forecast.gain_from(_use, skill.id)


def _use(raid: Raid, skill: str) -> None:
    skills.perform(raid, Declaration(raid.active.id, Verb.USE, skill), Harm(raid))
