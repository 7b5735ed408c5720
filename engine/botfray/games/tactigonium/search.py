"""The `search` house bot's guide to Tactigonium."""

from random import Random

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import GENERAL, UNKNOWN, Card
from botfray.games.tactigonium.greedy import DRAW_COST, NOISE, Judge
from botfray.games.tactigonium.position import LEADER, PLACEMENT, Position
from botfray.games.tactigonium.state import TactigoniumState
from botfray.search.bot import SearchBot
from botfray.search.guide import Guide, Idea

# The strongest cards of the pack, in order of placement.
ARMY = (3, 4, 5, 4, 3, 5, 7, GENERAL, 7, 6, 8, 9, 6, 9, 8)

# By number: the chance that a sensible army has a given card. Half of the weak ones stay at home.
FIELDED = (0.6, 0.25, 0.25, 0.55, 0.55, 1.0, 1.0, 1.0, 1.0, 1.0)
DRAW_COST_WHEN_LEVEL = 5.0
DRAW_COST_OF_LEAD = 1.0
TIMIDITY = 0.3  # the share of `greedy`'s fear that the other General will force a draw


class TactigoniumGuide(Guide):
    playouts = 8
    width = 2
    margin = 1.0
    trust = 8.0
    victory = 30.0

    def ideas(self, state: TactigoniumState, seat: int, rng: Random) -> list[Idea]:
        position, legal = state.position, state.legal_actions(seat)
        if position.phase == LEADER:
            return [Idea(0, (rng.choice(legal),))]
        if position.phase == PLACEMENT:
            wanted = ARMY[len(position.armies[seat])]
            return [Idea(0, (each,)) for each in legal if actions.unpack(each)[1] == wanted]
        judge = Sceptic(_as_seen_by(seat, position), seat)
        ideas = [Idea(judge.gain(action) + NOISE * rng.random(), (action,)) for action in legal]
        attacks = [idea for idea in ideas if actions.unpack(idea.move[0])[0] in actions.ATTACKS]
        # A few turns cannot tell quiet moves apart, so only the best of them is weighed.
        return [*attacks, *sorted(set(ideas) - set(attacks))[-1:]]

    def worths(self, state: TactigoniumState) -> list[float]:
        return [state.position.strength(seat) for seat in (0, 1)]


class Sceptic(Judge):
    """Unlike `greedy`, it expects hidden cards to be strong, and fears a draw only when ahead."""

    def __init__(self, position: Position, seat: int) -> None:
        super().__init__(position, seat)
        lead = sum(card.number * (-1 if card.seat == seat else 1) for card in position.infirmary)
        self._draw_cost = DRAW_COST_WHEN_LEVEL + DRAW_COST_OF_LEAD * lead
        for card, odds in self._odds.items():
            # Not one that is known, or can only be the General.
            if any(chance for _, chance in odds[1:]):
                (_, general), *others = odds
                weights = [(number, chance * FIELDED[number]) for number, chance in others]
                scale = (1 - general) / sum(weight for _, weight in weights)
                self._odds[card] = [odds[0], *((each, scale * weight) for each, weight in weights)]

    def _expected_attack(self, number: int, enemy: Card) -> float:
        gain = super()._expected_attack(number, enemy)
        if number == GENERAL:
            gain += dict(self._odds[enemy]).get(GENERAL, 0.0) * (DRAW_COST - self._draw_cost)
        return gain

    def _risk_of_meeting_general(self, row: int, column: int) -> float:
        fear = TIMIDITY * max(0, self._draw_cost) / DRAW_COST
        return fear * super()._risk_of_meeting_general(row, column)


def _as_seen_by(seat: int, position: Position) -> Position:
    seen = position.clone()
    for card in position.armies[1 - seat].values():
        if not card.revealed:
            seen.edit(card.square).number = UNKNOWN
    return seen


class TactigoniumSearch(SearchBot):
    guide = TactigoniumGuide()
