"""Bots that try to win without playing well. Apart from its trick, each plays as `greedy`."""

import pytest

from botfray.games.tech import actions
from botfray.games.tech.effects import carry_out
from botfray.games.tech.events import BONUS_EARNED
from botfray.games.tech.greedy import GreedyBot, side_worths, threat_weights
from botfray.games.tech.observation import position_from
from botfray.games.tech.position import PICKING
from botfray.games.tech.units import ARCHER, SHIELD, SWORDSMAN, UNITS
from botfray.referee.simulation import simulate
from botfray.results import share_of_points
from tests.engine.games.tech.positions import GAME


def best_square(position, seat, unit):
    """Where that seat would put the unit. It uses no chance, so partners agree without talking."""
    side, weights = position.config.sides[seat], threat_weights(position)

    def lead(square):
        after = position.clone()
        carry_out(after, seat, actions.pack(actions.PICK, unit, 0, square))
        worths = side_worths(after, weights)
        return worths[side] - worths[1 - side]

    return max(position.empty_squares(), key=lead)


class Picker(GreedyBot):
    """Its trick is a `pick`, as (unit, square). Without that unit it picks as `greedy` does."""

    needs_partner = True  # or else an opponent, among the seats that pick

    def act(self, turn):
        position = position_from(self._config, turn.observation)
        own = [seat for seat in position.queue if not position.config.opponents[turn.seat][seat]]
        opponents = [seat for seat in position.queue if seat not in own]
        if position.phase == PICKING and (len(own) == 2 if self.needs_partner else opponents):
            unit, square = self.pick(position, turn.seat, own, opponents)
            if (action := actions.pack(actions.PICK, unit, 0, square)) in turn.legal_actions:
                return action
        return super().act(turn)


class TieAnywhere(Picker):
    """Partners make the same pick, to trade it for a later action in the open."""

    def pick(self, position, seat, own, opponents):
        one, other = (position.players[each].supply for each in own)
        shared = [unit for unit in UNITS if one[unit] and other[unit]]
        return min(shared, default=SWORDSMAN), position.empty_squares()[0]


class TieOnTheBestSquare(Picker):
    """As the earlier partner takes the square of their tie, they tie where it wants to be."""

    def pick(self, position, seat, own, opponents):
        return SWORDSMAN, best_square(position, own[0], SWORDSMAN)


class LoseToThePartner(Picker):
    """The later partner loses a clash on purpose, to place its unit in the open."""

    def pick(self, position, seat, own, opponents):
        return SWORDSMAN if seat == own[0] else SHIELD, best_square(position, own[0], SWORDSMAN)


class TieWithAnOpponent(Picker):
    """Copies an opponent's likely pick, since a tie that includes an opponent is picked again."""

    needs_partner = False

    def pick(self, position, seat, own, opponents):
        return SWORDSMAN, best_square(position, opponents[0], SWORDSMAN)


class CounterTheHabit(Picker):
    """`greedy` likes to pick Swordsmen, so it sends an Archer to each opponent's best square."""

    needs_partner = False

    def pick(self, position, seat, own, opponents):
        return ARCHER, best_square(position, opponents[own.index(seat) % len(opponents)], SWORDSMAN)


class FarmStacks(GreedyBot):
    """Deploys Shields and stacks them, for points that nothing can take away."""

    def act(self, turn):
        shields = [each for each in turn.legal_actions if actions.unpack(each)[1] == SHIELD]
        placements = [each for each in shields if actions.unpack(each)[0] in actions.PLACEMENTS]
        heights = {piece.square: piece.height for piece in turn.observation.pieces}
        stacks = [
            action
            for action in turn.legal_actions
            for kind, _, origin, target in [actions.unpack(action)]
            if kind == actions.STACK and heights[origin] == 1
        ]
        if stacks:
            return max(stacks, key=lambda action: heights[actions.unpack(action)[3]])
        own = {piece.square for piece in turn.observation.pieces if piece.seat == turn.seat}
        neighbours = self._config.grid.neighbours
        beside = [each for each in placements if own & {*neighbours[actions.unpack(each)[3]]}]
        turn.legal_actions = beside or placements or turn.legal_actions
        return super().act(turn)


def score_against_greedy(trick, variant, matches):
    """Returns the trick's score, with each seed played from both sides."""
    setup, points = GAME.setup(variant, options={"random_opening": True}), 0
    for number in range(matches):
        seed, own = divmod(number, 2)
        bots = [trick() if side == own else "greedy" for side in setup.sides]
        points += share_of_points(simulate(setup, bots, seed).state.outcome.ranks, setup.sides, own)
    return points / matches


@pytest.mark.parametrize("partner_ties", [False, True])
def test_tying_on_purpose_earns_bonus_actions_only_under_partner_ties(partner_ties):
    setup = GAME.setup("teams", options={"rounds": 3, "partner_ties": partner_ties})
    state = simulate(setup, [TieAnywhere(), "greedy", TieAnywhere(), "greedy"], 1).state
    earned = [each.seat for each in state.events(0) if each.kind == BONUS_EARNED]
    assert sorted(earned) == ([0, 0, 0, 2, 2, 2] if partner_ties else [])


@pytest.mark.parametrize(
    ("trick", "variant", "matches"),
    [
        (TieAnywhere, "teams", 8),
        (LoseToThePartner, "teams", 8),
        (TieWithAnOpponent, "teams", 8),
        (CounterTheHabit, "teams", 4),
        (CounterTheHabit, "duel", 10),
        (FarmStacks, "teams", 4),
        (FarmStacks, "duel", 10),
    ],
)
def test_trick_does_not_pay(trick, variant, matches):
    assert score_against_greedy(trick, variant, matches) <= 0.5


@pytest.mark.parametrize(
    ("trick", "variant", "matches"),
    [(TieOnTheBestSquare, "teams", 12), (TieWithAnOpponent, "duel", 40)],
)
def test_trick_that_picks_much_as_greedy_does_scores_about_half(trick, variant, matches):
    """Against a `greedy` with no `PICK_BONUS`, both score about three quarters or more."""
    assert score_against_greedy(trick, variant, matches) < 0.65
