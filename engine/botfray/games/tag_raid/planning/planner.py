"""Plans the rest of an Order: every path is valued roughly, and those to the best stops with care.

A rough worth prices the results of the dice as they would be where the Miner stands. A careful one
prices them at the stop itself.
"""

from typing import Final

from botfray.games.tag_raid.actions import EVADE, IDLE, MOVE, Verb, pack, unpack
from botfray.games.tag_raid.grid.cells import CELL_COUNT, NOWHERE
from botfray.games.tag_raid.planning.evaluator import Evaluator
from botfray.games.tag_raid.planning.exchange import Exchange
from botfray.games.tag_raid.planning.stops import CARD, Stop, best_facing, pick_up, take_card
from botfray.games.tag_raid.planning.survey import BEAST_SEES, Attack, Survey
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules.attacks import burst_of, shots_of_mover
from botfray.games.tag_raid.rules.beast_movement import turn_towards
from botfray.games.tag_raid.rules.damage import clear_states
from botfray.games.tag_raid.rules.movement import MovementMap, allowance
from botfray.games.tag_raid.rules.orders import list_second_skills
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.rules.skills import list_uses

_PLANS_FOR_A_STOP: Final = 4  # on average
_STEP_COST: Final = 1e-5  # so that it takes no step for nothing
_DODGE_WORTH: Final = 1e-4  # so that it evades rather than stands idle


class Plan:
    """A way to spend the rest of the Order."""

    def __init__(self, path: tuple[int, ...], dangers: int, openings: int, steps: int) -> None:
        self.path = path  # from where the Miner was activated
        self.end = path[-1]
        self.dangers = dangers
        self.openings = openings
        self.steps_left = steps
        self.first: Plan | None = None  # the first Move, if this is a second one
        self.worth = 0.0
        # At a SKILL decision, the actions that declare the Skill. Else it is left open.
        self.skill: tuple[int, ...] = ()


class Choice:
    """The plans that lead to one stop."""

    def __init__(self, stop: Stop, plan: Plan) -> None:
        self.stop = stop
        self.plans = [plan]
        self.best = plan


