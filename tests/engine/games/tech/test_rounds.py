import pytest

from botfray import games
from botfray.games.tech.actions import DEPLOY, KILL, PASS, unpack
from botfray.games.tech.events import ROUND_BEGINS
from botfray.games.tech.position import ACTION, PICKING
from botfray.games.tech.units import SHIELD, SWORDSMAN
from tests.engine.games.tech.positions import (
    GAME,
    VARIANTS,
    deciding,
    deploy,
    pick,
    players,
    random_match,
    table,
)


@pytest.mark.parametrize(
    ("variant", "size", "sides", "firsts"),
    [("teams", 5, [0, 1, 0, 1], [0, 1, 2, 3] * 2), ("duel", 3, [0, 1], [0, 1] * 5)],
)
def test_variant_sets_the_board_sides_and_rounds_and_the_first_seat_moves_on(
    variant, size, sides, firsts
):
    *_, state = random_match(variant, seed=1)
    assert (state.observe(0).size, players(state, "side")) == (size, sides)
    assert [event.seat for event in state.events(0) if event.kind == ROUND_BEGINS] == firsts


def test_rounds_is_an_option():
    *_, state = random_match("teams", seed=1, rounds=10)
    assert state.observe(0).round == 10


def test_each_seat_takes_one_action_in_order_from_the_first_seat():
    state = deploy(table(". . . . .", round=2), "S a1", "S b1", "S c1", "S d1")
    assert [piece.seat for piece in state.observe(0).pieces] == [1, 2, 3, 0]
    assert (state.observe(0).first_seat, deciding(state)) == (2, (PICKING, (0, 1, 2, 3)))


def test_only_types_left_in_the_supply_can_be_deployed():
    state = table(". . .")
    state.position.players[1].supply = [0, 1, 0, 2]
    offered = {unpack(action)[:2] for action in deploy(state, "S a1").legal_actions(1)}
    assert offered == {(DEPLOY, SWORDSMAN), (DEPLOY, SHIELD)}


def test_seat_that_can_act_must():
    assert table("0A . 1A", no_supply=[0]).events(0)[0].kind == KILL


def test_seat_that_cannot_act_passes_and_play_goes_on():
    state = table("0A . 1H", no_supply=[0])
    assert state.events(0)[0].kind == PASS
    assert deploy(state, "H c3").observe(0).round == 2


def test_match_is_counted_up_at_once_when_no_seat_can_act():
    state = table("""
        0HHH 1HHH 0HHH
        1HHH 0HHH 1HHH
        0HHH 1HHH 0HHH
    """)
    assert (state.outcome.reason, state.outcome.scores) == ("no_actions", (15, 12))
    assert (state.outcome.ranks, state.observe(0).round) == ((1, 2), 1)


def test_all_picks_of_a_round_are_one_game_turn_and_each_action_another():
    state = pick(pick(games.new("tech", "duel"), "S a1", "S a1"), "S a1", "S c3")
    assert (state.turns(0), state.turns(1)) == (2, 1)


def test_most_turns_is_what_a_seat_has_that_ties_three_times_in_every_round():
    state = games.new("tech", "duel", rounds=3)
    while not state.outcome:
        seat = state.to_act()[0]
        state.apply(seat, state.legal_actions(seat)[0 if deciding(state)[0] == PICKING else -1])
    assert state.turns(0) == state.turns(1) == GAME.most_turns(state.setup) == 9


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_seat_of_a_random_match_passes_most_turns(variant):
    for seed in range(10):
        *_, state = random_match(variant, seed, rounds=1 + seed)
        assert max(map(state.turns, range(state.setup.seats))) <= GAME.most_turns(state.setup)


@pytest.mark.parametrize("seat", range(4))
def test_team_forfeits_with_either_of_its_seats(seat):
    state = table("0A 2A . 1S 3S")
    state.forfeit(seat)
    assert state.outcome.ranks == ((1, 2) if seat % 2 else (2, 1)) * 2


def test_teams_that_each_lose_a_seat_together_draw():
    state = table("0A . . . .")
    state.forfeit(0, 3)
    assert state.outcome.ranks == (1, 1, 1, 1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_opening_gives_each_seat_one_shield_that_touches_no_other(variant):
    boards = set()
    for seed in range(20):
        state = games.new("tech", variant, seed=seed, random_opening=True)
        pieces, grid = state.observe(0).pieces, state.position.config.grid
        squares = {piece.square for piece in pieces}
        assert deciding(state) == (ACTION, (0,))
        assert sorted((p.seat, p.unit) for p in pieces) == [
            (seat, SHIELD) for seat in range(state.setup.seats)
        ]
        assert not any(squares & set(grid.neighbours[square]) for square in squares)
        boards.add(str(state))
    assert len(boards) > 10
