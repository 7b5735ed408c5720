from random import Random

import pytest

from botfray.games.tactical_tech import greedy, items
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE
from botfray.games.tactical_tech.starter import MyBot
from botfray.referee.simulation import simulate
from botfray.v1.tactical_tech_pb2 import TacticalTechEvent as Event
from tests.engine.games.tactical_tech.positions import GAME, VARIANTS, at, drawn, legal, play


def greedy_turn(state):
    rng = Random(1)
    while not state.outcome and state.to_act() == (0,):
        play(state, greedy.choose(state.position, legal(state), rng))
    return state


def wins(bot, rival, variant, matches, **options):
    """How often one side played by `bot` comes first alone, going round the sides."""
    setup, count = GAME.setup(variant, options=options), 0
    for seed in range(matches):
        own = seed % setup.side_count
        bots = [bot if side == own else rival for side in setup.sides]
        winners = simulate(setup, bots, seed).state.outcome.winners
        count += {setup.sides[seat] for seat in winners} == {own}
    return count


@pytest.mark.parametrize("variant", VARIANTS)
def test_greedy_beats_random(variant):
    assert wins("greedy", "random", variant, 4) == 4


@pytest.mark.parametrize("variant", VARIANTS)
def test_greedy_plays_with_every_option(variant):
    options = {"layout": "random", "starting_portal": True, "free_placement": True}
    assert wins("greedy", "random", variant, 2, **options) == 2


def test_greedy_matches_use_the_whole_game_and_end_with_a_command_destroyed():
    states = [simulate(GAME.setup(), ["greedy"] * 2, seed).state for seed in range(6)]
    events = [event for state in states for event in state.events(0)]
    bought = {event.item for event in events if event.kind == Event.KIND_BOUGHT}
    assert bought >= set(items.FOR_SALE) - {items.BARRICADE, items.SHIELD}
    assert [state.outcome.reason for state in states] == ["command_destroyed"] * 6


def test_greedy_strikes_a_shielded_command_twice_rather_than_take_a_mech():
    drawing = """
        f0 .  .  .  C1
        s0 .  x1 .  .
    """
    assert greedy_turn(drawn(drawing, research=[items.RESEARCH_IRON])).outcome.ranks == (1, 2)


def test_greedy_opens_a_passage_that_is_a_short_cut():
    drawing = """
        f0 +  c1
        .  ## .
        .  ## .
        .  ## .
        .  ## .
        c0 .  .
    """
    assert greedy_turn(drawn(drawing, phase=ACTIVATION, hands=["P"])).outcome.ranks == (1, 2)


def test_greedy_replaces_the_shield_of_its_command_first():
    state = drawn("c0 m0 x0 . . . . . . . c1", phase=PURCHASE, hands=["ISG"])
    assert at(greedy_turn(state), 0, 0) == "C0"


def test_greedy_copes_with_a_site_that_no_path_leads_to():
    state = drawn("C0 ## = ## ## . c1", phase=PURCHASE, hands=["ISU"])
    assert at(greedy_turn(state), 2, 0) == "f0"


def test_starter_beats_random_and_loses_to_greedy():
    assert wins(MyBot(), "random", "duel", 6) >= 5
    assert wins(MyBot(), "greedy", "duel", 6) <= 1