class Planner:
    """Plans for an Active Miner that digs, as a Move begins or at its SKILL decision."""

    def __init__(self, evaluator: Evaluator, raid: Raid) -> None:
        self._evaluator = evaluator
        self._raid = raid
        self._miner = raid.active
        self._order = raid.spent_order
        self._survey = Survey(raid)
        self._movement = MovementMap(raid, self._miner)
        self._beside_tokens = {cell for each in raid.tokens() for cell in raid.board.contacts[each]}
        self._is_choosing_skill = raid.tasks[-1].step == Step.SKILL
        self._has_moved = self._is_choosing_skill or (
            self._order.declaration_of(self._miner.id) is not None
        )
        self._stops: dict[int, Stop] = {}
        self._exits: dict[int, list[tuple[int, int]]] = {}
        self._carried: dict[int, float] = {}
        self._card_bonus: list[float] = []  # once it is known
        self._here = self._stop(self._miner.cell, NOWHERE, NOWHERE, picks_up=False, rests=False)

    def choices(self, width: int) -> list[Choice]:
        """Returns the best `width` stops, valued with care, the best first."""
        plans = sorted(self._rough_plans(), key=_worth_of_plan, reverse=True)
        choices: dict[Stop, Choice] = {}
        for plan in plans[: _PLANS_FOR_A_STOP * width]:
            stop = self._stop_of(plan)
            if stop in choices:
                choices[stop].plans.append(plan)
            elif len(choices) < width:
                choices[stop] = Choice(stop, plan)
        for choice in choices.values():
            self.value(choice)
        return sorted(choices.values(), key=_worth_of_choice, reverse=True)

    def value(self, choice: Choice) -> None:
        """Values a choice's plans at the present prices of its stop, and notes the best."""
        for plan in choice.plans:
            plan.worth = choice.stop.worth + choice.stop.bonus + self._gain(plan, choice.stop)
        choice.best = max(choice.plans, key=_worth_of_plan)

    def facing(self, cell: int) -> int:
        return best_facing(self._evaluator.atlas, self._raid, self._miner.seat, cell)

    # Paths.

    def _rough_plans(self) -> list[Plan]:
        order, survey = self._order, self._survey
        start = Plan(order.path, 0, 0, order.steps_left)
        for cell in order.path:
            start.dangers |= survey.dangers(cell)
        if self._has_moved:
            firsts, steps = [start], order.steps_left
            plans = [start] if self._is_choosing_skill else []
        else:
            start.openings = survey.openings(start.end)
            firsts = self._walk([start])
            plans = [] if self._miner.blocked else firsts.copy()
        if self._is_choosing_skill or not self._has_moved:
            steps = allowance(self._miner, 1)
        for plan in plans:
            stop = self._stop_of(plan)
            prices = stop if stop.picked_up & ~CARD else self._here
            plan.worth = stop.worth + stop.bonus + self._gain(plan, prices)
        seconds = []
        for first in firsts:
            seconds.append(Plan(first.path, first.dangers, 0, steps))
            seconds[-1].first = first
        for plan in self._walk(seconds):
            plan.worth = self._rough_second_move(plan)
            plans.append(plan)
        return plans

    def _walk(self, starts: list[Plan]) -> list[Plan]:
        """Returns the ways to go on, turning back too: a Miner may shoot from any cell passed."""
        survey, tokens = self._survey, self._movement.tokens
        seen: dict[tuple[int, int], int] = {}  # the most steps left with which each was reached
        plans: dict[tuple[int, int], Plan] = {}
        queue = [start for start in starts if self._visit(seen, start)]
        for plan in queue:
            if plan.end not in tokens:
                plans.setdefault(self._key(plan), plan)
            for cell, steps_left in self._exits_from(plan.end, plan.steps_left):
                dangers = plan.dangers | survey.dangers(cell)
                openings = plan.openings | survey.openings(cell) if plan.first is None else 0
                longer = Plan(plan.path, dangers, openings, steps_left)
                longer.end, longer.first = cell, plan.first
                if self._visit(seen, longer):
                    longer.path = (*plan.path, cell)
                    queue.append(longer)
        return list(plans.values())

    def _visit(self, seen: dict[tuple[int, int], int], plan: Plan) -> bool:
        """Notes a plan, and says whether it is the first of its kind with so many steps left."""
        key = self._key(plan)
        if seen.get(key, -1) >= plan.steps_left:
            return False
        seen[key] = plan.steps_left
        return True

    def _key(self, plan: Plan) -> tuple[int, int]:
        """Returns what two plans must share to be worth the same."""
        first = plan.first
        kind = plan.openings if first is None else self._picked_up(first)
        is_resting = self._miner.has_a_state and self._rests(plan)
        return plan.dangers, (2 * kind + is_resting) * CELL_COUNT + plan.end

    def _exits_from(self, cell: int, steps: int) -> list[tuple[int, int]]:
        key = steps * CELL_COUNT + cell
        exits = self._exits.get(key)
        if exits is None:
            exits = self._exits[key] = [
                (step[1], self._movement.steps_left_after(cell, step[1], steps))
                for step in self._movement.steps(cell, steps)
            ]
        return exits

    def _rests(self, plan: Plan) -> bool:
        """Says whether the plan has a Move of no steps, which cancels States."""
        first = plan.first
        if first is not None and len(plan.path) == len(first.path) and plan.end == first.end:
            return True
        if self._has_moved:
            return self._order.rested
        first = first or plan
        return len(first.path) == 1 and first.end == self._miner.cell

    def _picked_up(self, first: Plan) -> int:
        if self._has_moved or first.end not in self._beside_tokens:
            return 0
        return self._stop_of(first).picked_up

    # Stops.

    def _stop_of(self, plan: Plan) -> Stop:
        first = plan.first
        via = NOWHERE if first is None or not self._picked_up(first) else first.end
        picks_up = first is not None or not self._has_moved
        return self._stop(
            plan.end, via, self._lure(plan), picks_up=picks_up, rests=self._rests(plan)
        )

    def _lure(self, plan: Plan) -> int:
        """Returns the cell on which the MegaBeast reacts to the Miner, or NOWHERE."""
        if plan.first is not None and plan.first.dangers & BEAST_SEES:
            return plan.first.end
        return plan.end if plan.dangers & BEAST_SEES else NOWHERE

    def _stop(self, cell: int, via: int, lure: int, *, picks_up: bool, rests: bool) -> Stop:
        """Returns the stop on a cell, after a first Move to `via`, which may be NOWHERE."""
        rests = rests and self._miner.has_a_state
        picks_up = picks_up and cell in self._beside_tokens
        key = (((via * CELL_COUNT + lure) * 2 + picks_up) * 2 + rests) * CELL_COUNT + cell
        stop = self._stops.get(key)
        if stop is not None:
            return stop
        raid = self._after_beast_aro(lure).clone()
        miner, beast, picked_up = raid.active, raid.present_beast, 0
        if via != NOWHERE:
            miner.cell = via
            picked_up = pick_up(raid, miner)
        miner.cell, miner.facing = cell, self.facing(cell)
        if self._is_choosing_skill and cell == self._miner.cell and not picks_up and not rests:
            miner.facing = self._miner.facing
        if picks_up:
            picked_up |= pick_up(raid, miner)
        if rests:
            clear_states(miner)
        if beast is not None and not raid.spent_order.beast_reacted:
            turn_towards(raid, beast, miner)
        stop = self._stops[key] = Stop(self._evaluator, raid, picked_up, 0.0)
        if picked_up & CARD:
            stop.bonus = self._card_worth(stop)
        return stop

    def _after_beast_aro(self, lure: int) -> Raid:
        return self._raid if lure == NOWHERE else self._survey.lured(lure)

    def _card_worth(self, stop: Stop) -> float:
        """Returns the mean gain from a Tool. It is costly, so all stops share the first's."""
        if not self._card_bonus:
            deck, total = self._raid.tools.hidden or self._raid.tools.discards, 0.0
            for card in sorted(set(deck)):
                raid = stop.raid.clone()
                take_card(raid, raid.active, card)
                gain = self._evaluator.worth(raid, stop.seat) - stop.worth
                total += max(gain, 0.0) * deck.count(card) / len(deck)
            self._card_bonus.append(total)
        return self._card_bonus[0]

    # Worths.

    def _rough_second_move(self, plan: Plan) -> float:
        """Values a second Move by the stop that a first Move would make, so that plans share it."""
        lure = plan.end if plan.dangers & BEAST_SEES else NOWHERE
        stop = self._stop(plan.end, NOWHERE, lure, picks_up=True, rests=self._rests(plan))
        worth = stop.worth + stop.bonus + self._gain(plan, self._here)
        assert plan.first is not None
        picked_up = self._picked_up(plan.first)
        if not picked_up & ~stop.picked_up:
            return worth
        if picked_up not in self._carried:
            there = self._stop_of(plan.first)
            cell, rests = plan.first.end, self._rests(plan.first)
            bare = self._stop(cell, NOWHERE, self._lure(plan.first), picks_up=False, rests=rests)
            self._carried[picked_up] = there.worth + there.bonus - bare.worth
        return worth + self._carried[picked_up]

    def _gain(self, plan: Plan, prices: Stop) -> float:
        """Returns what the plan's dice add to the worth of its stop, with the best second Skill."""
        survey, raid = self._survey, self._after_beast_aro(self._lure(plan))
        exchange = Exchange(survey, prices, raid, plan.path, plan.dangers)
        gain = exchange.idle - _STEP_COST * len(plan.path)
        if plan.first is not None:
            return gain
        if self._is_choosing_skill:
            return gain + self._choose_skill(plan, exchange)
        attacks = [attack for attack in survey.attacks if plan.openings & attack.bit]
        for cell in plan.path:
            attacks += survey.hunts(raid, cell)
        otherwise = 0.0
        if self._miner.sheet.skills:
            for action in list_uses(prices.raid, prices.raid.active, reacting=False):
                if unpack(action).cell == NOWHERE:
                    otherwise = max(otherwise, exchange.use(unpack(action).number))
        return gain + exchange.best_of(attacks, otherwise)

    def _choose_skill(self, plan: Plan, exchange: Exchange) -> float:
        """Notes the best of the legal Skills other than Move in the plan, and returns its gain."""
        raid, miner = self._raid, self._miner
        gains: dict[tuple[int, ...], float] = {}
        for action in list_second_skills(raid, raid.tasks[-1]):
            choice = unpack(action)
            if action == EVADE:
                gains[action,] = exchange.evade() + _DODGE_WORTH
            elif action == IDLE:
                gains[action,] = 0.0
            elif action == MOVE:
                gains[action,] = -1.0  # Other plans stand for it.
            elif choice.verb == Verb.USE and choice.cell == NOWHERE:
                gains[action,] = exchange.use(choice.number)
            elif choice.verb == Verb.ATTACK:
                scene, weapon = (
                    Scene(raid, miner, choice.cell),
                    raid.catalogue.pack.weapons[choice.number],
                )
                burst = burst_of(scene.sheet(miner), weapon, reacting=False)
                for target, shot in shots_of_mover(scene, weapon).items():
                    gain = exchange.attack(Attack(raid, miner, weapon, target, shot, burst))
                    gains[(action, *[pack(Verb.AIM, target)] * burst)] = gain
        best = max(gains.values())
        plan.skill = next(skill for skill, gain in gains.items() if gain == best)
        return best


def _worth_of_plan(plan: Plan) -> float:
    return plan.worth


def _worth_of_choice(choice: Choice) -> float:
    return choice.best.worth
