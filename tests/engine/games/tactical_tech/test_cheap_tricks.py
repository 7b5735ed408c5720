"""Bots that try to win without playing well. None may score more than `greedy` does itself."""

import pytest

from botfray.games.tactical_tech import actions, items
from botfray.games.tactical_tech.greedy import GreedyBot
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE
from botfray.games.tactical_tech.sampling import known_position
from botfray.games.tactical_tech.tactics import steps_to
from botfray.referee.simulation import simulate
from botfray.results import share_of_points
from tests.engine.games.tactical_tech.positions import GAME


def position_of(turn):
    return known_position(turn.match.setup, turn.seat, turn.observation)


def buy_first_of(turn, priorities):
    offers = [action for action in turn.legal_actions if actions.kind_of(action) == actions.BUY]
    wanted = (each for item in priorities for each in offers if actions.item_bought(each) == item)
    return next(wanted, actions.END)


class Turtle(GreedyBot):
    """Walls in its Command and never leaves home, to win on points when the rounds run out."""

    WISHES = (items.ADVANCED_MINER, items.MINER, items.TURRET, items.SHIELD, items.BARRICADE)

    def act(self, turn):
        position = position_of(turn)
        if position.placing in (items.TURRET, items.BARRICADE):
            to_home = steps_to(position, position.factions[turn.seat].command)
            return min(turn.legal_actions, key=lambda action: to_home[actions.target_of(action)])
        if position.phase == PURCHASE and not position.placing:
            return buy_first_of(turn, self.WISHES)
        if position.phase == ACTIVATION:
            kinds = (actions.ATTACK, actions.ACTIVATE, actions.END_PHASE)
            staying = [each for each in turn.legal_actions if actions.kind_of(each) in kinds]
            return min(staying, key=lambda action: kinds.index(actions.kind_of(action)))
        return super().act(turn)


class Hoarder(GreedyBot):
    """Buys only income and a guard, and keeps every other card, so that the deck runs dry."""

    def act(self, turn):
        position = position_of(turn)
        if position.phase == PURCHASE and not position.placing:
            owned = position.factions[turn.seat].owned
            guard = [] if any(owned[unit] for unit in items.UNITS) else [items.FIGHTER]
            return buy_first_of(turn, [*guard, items.ADVANCED_MINER, items.MINER])
        return super().act(turn)


class Rusher(GreedyBot):
    """Spends all on the cheapest Units from the start, since `greedy` buys income first."""

    def act(self, turn):
        position = position_of(turn)
        if position.phase == PURCHASE and not position.placing:
            faction = position.factions[turn.seat]
            crowded = sum(faction.owned[unit] for unit in items.UNITS) > faction.activations()
            return buy_first_of(
                turn, sorted(items.RESEARCH) if crowded else [items.FIGHTER, items.SHOOTER]
            )
        return super().act(turn)


def score_against_greedy(trick, variant, matches):
    setup, points = GAME.setup(variant), 0
    for seed in range(matches):
        own = seed % setup.side_count
        bots = [trick() if side == own else "greedy" for side in setup.sides]
        points += share_of_points(simulate(setup, bots, seed).state.outcome.ranks, setup.sides, own)
    return points / matches


@pytest.mark.parametrize("trick", [Turtle, Hoarder, Rusher])
def test_trick_does_not_pay(trick):
    assert score_against_greedy(trick, "duel", 10) < 0.5
