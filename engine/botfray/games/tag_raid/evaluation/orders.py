"""Plans an Order: every route is valued roughly, and the best few with care."""

import math
from collections import defaultdict
from collections.abc import Iterator

from botfray.games.tag_raid.actions import Choice, Verb, unpack
from botfray.games.tag_raid.evaluation.network import Network
from botfray.games.tag_raid.evaluation.prices import NetworkPrices
from botfray.games.tag_raid.evaluation.stops import StopEvaluator
from botfray.games.tag_raid.grid import cells
from botfray.games.tag_raid.position.order import Declaration
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.rules import skills
from botfray.games.tag_raid.rules.damage import PendingDamage
from botfray.games.tag_raid.rules.movement import MovementMap, allowance
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.prices import skill_worth
from botfray.games.tag_raid.tactics.routes import Route, move_actions
from botfray.search.guide import Idea

_SHORTLIST = 6
_STEP_COST = 0.001  # so that it takes no step for nothing


class Planner:
    """Values the Active Miner's choices. Make a new one for each decision."""

    def __init__(self, network: Network, raid: Raid) -> None:
        self._raid, self._miner = raid, raid.active
        self._stops = StopEvaluator(network, raid)
        self._movement = MovementMap(raid, self._miner)
        self._is_first_move = raid.spent_order.declaration_of(self._miner.id) is None
        self._fights: dict[int, tuple[float, float]] = {}
        self._second_moves: dict[int, dict[float, float]] = {}  # the best worth at each risk

    def moves(self) -> list[Idea]:
        """Returns an idea for the best route to each of the best few cells."""
        routes = self._routes((self._miner.cell,), self._raid.spent_order.steps_left)
        best: dict[int, Route] = {}
        for route in sorted(routes, key=self._rough_worth, reverse=True):
            best.setdefault(route[-1], route)
        return [
            Idea(
                self._careful_worth(route),
                move_actions(self._raid, route, self._stops.facing(route[-1])),
            )
            for route in list(best.values())[:_SHORTLIST]
        ]

    def second_skill_worths(self, choices: list[Choice]) -> list[float]:
        """Returns the worth of each choice of a SKILL or an AIM decision."""
        cell, here = self._miner.cell, self._stops.here
        fight = self._fight((cell,), here)

        def worth(choice: Choice) -> float:
            if choice.verb == Verb.USE:
                return self._use_worth(here, choice)
            if choice.verb == Verb.MOVE:
                return self._second_move(cell, fight.unopposed_loss()) - self._stops.worth(cell)
            return fight.choice_worth(choice)

        return [worth(choice) for choice in choices]

    def _routes(self, route: Route, steps: int) -> Iterator[Route]:
        """Yields every way to go on, turning back too: a Miner may shoot from any cell passed."""
        if route[-1] not in self._movement.tokens:
            yield route
        for _, beside in self._movement.steps(route[-1], steps):
            left = self._movement.steps_left_after(route[-1], beside, steps)
            # A long Move has too many routes, so its first steps must lead away from the start.
            if steps <= 3 or cells.distance(route[0], beside) == len(route):
                yield from self._routes((*route, beside), left)

    def _rough_worth(self, route: Route) -> float:
        """Values a route quickly: each cell's fight apart, at the prices of the starting cell."""
        fights = [self._fight_at(cell) for cell in route]
        loss, gain = max([each[0] for each in fights]), max([each[1] for each in fights])
        worth = self._stops.worth(route[-1], is_rest=len(route) == 1)
        if self._is_first_move:
            worth = max(worth + gain, self._second_move(route[-1], loss))
        return worth - loss - _STEP_COST * len(route)

    def _careful_worth(self, route: Route) -> float:
        """Values a route as one fight, at the prices of the cell where it ends."""
        end, is_rest = route[-1], len(route) == 1
        prices = self._stops.prices(end, is_rest=is_rest)
        fight = self._fight(route, prices)
        loss, worth = fight.unopposed_loss(), self._stops.worth(end, is_rest=is_rest)
        if self._is_first_move:
            uses = skills.list_uses(prices.raid, prices.raid.active, reacting=False)
            gains = [self._use_worth(prices, unpack(each)) for each in uses]
            gains += [fight.evade_worth(), *[self._attack_worth(fight, cell) for cell in route]]
            worth = max(worth + max(gains), self._second_move(end, loss))
        return worth - loss - _STEP_COST * len(route)

    def _fight(self, route: Route, prices: NetworkPrices) -> Fight:
        passed = dict.fromkeys(reversed([*self._raid.spent_order.path, *route]))
        return Fight([Scene(self._raid, self._miner, cell) for cell in passed], Style(), prices)

    def _fight_at(self, cell: int) -> tuple[float, float]:
        """Returns what the Miner loses by passing the cell, and what its best Skill there gains."""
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
        """Returns the worth of the best second Move, less any loss beyond the given `loss`."""
        if start not in self._second_moves:
            best: dict[float, float] = defaultdict(lambda: -math.inf)
            for route in self._routes((start,), allowance(self._miner, 1)):
                worth = self._stops.worth(route[-1], is_rest=len(route) == 1)
                risk = max([self._fight_at(cell)[0] for cell in route])
                best[risk] = max(best[risk], worth + self._stops.carried_on(start, route[-1]))
            self._second_moves[start] = best
        return max(
            [worth - max(0, risk - loss) for risk, worth in self._second_moves[start].items()]
        )

    def _use_worth(self, prices: NetworkPrices, choice: Choice) -> float:
        skill = self._raid.catalogue.pack.skills[choice.number]
        if skill.roll or skill.target != "self" or not self._miner.is_tag:
            return skill_worth(prices.raid, prices.raid.active, skill, choice.cell)
        return prices.gain_from(_use, skill.id)


def _use(raid: Raid, skill: str) -> None:
    skills.perform(raid, Declaration(raid.active.id, Verb.USE, skill), PendingDamage(raid))
