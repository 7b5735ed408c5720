"""The `search` house bot's guide to Tactical Tech. It buys and builds as `greedy` does."""

from random import Random

from botfray.games.tactical_tech import actions, greedy
from botfray.games.tactical_tech.board import NOWHERE
from botfray.games.tactical_tech.items import UNITS
from botfray.games.tactical_tech.position import ACTIVATION, Position
from botfray.games.tactical_tech.state import TacticalTechState
from botfray.games.tactical_tech.tactics import ActivationPlanner, opposing_squares, steps_to
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea, Move

# Values are in cards.
INCOME_WORTH = 2.0
HAND_WORTH = 0.7
THREAT_WEIGHT = 1.5  # times half a Unit's cost, for standing where an opponent's Unit can strike
GREEDY_MOVE_HUNCH = -0.5  # the hunch for what `greedy` would do, beside the cautious move


class TacticalTechGuide(Guide):
    playouts = 2
    horizon = 3
    width = 2
    margin = 5.0
    trust = 1.0
    curiosity = 2.0
    victory = 30.0

    def ideas(self, state: TacticalTechState, seat: int, rng: Random) -> list[Idea]:
        position, legal = state.position, state.legal_actions(seat)
        if position.phase != ACTIVATION or position.active != NOWHERE:
            return [Idea(0, (greedy.choose(position, legal, rng),))]
        planner = CautiousPlanner(position, rng)
        cautious = planner.whole_move(legal)
        if not planner.threatened:
            return [Idea(0, cautious)]
        planner.threatened = set()
        bold = planner.whole_move(legal)
        return [Idea(0, cautious)] + [Idea(GREEDY_MOVE_HUNCH, bold)] * (bold != cautious)

    def worths(self, state: TacticalTechState) -> list[float]:
        position = state.position
        worths = [0.0] * state.setup.side_count
        for side, faction in zip(position.sides, position.factions, strict=True):
            built = sum(map(int.__mul__, faction.owned, position.specs.worth))
            worths[side] += built + INCOME_WORTH * faction.income() + HAND_WORTH * sum(faction.hand)
        return worths


class CautiousPlanner(ActivationPlanner):
    """Unlike `greedy`, it avoids squares that the opponents' Units could attack next."""

    def __init__(self, position: Position, rng: Random) -> None:
        super().__init__(position, rng)
        stops = {stop for each in self.stops.values() for stop in each}
        self.threatened: set[int] = set()
        for square in opposing_squares(position):
            if (unit := position.pieces[square]).kind in UNITS:
                steps = steps_to(position, square)
                reach = position.movement(unit) + position.attack_range(unit)
                self.threatened |= {stop for stop in stops if steps[stop] <= reach}

    def whole_move(self, legal: list[int]) -> Move:
        first = self.choose(legal)
        if actions.kind_of(first) != actions.ACTIVATE:
            return (first,)
        unit = actions.source_of(first)
        _, stop, target = self._best_plan(unit)
        move = [first]
        if stop != unit:
            move.append(actions.encode(actions.MOVE, source=unit, target=stop))
        if target != NOWHERE:
            move.append(actions.encode(actions.ATTACK, source=stop, target=target))
        return tuple(move)

    def _square_worth(self, square: int, stake: float) -> float:
        return super()._square_worth(square, stake) - THREAT_WEIGHT * stake * (
            square in self.threatened
        )


class TacticalTechSearch(SearchBot):
    guide = TacticalTechGuide()
