"""The house bot `greedy`: it makes the most of one Order at a time, by the odds."""

from collections.abc import Callable
from random import Random

from botfray.games.tag_raid.actions import STEPS, Choice, Verb, pack, unpack
from botfray.games.tag_raid.grid.cells import distance
from botfray.games.tag_raid.position.agenda import Step
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import lead_of
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.sight import Scene, scenes_of_order
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.prices import Prices
from botfray.games.tag_raid.tactics.reactions import reaction_worth
from botfray.games.tag_raid.tactics.routes import Router, steps_to_touch
from botfray.games.tag_raid.tactics.skills import skill_worth
from botfray.games.tag_raid.tactics.worth import sheet_worth
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn

Judge = Callable[[Choice], float]

# Where the answer hardly depends on the position.
_HABITS = (Verb.ROLL, Verb.EXTRACT, Verb.LOOT, Verb.SEARCH, Verb.ACTIVATE)


class Greedy(Bot):
    """With `mines` or `fights` off, it keeps to the other plan. It reacts either way."""

    def __init__(self, *, mines: bool = True, fights: bool = True) -> None:
        self._style = Style(mines, fights)
        self._plan: list[int] = []  # the rest of this Move

    def start(self, match: Match) -> None:
        self._plan = []

    def act(self, turn: Turn) -> int:
        if not (self._plan and self._plan[0] in turn.legal_actions):
            self._plan = self.habit(turn.legal_actions)
        if not self._plan:
            state = turn.sample_state()
            assert isinstance(state, TagRaidState)
            self._plan = self.choose(state.raid, turn.legal_actions, turn.rng)
        return self._plan.pop(0)

    def habit(self, legal: list[int]) -> list[int]:
        """The action, if this is a decision that it does not think about."""
        for verb in _HABITS:
            if habitual := [action for action in legal if unpack(action).verb == verb]:
                return (
                    legal[-1:] if verb == Verb.EXTRACT and not self._style.mines else habitual[:1]
                )
        return []

    def choose(self, raid: Raid, legal: list[int], rng: Random) -> list[int]:
        """One action, or all those of a Move."""
        if habit := self.habit(legal):
            return habit
        if raid.agenda[-1].step == Step.MOVE:
            return self._plan_move(raid)
        judge = self.judge(raid, legal, rng)
        return [max(legal, key=lambda action: judge(unpack(action)))]

    def _plan_move(self, raid: Raid) -> list[int]:
        order, miner = raid.spent_order, raid.active
        router = Router(raid, miner, self._style)
        route, cell = router.best_route(
            order.steps_left, is_first_move=order.declaration_of(miner.id) is None
        )
        facing = max(range(6), key=lambda each: router.facing_worth(cell, each))
        return [*[STEPS[direction] for direction in route], pack(Verb.STOP, facing)]

    def judge(self, raid: Raid, legal: list[int], rng: Random) -> Judge:
        task = raid.agenda[-1]
        match task.step:
            case Step.SKILL | Step.AIM:
                return self._judge_second_skill(raid)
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

    def _judge_second_skill(self, raid: Raid) -> Judge:
        miner, fight = raid.active, Fight(scenes_of_order(raid), self._style, Prices(raid))
        router = Router(raid, miner, self._style)

        def judge(choice: Choice) -> float:
            match choice.verb:
                case Verb.ATTACK:
                    weapon = raid.catalogue.pack.weapons[choice.number]
                    return max(
                        fight.attack_worths(Scene(raid, miner, choice.cell), weapon).values()
                    )
                case Verb.AIM:
                    attack = raid.spent_order.declared_by(miner.id)
                    scene, weapon = (
                        Scene(raid, miner, attack.cell),
                        raid.catalogue.weapons[attack.means],
                    )
                    return fight.attack_worths(scene, weapon)[choice.number]
                case Verb.USE:
                    skill = raid.catalogue.pack.skills[choice.number]
                    return skill_worth(raid, miner, skill, choice.cell)
                case Verb.MOVE:
                    return router.second_move_worth(miner.cell, allowance(miner, 1))
                case Verb.EVADE:
                    return fight.evade_worth() + 0.001
            return 0

        return judge


def _equipment_worth(raid: Raid, choice: Choice) -> float:
    task = raid.agenda[-1]
    miner = raid.unit(task.unit if task.step == Step.EQUIP else lead_of(task.seat))
    tools = list(miner.tools)
    if choice.verb == Verb.EQUIP:
        tools[choice.number] = task.card
    elif choice.verb == Verb.BUY:
        tools.append(raid.catalogue.pack.market[choice.number].id)
    return sheet_worth(raid.sheet_with(miner, tuple(tools)))


def _site_worth(raid: Raid, seat: int, cell: int) -> float:
    """Near to its own lead Miner, far from the others, and with room to stand."""
    steps = steps_to_touch(raid.board, cell)
    leads = {unit.seat: steps.get(unit.cell, len(steps)) for unit in raid.units if unit.is_tag}
    own = leads.pop(seat)
    return 0.5 * min(leads.values()) - max(own, 3) + 0.1 * len(raid.board.contacts[cell])
