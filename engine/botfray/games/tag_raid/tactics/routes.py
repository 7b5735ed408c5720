"""Chooses where a Miner should stand, and turns the route there into actions."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from botfray.games.tag_raid.actions import STEPS, STOPS
from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import STEPS as CELL_STEPS
from botfray.games.tag_raid.grid.cells import distance, is_in_front
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import EMPTY_SLOT, Unit
from botfray.games.tag_raid.rules.attacks import longest_range
from botfray.games.tag_raid.rules.movement import MovementMap, allowance
from botfray.games.tag_raid.rules.neomaterial import can_handle_tokens
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.prices import STATE_PRICES, Prices, rival_weight

_DISCOUNT = 0.87  # multiplies a goal's worth for each step that is still to go
_FAR = 30
_IN_THE_OPEN = 0.12  # the cost of each enemy that could shoot without cover in its way


Route = tuple[int, ...]  # cells, starting with the one where the Miner stands


class Goal(NamedTuple):
    worth: float
    steps: dict[int, int]  # from each cell
    slack: int  # steps that cost nothing, because the next Order's Move covers them


@lru_cache(maxsize=1_024)
def steps_to_touch(board: Board, target: int) -> dict[int, int]:
    steps = dict.fromkeys(board.contacts[target] or [target], 0)
    frontier = list(steps)
    for cell in frontier:
        for _, beside in board.exits[cell]:
            if beside not in steps:
                steps[beside] = steps[cell] + 1
                frontier.append(beside)
    return steps


def move_actions(raid: Raid, route: Route, facing: int) -> tuple[int, ...]:
    """Returns the actions with which the Active Miner follows a route and stops.

    The only way off a token is left out: the rules take that step without asking, so a bot that
    still had it in its plan would take it a second time.
    """
    movement, steps = MovementMap(raid, raid.active), raid.spent_order.steps_left
    actions = []
    for cell, beside in pairwise(route):
        if cell not in movement.tokens or len(movement.steps(cell, steps)) > 1:
            actions.append(STEPS[CELL_STEPS.index(beside - cell)])
        steps = movement.steps_left_after(cell, beside, steps)
    return (*actions, STOPS[facing])


class Router:
    def __init__(self, raid: Raid, miner: Unit, style: Style) -> None:
        self._raid = raid
        self._miner = miner
        self._style = style
        self._foes = [unit for unit in raid.units if unit.seat != miner.seat and unit.is_miner]
        can_dig = style.mines and not miner.has_extracted
        self._extractions = [
            (point, 1.0 + miner.sheet.extraction) for point in raid.extraction_points if can_dig
        ]
        self._finds = self._list_finds()
        self._goals = self._list_goals()

    def best_route(self, steps: int, *, is_first_move: bool) -> Route:
        return max(self._routes(steps), key=lambda route: self._route_worth(route, is_first_move))

    def second_move_worth(self, cell: int, steps: int) -> float:
        """Estimates a second Move by the ground that it gains and the best thing it picks up."""
        board, miner = self._raid.board, self._miner
        prizes = self._finds + self._extractions if miner.is_digger else []
        within = [
            worth
            for place, worth in prizes
            if 0 < steps_to_touch(board, place).get(cell, _FAR) <= steps
        ]
        return self.goal_worth(cell, steps) - self.goal_worth(cell) + 0.8 * max(within, default=0)

    def goal_worth(self, cell: int, head_start: int = 0) -> float:
        """Returns the worth of the best goal from a cell, discounted by the steps to it."""
        return max(
            [
                goal.worth
                * _DISCOUNT ** max(0, goal.steps.get(cell, _FAR) - goal.slack - head_start)
                for goal in self._goals
            ],
            default=0,
        )

    def standing_worth(self, cell: int) -> float:
        return self.goal_worth(cell) - self._exposure(Scene(self._raid, self._miner, cell))

    def best_facing(self, cell: int) -> int:
        return max(range(6), key=lambda facing: self.facing_worth(cell, facing))

    def facing_worth(self, cell: int, facing: int) -> float:
        ahead = [foe for foe in self._foes if is_in_front(cell, facing, foe.cell)]
        squarely = [
            foe
            for foe in ahead
            if is_in_front(cell, (facing + 1) % 6, foe.cell)
            and is_in_front(cell, facing - 1, foe.cell)
        ]
        return sum(1 / distance(cell, foe.cell) for foe in ahead + squarely)

    def _routes(self, steps: int) -> list[Route]:
        movement, start = MovementMap(self._raid, self._miner), self._miner.cell
        routes: dict[int, Route] = {start: (start,)}
        frontier = [(start, steps)]
        for cell, steps_left in frontier:
            for _, beside in movement.steps(cell, steps_left):
                if beside not in routes:
                    routes[beside] = (*routes[cell], beside)
                    frontier.append((beside, movement.steps_left_after(cell, beside, steps_left)))
        return [route for cell, route in routes.items() if cell not in movement.tokens]

    def _route_worth(self, route: Route, is_first_move: bool) -> float:
        cell, steps = route[-1], len(route) - 1
        miner, scene = self._miner, Scene(self._raid, self._miner, cell)
        fight, goal_worth = Fight([scene], self._style, Prices(self._raid)), self.goal_worth(cell)
        worth = (
            self._pickup_worth(scene) - fight.unopposed_loss() - self._exposure(scene) + goal_worth
        )
        if is_first_move:
            skills = [fight.evade_worth(), self.second_move_worth(cell, allowance(miner, 1))]
            for weapon in miner.sheet.weapons:
                skills += fight.attack_worths(scene, weapon).values()
            worth += max(skills)
        return worth - 0.001 * steps + (0 if steps else self._rest_worth())

    def _rest_worth(self) -> float:
        miner = self._miner
        return (
            STATE_PRICES["corrosive"] * miner.corrosive
            + STATE_PRICES["frozen"] * miner.frozen
            + STATE_PRICES["slowed"] * miner.slowed
        )

    def _pickup_worth(self, scene: Scene) -> float:
        """Returns the worth of what a Move that ends in this scene picks up."""
        worth = sum(
            max([worth for cell, worth in prizes if scene.touches(self._miner, cell)], default=0)
            for prizes in (self._finds, self._extractions)
        )
        return worth if worth and can_handle_tokens(scene) else 0

    def _list_finds(self) -> list[tuple[int, float]]:
        miner, raid = self._miner, self._raid
        tool = 0.9 if EMPTY_SLOT in miner.tools else 0.35
        finds = [(cell, tool) for cell in raid.board.containers if cell not in miner.searched]
        return finds + [(loot.cell, loot.load.total + 0.4 * len(loot.tools)) for loot in raid.loot]

    def _exposure(self, scene: Scene) -> float:
        miner, open_lines = self._miner, 0
        for foe in self._foes:
            reach = max([longest_range(self._raid, each) for each in foe.sheet.weapons], default=0)
            if reach > 1 and distance(foe.cell, scene.cell) <= reach + foe.sheet.move[0]:
                open_lines += scene.line(foe, miner) is not None and not scene.has_cover(miner, foe)
        return _IN_THE_OPEN * open_lines * self._raid.mode.bounty

    def _list_goals(self) -> list[Goal]:
        raid, miner = self._raid, self._miner
        places: list[tuple[int, float, int]] = []
        if miner.is_digger:
            places += [(cell, worth, 0) for cell, worth in self._finds]
            if self._style.mines:
                slack = miner.sheet.move[0] if miner.has_extracted else 0
                places += [(point, 2.5, slack) for point in raid.extraction_points]
            if self._style.fights:
                places += [
                    (foe.cell, raid.mode.bounty * rival_weight(raid, miner.seat, foe.seat), 4)
                    for foe in self._foes
                ]
        elif miner.carried.total:
            places += [(point.cells[0], 2.0, 0) for point in raid.board.access_points]
        elif miner.sheet.weapons:
            places += [(foe.cell, 1.0, 3) for foe in self._foes if foe.sheet.hackable]
        else:
            places += [(point, 1.0, 1) for point in raid.extraction_points]
        return [
            Goal(worth, steps_to_touch(raid.board, cell), slack) for cell, worth, slack in places
        ]
