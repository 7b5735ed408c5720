"""The `master` house bot. `planning` searches its Orders, and this module routes each decision."""

import time
from collections.abc import Callable
from itertools import count
from random import Random

from botfray.games.tag_raid.actions import IDLE, MOVE, PASS, Verb, unpack
from botfray.games.tag_raid.greedy import Greedy
from botfray.games.tag_raid.planning.evaluator import Evaluator
from botfray.games.tag_raid.planning.lookahead import look_ahead, worth_of_passing
from botfray.games.tag_raid.planning.network import Network, trained_layers
from botfray.games.tag_raid.planning.planner import Plan, Planner
from botfray.games.tag_raid.planning.stops import best_facing, use_skill
from botfray.games.tag_raid.position.raid import Raid
from botfray.games.tag_raid.position.tasks import Step
from botfray.games.tag_raid.rules import sequence
from botfray.games.tag_raid.rules.movement import begin_move
from botfray.games.tag_raid.rules.reactions import FIRST_WINDOW
from botfray.games.tag_raid.state import TagRaidState
from botfray.games.tag_raid.tactics.routes import move_actions
from botfray.sdk.bot import Bot
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.budget import seconds_for_turn

# With fewer seconds it plays as `greedy`, since a first plan on a new map has tables to fill.
RESERVE = 0.7
TURNS_AHEAD = 8  # It always allows for this many, since most decisions need less than their share.
WIDTH = 14  # the stops that are valued with care
_REPLY_WIDTH = 3
_SITES_SEARCHED = 12

MayGoOn = Callable[[], bool]


class TagRaidMaster(Bot):
    """Plans each Order by the exact odds, and looks at the next Order while its clock allows.

    With `effort`, it looks at up to that many Orders for a decision and ignores its clock, so that
    its play repeats.
    """

    def __init__(self, effort: int | None = None) -> None:
        self._effort = effort
        self._network = Network(trained_layers())
        self._plan: list[int] = []

    def start(self, match: Match) -> None:
        self._plan = []

    def act(self, turn: Turn) -> int:
        if not (self._plan and self._plan[0] in turn.legal_actions):
            self._plan = self._think(turn)
        return self._plan.pop(0)

    def _think(self, turn: Turn) -> list[int]:
        may_go_on, legal = self._budget(turn), turn.legal_actions
        state = turn.sample_state()
        assert isinstance(state, TagRaidState)
        if self._effort is None and turn.time_left < RESERVE:
            return _as_greedy(state.raid, legal, turn.rng)
        return Decider(Evaluator(self._network, state.raid), turn.rng).decide(
            state.raid, legal, may_go_on
        )

    def _budget(self, turn: Turn) -> MayGoOn:
        if (effort := self._effort) is not None:
            searched = count()
            return lambda: next(searched) < effort
        deadline = time.process_time() + seconds_for_turn(turn, TURNS_AHEAD, RESERVE)
        return lambda: time.process_time() < deadline


