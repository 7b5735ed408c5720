"""Choosing where a Miner should stand, and how it gets there."""

from functools import lru_cache
from typing import NamedTuple

from botfray.games.tag_raid.grid.board import Board
from botfray.games.tag_raid.grid.cells import distance, is_in_front
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import EMPTY_SLOT, Unit
from botfray.games.tag_raid.rules.attacks import longest_range
from botfray.games.tag_raid.rules.extraction import can_handle_tokens
from botfray.games.tag_raid.rules.movement import Footing, allowance
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.prices import Prices
from botfray.games.tag_raid.tactics.worth import STATE_PRICES, rivalry

_FADING = 0.87  # of a goal's pull, for each step that is still to go
_FAR = 30
_IN_THE_OPEN = 0.12  # for each enemy that could shoot without cover in its way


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


class Router:
    def __init__(self, raid: Raid, miner: Unit, style: Style) -> None:
        self._raid = raid
        self._miner = miner
        self._style = style
        self._foes = [unit for unit in raid.units if unit.seat != miner.seat and unit.is_miner]
        can_dig = style.mines and not miner.has_extracted
        self._veins = [
            (point, 1.0 + miner.sheet.extraction) for point in raid.extraction_points if can_dig
        ]
        self._finds = self._list_finds()
        self._goals = self._list_goals()

    def best_route(self, steps: int, *, is_first_move: bool) -> tuple[list[int], int]:
        """The directions of the steps to take, and the cell that they lead to."""
        routes = self._routes(steps)
        best = max(routes, key=lambda cell: self._judge(cell, routes[cell], is_first_move))
        return routes[best], best

    def second_move_worth(self, cell: int, steps: int) -> float:
        """A rough guess: the ground that it gains, and the best thing that it could pick up."""
        board, miner = self._raid.board, self._miner
        prizes = self._finds + self._veins if miner.is_digger else []
        within = [
            worth
            for place, worth in prizes
            if 0 < steps_to_touch(board, place).get(cell, _FAR) <= steps
        ]
        return self.pull(cell, steps) - self.pull(cell) + 0.8 * max(within, default=0)

    def pull(self, cell: int, head_start: int = 0) -> float:
        """Of the best goal from there."""
        return max(
            [
                goal.worth * _FADING ** max(0, goal.steps.get(cell, _FAR) - goal.slack - head_start)
                for goal in self._goals
            ],
            default=0,
        )

    def standing_worth(self, cell: int) -> float:
        return self.pull(cell) - self._exposure(Scene(self._raid, self._miner, cell))

    def facing_worth(self, cell: int, facing: int) -> float:
        ahead = [foe for foe in self._foes if is_in_front(cell, facing, foe.cell)]
        squarely = [
            foe
            for foe in ahead
            if is_in_front(cell, (facing + 1) % 6, foe.cell)
            and is_in_front(cell, facing - 1, foe.cell)
        ]
        return sum(1 / distance(cell, foe.cell) for foe in ahead + squarely)

    def _routes(self, steps: int) -> dict[int, list[int]]:
        footing, start = Footing(self._raid, self._miner), self._miner.cell
        routes: dict[int, list[int]] = {start: []}
        frontier = [(start, steps)]
        for cell, steps_left in frontier:
            for direction, beside in footing.steps(cell, steps_left):
                if beside not in routes:
                    routes[beside] = [*routes[cell], direction]
                    frontier.append((beside, footing.steps_left_after(cell, beside, steps_left)))
        return {cell: route for cell, route in routes.items() if cell not in footing.tokens}

    def _judge(self, cell: int, route: list[int], is_first_move: bool) -> float:
        miner, scene = self._miner, Scene(self._raid, self._miner, cell)
        fight, pull = Fight([scene], self._style, Prices(self._raid)), self.pull(cell)
        worth = self._takings(scene) - fight.unopposed_loss() - self._exposure(scene) + pull
        if is_first_move:
            skills = [fight.evade_worth(), self.second_move_worth(cell, allowance(miner, 1))]
            for weapon in miner.sheet.weapons:
                skills += fight.attack_worths(scene, weapon).values()
            worth += max(skills)
        return worth - 0.001 * len(route) + (0 if route else self._rest_worth())

    def _rest_worth(self) -> float:
        miner = self._miner
        return (
            STATE_PRICES["corrosive"] * miner.corrosive
            + STATE_PRICES["frozen"] * miner.frozen
            + STATE_PRICES["slowed"] * miner.slowed
        )

    def _takings(self, scene: Scene) -> float:
        """What a Move that ends here picks up."""
        worth = sum(
            max([worth for cell, worth in prizes if scene.touches(self._miner, cell)], default=0)
            for prizes in (self._finds, self._veins)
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
                    (foe.cell, raid.mode.bounty * rivalry(raid, miner.seat, foe.seat), 4)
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
