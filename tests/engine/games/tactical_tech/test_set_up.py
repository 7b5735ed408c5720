from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech import actions, reach
from botfray.games.tactical_tech.items import COMMAND, FIGHTER, MINER, PORTAL
from botfray.games.tactical_tech.position import ACTIVATION, SET_UP
from botfray.v1.tactical_tech_pb2 import TacticalTechEvent as Event
from tests.engine.games.tactical_tech.positions import (
    VARIANTS,
    at,
    cards,
    end_turn,
    legal,
    on_offer,
    place,
    play,
    targets,
)


def set_up(state, rng):
    while state.position.phase == SET_UP:
        play(state, rng.choice(legal(state)))
    return state


def placed(state):
    return [(each.seat, each.item) for each in state.events(0) if each.kind == Event.KIND_PLACED]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("portal", [False, True])
def test_each_step_of_set_up_goes_round_in_turn_order(variant, portal):
    state = set_up(games.new("tactical-tech", variant, seed=1, starting_portal=portal), Random(1))
    steps = [COMMAND, MINER, FIGHTER] + [PORTAL] * portal
    assert placed(state) == [(seat, item) for item in steps for seat in range(state.setup.seats)]
    assert (state.position.round, state.position.seat) == (1, 0)


def test_command_and_miner_go_on_minerals_of_two_starting_tiles():
    state = games.new("tactical-tech", seed=1)
    assert targets(state, actions.PLACE) == {(1, 1), (1, 3), (2, 7)}
    place(place(state, 2, 7), 17, 7)
    assert at(state, 2, 7) == "C0"
    assert targets(state, actions.PLACE) == {(1, 1), (1, 3)}


def test_fighter_and_portal_go_on_floor_of_the_command_tile():
    state = place(place(games.new("tactical-tech", seed=1, starting_portal=True), 1, 1), 18, 13)
    terrain = state.observe(0).terrain
    floor = {(x, y) for x in range(5) for y in range(5) if terrain[y][x] == "."}
    assert targets(state, actions.PLACE) == floor
    place(place(state, 2, 2), 17, 12)
    assert targets(state, actions.PLACE) == floor - {(2, 2)}


def test_free_placement_offers_every_tile_that_has_no_piece():
    state = games.new("tactical-tech", seed=1, free_placement=True)
    terrain = state.observe(0).terrain
    minerals = {(x, y) for y, row in enumerate(terrain) for x, at in enumerate(row) if at == "*"}
    assert targets(state, actions.PLACE) == minerals
    assert targets(place(state, 18, 13), actions.PLACE) == minerals - {(18, 13), (18, 11)}


def test_set_up_goes_on_without_a_seat_that_forfeits():
    state = games.new("tactical-tech", "three", seed=1)
    play(state, legal(state)[0]).forfeit(1)
    rest = [(seat, item) for item in (COMMAND, MINER, FIGHTER) for seat in (0, 2)]
    assert placed(set_up(state, Random(1))) == rest


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("options", [{}, {"layout": "random"}])
def test_no_piece_is_within_reach_after_set_up_even_with_all_passages_open(variant, options):
    for seed in range(10):
        state = games.new("tactical-tech", variant, seed=seed, starting_portal=True, **options)
        position = set_up(state, Random(seed)).position
        position.closed = frozenset()
        for square, piece in position.pieces.items():
            assert reach.targets(position, square) == []
            for stop in reach.destinations(position, square, position.movement(piece)):
                moved = position.clone()
                moved.put(stop, moved.remove(square))
                assert reach.targets(moved, stop) == []


@pytest.mark.parametrize(
    ("variant", "options", "barred"),
    [
        ("teams", {"starting_portal": True}, [0, 1]),
        ("teams", {"starting_portal": True, "free_placement": True}, []),
        ("teams", {}, []),
        ("four", {"starting_portal": True}, []),
    ],
)
def test_no_portal_is_sold_in_round_one_while_a_partner_could_still_use_it(
    variant, options, barred
):
    state = set_up(games.new("tactical-tech", variant, seed=1, **options), Random(1))
    refused = []
    for turn in range(5):
        state.position.factions[turn % 4].hand = cards("SU")
        while state.position.phase == ACTIVATION:
            play(state, actions.END)
        if PORTAL not in on_offer(state):
            refused.append(turn)
        end_turn(state)
    assert refused == barred
