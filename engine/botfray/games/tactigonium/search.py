"""The `search` house bot's guide to Tactigonium."""

from random import Random

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import GENERAL, UNKNOWN
from botfray.games.tactigonium.greedy import NOISE, ActionEvaluator, plan_army, set_up
from botfray.games.tactigonium.grid import LAST_ROUND
from botfray.games.tactigonium.position import PLACEMENT, Position
from botfray.games.tactigonium.state import TactigoniumState
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

STRENGTH_BIAS = 2.0  # `greedy` has 0, and picks its reserves at random
GENERAL_CHASE_WEIGHT = 1.5  # it is safe beside any enemy, so it can chase harder than other cards
GENERAL_SECRECY = 8.0  # while ours is hidden, the other General dares not attack face-down cards


class TactigoniumGuide(Guide):
    playouts = 8
    width = 2
    margin = 1.0
    trust = 8.0
    victory = 30.0

    def ideas(self, state: TactigoniumState, seat: int, rng: Random) -> list[Idea]:
        position, legal = state.position, state.legal_actions(seat)
        if position.phase <= PLACEMENT:
            return [Idea(0, (rng.choice(legal),))]  # the bot sets up without searching
        evaluator = AggressiveEvaluator(_as_seen_by(seat, position), seat)
        ideas = [Idea(evaluator.gain(action) + NOISE * rng.random(), (action,)) for action in legal]
        attacks = [idea for idea in ideas if actions.unpack(idea.move[0])[0] in actions.ATTACKS]
        # A few turns cannot tell quiet moves apart, so only the best of them is weighed.
        quiet = sorted(set(ideas) - set(attacks))[-1:]
        # An attack that looks worse is left out. If it were offered turn after turn, some lucky
        # playouts would soon make it look good.
        return [*(idea for idea in attacks if not quiet or idea > quiet[0]), *quiet]

    def worths(self, state: TactigoniumState) -> list[float]:
        return [state.position.strength(seat) for seat in (0, 1)]


class AggressiveEvaluator(ActionEvaluator):
    """Unlike `greedy`, it keeps its General face down for longer, and chases cards with it."""

    def _chase_weight(self, number: int) -> float:
        return GENERAL_CHASE_WEIGHT if number == GENERAL else super()._chase_weight(number)

    def _cost_of_revealing(self, square: int) -> float:
        # A secret is worth less as the rounds in which to use it run out.
        share = min(1.0, 2 * (LAST_ROUND - self._position.round) / LAST_ROUND)
        return super()._cost_of_revealing(square) + share * GENERAL_SECRECY


def _as_seen_by(seat: int, position: Position) -> Position:
    seen = position.clone()
    for card in position.armies[1 - seat].values():
        if not card.revealed:
            seen.edit(card.square).number = UNKNOWN
    return seen


class TactigoniumSearch(SearchBot):
    guide = TactigoniumGuide()

    def start(self, match: Match) -> None:
        super().start(match)
        self._army = plan_army(match.rng, strength_bias=STRENGTH_BIAS)

    def act(self, turn: Turn) -> int:
        if turn.observation.phase <= PLACEMENT:
            return set_up(turn, self._army)
        return super().act(turn)
