"""The `search` house bot's guide to TAG Raid. A playout rolls the dice of one Order."""

from itertools import accumulate, product
from random import Random

from botfray.games.tag_raid.actions import STEPS, Verb, pack, unpack
from botfray.games.tag_raid.greedy import HABITS, Greedy
from botfray.games.tag_raid.grid import cells
from botfray.games.tag_raid.position.agenda import Step
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.units import Unit, lead_of
from botfray.games.tag_raid.rules.beast_combat import TROPHY
from botfray.games.tag_raid.rules.movement import allowance
from botfray.games.tag_raid.rules.sight import Scene
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.tactics.fights import Fight, Style
from botfray.games.tag_raid.tactics.routes import Router
from botfray.games.tag_raid.tactics.worth import STATE_PRICES, sheet_worth
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

# Values are in Neomaterial Units.
ORDER_WORTH = 1.1
GRUDGE = 1
HURT = 0.4  # the share of what a Miner's death would cost, when it has lost half its Wounds
# These scale what `greedy` makes of Tools and Loot, of far goals, and of standing in the open.
FINDS = 2.0
PULL = 0.6
EXPOSURE = 0.3
# By the Orders in hand and the MegaBeast's Wounds: the mover's edge in the race for the Trophy.
TROPHY_EDGE = {(1, 1): 0.4, (1, 3): -0.2, (2, 1): 0.7, (2, 2): 0.4, (2, 4): -0.1}

_SEARCHED = (Step.SKILL, Step.REACT)


class TagRaidGuide(Guide):
    playouts = 16
    horizon = 1
    margin = 0.6
    trust = 6.0
    curiosity = 0.5
    victory = 3.0

    def ideas(self, state: TagRaidState, seat: int, rng: Random) -> list[Idea]:
        raid, legal = _with_a_grudge(state.raid), state.legal_actions(seat)
        step = raid.agenda[-1].step
        if step == Step.MOVE:
            return self._routes(raid)
        if habits := [each for verb in HABITS for each in legal if unpack(each).verb == verb]:
            return [Idea(0, (habits[0],))]
        if step == Step.CORPORATION:
            # A drill that seldom misses, or else Armor.
            cards = [raid.catalogue.pack.corporations[unpack(each).number] for each in legal]
            worths = [card.modifiers.close + card.modifiers.armor for card in cards]
            return [Idea(0, (max(zip(worths, legal, strict=True))[1],))]
        judge = Greedy().judge(raid, legal, rng)
        ideas = [Idea(judge(unpack(each)), (each,)) for each in legal]
        if step not in _SEARCHED:
            return [max(ideas)]
        # One for each weapon or Skill: from its best cell.
        return list({unpack(idea.move[0])[:2]: idea for idea in sorted(ideas)}.values())

    def worths(self, state: TagRaidState) -> list[float]:
        raid = state.raid
        worths = [float(raid.neomaterial(seat).total) for seat in range(state.setup.seats)]
        if state.outcome is not None:
            return worths
        for unit in raid.units:
            if unit.is_miner:
                worths[unit.seat] += _prospects(raid, unit)
        if raid.present_beast is not None:
            mover = state.to_act()[0]
            orders = raid.unit(lead_of(mover)).orders + (raid.order is not None)
            worths[mover] += TROPHY * TROPHY_EDGE.get(
                (min(orders, 2), raid.present_beast.wounds), 0
            )
        return worths

    def _routes(self, raid: Raid) -> list[Idea]:
        order, miner = raid.spent_order, raid.active
        router, is_first = PathRouter(raid, miner, Style()), order.declaration_of(miner.id) is None
        rated = router.rated_routes(order.steps_left, is_first_move=is_first)
        ideas = []
        for worth, route, cell in sorted(rated, reverse=True)[: self.width if is_first else 1]:
            facing = max(range(6), key=lambda each: router.facing_worth(cell, each))
            ideas.append(Idea(worth, (*[STEPS[each] for each in route], pack(Verb.STOP, facing))))
        return ideas


class PathRouter(Router):
    """Unlike `greedy`, it knows that both sides may shoot at any point of a path."""

    def pull(self, cell: int, head_start: int = 0) -> float:
        return PULL * super().pull(cell, head_start)

    def _list_finds(self) -> list[tuple[int, float]]:
        return [(cell, FINDS * worth) for cell, worth in super()._list_finds()]

    def _judge(self, cell: int, route: list[int], is_first_move: bool) -> float:
        raid, miner = self._raid, self._miner
        path = accumulate([cells.STEPS[way] for way in route], initial=miner.cell)
        passed = dict.fromkeys(reversed([*raid.spent_order.path, *path]))
        scenes = [Scene(raid, miner, each) for each in passed]
        fight = Fight(scenes, self._style)
        worth = self._takings(scenes[0]) + self.pull(cell) - fight.unopposed_loss()
        if not miner.orders:
            worth -= EXPOSURE * self._exposure(scenes[0])
        if is_first_move:
            skills = [fight.evade_worth(), self.second_move_worth(cell, allowance(miner, 1))]
            for scene, weapon in product(scenes, miner.sheet.weapons):
                skills += fight.attack_worths(scene, weapon).values()
            worth += max(skills)
        return worth - 0.001 * len(route) + (0 if route else self._rest_worth())


def _with_a_grudge(raid: Raid) -> Raid:
    """The position as if Wounds paid more, since each also brings a death and its Loot closer."""
    seen = raid.clone()
    seen.mode = raid.mode._replace(bounty=raid.mode.bounty + GRUDGE)
    return seen


def _prospects(raid: Raid, miner: Unit) -> float:
    """Its equipment, its Orders and its place, less its Wounds and States."""
    at_stake = 1 + miner.is_tag * raid.cargo[miner.seat].total / 2
    hurt = 2 * HURT * at_stake * miner.damage / miner.sheet.wounds
    states = sum(price * bool(getattr(miner, name)) for name, price in STATE_PRICES.items() if name)
    is_active = raid.order is not None and raid.active is miner
    place = PathRouter(raid, miner, Style()).pull(miner.cell)
    orders = ORDER_WORTH * (miner.orders + is_active)
    return FINDS * sheet_worth(miner.sheet) + orders + place - hurt - states


class TagRaidSearch(SearchBot):
    guide = TagRaidGuide()
