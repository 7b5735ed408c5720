"""The `greedy` house bot: it makes the most of one Order at a time, by the odds."""

from collections.abc import Callable
from random import Random

from botfray.games.tag_raid.actions import Choice, Verb, unpack
from botfray.games.tag_raid.grid.cells import distance
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.position.units import lead_of
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.sight import scenes_of_order
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.tactics.fights import Fight, Style, reaction_worth
from botfray.games.tag_raid.tactics.prices import Prices, sheet_worth, skill_worth
from botfray.games.tag_raid.tactics.routes import Router, move_actions, steps_to_touch
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

ChoiceWorth = Callable[[Choice], float]

# It takes these whenever they are legal, since the position hardly ever speaks against them.
_DEFAULT_VERBS = (Verb.ROLL, Verb.EXTRACT, Verb.LOOT, Verb.SEARCH, Verb.ACTIVATE)


class Greedy(Bot):
    """Mines and fights. With `mines` or `fights` off it does only the other, but still reacts."""

    def __init__(self, *, mines: bool = True, fights: bool = True) -> None:
        self._style = Style(mines, fights)
        self._plan: list[int] = []  # the rest of this Move

    def start(self, match: Match) -> None:
        self._plan = []

    def act(self, turn: Turn) -> int:
        if not (self._plan and self._plan[0] in turn.legal_actions):
            self._plan = self.default_action(turn.legal_actions)
        if not self._plan:
            state = turn.sample_state()
            assert isinstance(state, TagRaidState)
            self._plan = self.choose(state.raid, turn.legal_actions, turn.rng)
        return self._plan.pop(0)

    def default_action(self, legal: list[int]) -> list[int]:
        """Returns the action of a decision that needs no thought, or else an empty list.

        It needs no position, so `act` asks it first and saves sampling a state.
        """
        for verb in _DEFAULT_VERBS:
            if matching := [action for action in legal if unpack(action).verb == verb]:
                return (
                    legal[-1:] if verb == Verb.EXTRACT and not self._style.mines else matching[:1]
                )
        return []

    def choose(self, raid: Raid, legal: list[int], rng: Random) -> list[int]:
        """Decides what `default_action` does not: it returns one action, or all those of a Move."""
        if raid.tasks[-1].step == Step.MOVE:
            return self._plan_move(raid)
        worth = self.evaluator(raid, legal, rng)
        return [max(legal, key=lambda action: worth(unpack(action)))]

    def _plan_move(self, raid: Raid) -> list[int]:
        order, miner = raid.spent_order, raid.active
        router = Router(raid, miner, self._style)
        route = router.best_route(
            order.steps_left, is_first_move=order.declaration_of(miner.id) is None
        )
        return list(move_actions(raid, route, router.best_facing(route[-1])))

    def evaluator(self, raid: Raid, legal: list[int], rng: Random) -> ChoiceWorth:
        """Returns a function that values each choice of the current decision."""
        task = raid.tasks[-1]
        match task.step:
            case Step.SKILL | Step.AIM:
                return self._second_skill_evaluator(raid)
            case Step.REACT | Step.POINT:
                return lambda choice: reaction_worth(raid, choice, Prices(raid))
            case Step.DEPLOY | Step.DODGE:
                router = Router(raid, raid.unit(task.unit), self._style)
                cells = {unpack(action).cell for action in legal}
                worths = {cell: router.standing_worth(cell) for cell in cells}
                return lambda to: worths[to.cell] + 0.001 * router.facing_worth(to.cell, to.number)
            case Step.EQUIP | Step.BUY:
                return lambda choice: _equipment_worth(raid, choice)
            case Step.PLACE_EXTRACTION:
                return lambda choice: _site_worth(raid, task.seat, choice.cell)
            case Step.PLACE_BEAST:
                lead = raid.unit(lead_of(task.seat))
                return lambda choice: -abs(distance(choice.cell, lead.cell) - 5)
        # Corporations, N4 TAGs and companions are meant to be level, so it varies them.
        return lambda choice: rng.random()

    def _second_skill_evaluator(self, raid: Raid) -> ChoiceWorth:
        miner, fight = raid.active, Fight(scenes_of_order(raid), self._style, Prices(raid))
        router = Router(raid, miner, self._style)

        def worth(choice: Choice) -> float:
            if choice.verb == Verb.USE:
                skill = raid.catalogue.pack.skills[choice.number]
                return skill_worth(raid, miner, skill, choice.cell)
            if choice.verb == Verb.MOVE:
                return router.second_move_worth(miner.cell, allowance(miner, 1))
            return fight.choice_worth(choice)

        return worth


def _equipment_worth(raid: Raid, choice: Choice) -> float:
    task = raid.tasks[-1]
    miner = raid.unit(task.unit if task.step == Step.EQUIP else lead_of(task.seat))
    tools = list(miner.tools)
    if choice.verb == Verb.EQUIP:
        tools[choice.number] = task.card
    elif choice.verb == Verb.BUY:
        tools.append(raid.catalogue.pack.market[choice.number].id)
    return sheet_worth(raid.sheet_with(miner, tuple(tools)))


def _site_worth(raid: Raid, seat: int, cell: int) -> float:
    """Values a site for an Extraction Point.

    A good one is near the seat's own lead Miner, far from the others, and has room to stand.
    """
    steps = steps_to_touch(raid.board, cell)
    leads = {unit.seat: steps.get(unit.cell, len(steps)) for unit in raid.units if unit.is_tag}
    own = leads.pop(seat)
    return 0.5 * min(leads.values()) - max(own, 3) + 0.1 * len(raid.board.contacts[cell])