class Decider:
    """Makes any decision of a match. Training uses it too, with a small `width`."""

    def __init__(self, evaluator: Evaluator, rng: Random, width: int = WIDTH) -> None:
        self._evaluator = evaluator
        self._rng = rng
        self._width = width
        self.worth: float | None = None  # to expect of the latest Order, if it was planned

    def decide(self, raid: Raid, legal: list[int], may_go_on: MayGoOn) -> list[int]:
        """Returns the next action, and those that should follow it while they are legal."""
        task = raid.tasks[-1]
        if task.step == Step.ACTIVATE:
            return self._activate(raid, legal, may_go_on)
        if task.step in (Step.MOVE, Step.SKILL) and raid.active.is_digger:
            return self._plan(raid, may_go_on)[1]
        if task.step == Step.REACT and task.number == FIRST_WINDOW and raid.active.is_digger:
            if len(raid.timeline) == 2:
                return [min(legal, key=lambda action: self._worth_to_active_miner(raid, action))]
        elif task.step in (Step.DEPLOY, Step.DODGE) and raid.unit(task.unit).is_digger:
            return [self._best(raid, self._with_best_facings(raid, legal))]
        elif task.step == Step.PLACE_EXTRACTION:
            return [self._site(raid, legal, may_go_on)]
        elif task.step == Step.PLACE_BEAST:
            return [self._lair(raid, legal, may_go_on)]
        elif task.step in (Step.CORPORATION, Step.N4):
            return [self._best(raid, legal)]
        elif task.step == Step.EQUIP:
            # A Tool in a free slot costs nothing, whatever the network makes of it.
            has_room = "" in raid.unit(task.unit).tools
            return [self._best(raid, [each for each in legal if each != PASS or not has_room])]
        return _as_greedy(raid, legal, self._rng)

    def _activate(self, raid: Raid, legal: list[int], may_go_on: MayGoOn) -> list[int]:
        passing = worth_of_passing(self._evaluator, raid, raid.tasks[-1].seat)
        raid = _after(raid, legal[0])
        self.worth = None
        if not raid.active.is_digger:
            return [PASS] if passing >= 0.5 else legal[:1]
        worth, actions = self._plan(raid, may_go_on)
        if passing >= min(worth, 0.5):
            return [PASS]
        self.worth = worth
        return [legal[0], *actions]

    def _plan(self, raid: Raid, may_go_on: MayGoOn) -> tuple[float, list[int]]:
        """Returns the worth of the best plan, and its actions up to the next news."""
        planner = Planner(self._evaluator, raid)
        plan = look_ahead(self._evaluator, planner, planner.choices(self._width), may_go_on).best
        if raid.tasks[-1].step == Step.MOVE:
            is_first_move = raid.spent_order.declaration_of(raid.active.id) is None
            move = plan.first if is_first_move and plan.first is not None else plan
            return plan.worth, _walk(raid, planner, move)
        if plan.first is None:
            return plan.worth, list(plan.skill)
        raid = raid.clone()
        begin_move(raid, raid.active, 1)
        return plan.worth, [MOVE, *_walk(raid, planner, plan)]

    def _worth_to_active_miner(self, raid: Raid, reaction: int) -> float:
        """Returns the worth of the Active Miner's best second Skill after this ARO."""
        reacted, choice = _after(raid, reaction), unpack(reaction)
        if choice.verb != Verb.USE:
            return self._best_skill(reacted) + 1e-6 * (reaction == IDLE)
        skill, failed = raid.catalogue.pack.skills[choice.number], self._best_skill(reacted)
        unit = reacted.unit(raid.tasks[-1].unit)
        use_skill(reacted, unit, skill)
        chance = min(unit.sheet.will / 20, 1) if skill.roll else 1
        return failed + chance * (self._best_skill(reacted) - failed)

    def _best_skill(self, raid: Raid) -> float:
        while raid.tasks[-1].step != Step.SKILL:
            raid.tasks.pop()
        return Planner(self._evaluator, raid).choices(min(self._width, _REPLY_WIDTH))[0].best.worth

    def _with_best_facings(self, raid: Raid, places: list[int]) -> list[int]:
        atlas, seat = self._evaluator.atlas, raid.tasks[-1].seat
        return [
            action
            for action in places
            if unpack(action).number == best_facing(atlas, raid, seat, unpack(action).cell)
        ]

    def _site(self, raid: Raid, legal: list[int], may_go_on: MayGoOn) -> int:
        """Places an Extraction Point, allowing for where a rival would then put the other."""
        seat = raid.tasks[-1].seat
        sites = sorted(legal, key=lambda action: -self._worth(_after(raid, action), seat))
        worths = {}
        for site in [] if raid.extraction_points else sites[:_SITES_SEARCHED]:
            placed = _after(raid, site)
            if placed.tasks[-1].step != Step.PLACE_EXTRACTION or not may_go_on():
                break
            reply = self._best(placed, sequence.advance(placed))
            worths[site] = self._worth(_after(placed, reply), seat)
        return max(worths, key=worths.__getitem__, default=sites[0])

    def _lair(self, raid: Raid, legal: list[int], may_go_on: MayGoOn) -> int:
        """Places the MegaBeast, and tries each place with the same Behaviors."""
        assert raid.beast is not None
        seat, deck = raid.tasks[-1].seat, raid.beast.events
        worths = dict.fromkeys(legal, 0.0)
        cards = sorted(deck.hidden)
        for card in self._rng.sample(cards, len(cards)):
            for action in legal:
                placed = _after(raid, action)
                assert placed.beast is not None
                placed.beast.events = deck._replace(hidden=(card,))
                sequence.advance(placed)
                worths[action] += self._worth(placed, seat)
            if not may_go_on():
                break
        return max(legal, key=worths.__getitem__)

    def _best(self, raid: Raid, legal: list[int]) -> int:
        """Returns the best action of a decision that rolls no dice."""
        seat = raid.tasks[-1].seat
        return max(legal, key=lambda action: self._worth(_after(raid, action), seat))

    def _worth(self, raid: Raid, seat: int) -> float:
        """Returns the seat's worth, as if each seat that has yet to pick took its first option."""
        while raid.round == 0 and raid.tasks[-1].step in (Step.CORPORATION, Step.N4):
            sequence.play(raid, sequence.advance(raid)[0])
        return self._evaluator.worth(raid, seat)


def _after(raid: Raid, action: int) -> Raid:
    raid = raid.clone()
    sequence.play(raid, action)
    return raid


def _walk(raid: Raid, planner: Planner, plan: Plan) -> list[int]:
    route = plan.path[len(raid.spent_order.path) - 1 :]
    return list(move_actions(raid, route, planner.facing(plan.end)))


def _as_greedy(raid: Raid, legal: list[int], rng: Random) -> list[int]:
    return Greedy().default_action(legal) or Greedy().choose(raid, legal, rng)
