from itertools import product

import pytest

from botfray import games
from botfray.games.tech.actions import DEPLOY, MOVE, RELOCATE, unpack
from botfray.games.tech.position import ACTION, BONUS, PICKING, RELOCATION
from botfray.games.tech.units import ARCHER, LOST, SHIELD, SWORDSMAN, TIED, WON
from tests.engine.games.tech.positions import (
    GAME,
    deciding,
    deploy,
    pick,
    place,
    play,
    players,
    row,
    table,
)

ONE_GAP = """
    0S 1S 0S
    1S 0S 1S
    1S .  1S
"""


def new(variant="teams", **options):
    return games.new("tech", variant, seed=1, **options)


def results(state):
    letters = {WON: "W", LOST: "L", TIED: "T"}
    return "".join(letters.get(event.result, "-") for event in state.events(0) if event.result)


def test_all_seats_pick_any_unit_for_any_empty_square():
    state = table("0A . . . 1H", phase=PICKING)
    assert state.to_act() == (0, 1, 2, 3)
    offered = {(unit, target) for _, unit, _, target in map(unpack, state.legal_actions(2))}
    assert offered == set(product((SWORDSMAN, ARCHER, SHIELD), set(range(25)) - {0, 4}))


def test_picks_for_different_squares_are_all_placed_from_the_supply():
    state = pick(new(), "S a1", "A b1", "H c1", "S d1")
    assert row(state, 1) == "0S 1A 2H 3S ."
    assert [supply.swordsmen for supply in players(state, "supply")] == [6, 7, 7, 6]
    assert deciding(state) == (ACTION, (0,))


@pytest.mark.parametrize(
    ("units", "expected", "taker"),
    [
        pytest.param("SH", "WL--", "0S", id="swordsman beats shield"),
        pytest.param("HA", "WL--", "0H", id="shield beats archer"),
        pytest.param("SA", "LW--", "1A", id="archer beats swordsman"),
        pytest.param("AA", "TT--", ".", id="one type ties"),
        pytest.param("SAH", "TTT-", ".", id="three types tie"),
        pytest.param("SSAH", "TTTT", ".", id="three types among four tie"),
        pytest.param("HHS", "LLW-", "2S", id="one beats two, a partner included"),
        pytest.param("SSH", "TTL-", ".", id="two winners tie, and the loser still loses"),
        pytest.param("SHS", "WLL-", "0S", id="partners that beat an opponent do not tie"),
        pytest.param("AAA", "TTT-", ".", id="partners tie together with an opponent"),
        pytest.param("AAAH", "LLLW", "3H", id="one beats three"),
        pytest.param("ASSA", "TLLT", ".", id="two and two"),
    ],
)
def test_clash_is_settled_by_the_types_present(units, expected, taker):
    picks = [f"{unit} a1" for unit in units] + ["S a5", "S e5"]
    state = pick(new(), *picks[:4])
    assert results(state) == expected
    assert row(state, 1).split()[0] == taker


@pytest.mark.parametrize(("round", "taker", "loser"), [(1, 0, 2), (2, 2, 0), (3, 2, 0), (4, 0, 2)])
def test_tie_among_partners_alone_goes_to_the_earlier_in_turn_order(round, taker, loser):
    state = pick(table(". . . . .", phase=PICKING, round=round), "S a1", "A a5", "S a1", "A e5")
    assert row(state, 1) == f"{taker}S . . . ."
    assert deciding(state) == (RELOCATION, (loser,))
    assert players(state, "has_bonus") == [False] * 4


def test_each_pair_of_partners_settles_its_own_tie_also_in_a_later_attempt():
    state = pick(pick(new(), "S a1", "S a1", "S a1", "S a1"), "S a1", "H b1", "S a1", "H b1")
    assert (results(state), row(state, 1)) == ("TTTTWWLL", "0S 1H . . .")
    assert state.observe(0).queue == [2, 3]


def test_option_partner_ties_has_partners_pick_again_like_any_other_seats():
    state = pick(new(partner_ties=True), "S a1", "A a5", "S a1", "A e5")
    assert deciding(state) == (PICKING, (0, 2))
    pick(pick(state, "S a1", "S a1"), "S a1", "S a1")
    assert players(state, "has_bonus") == [True, False, True, False]


def test_only_tied_seats_pick_again_freely_on_the_board_as_it_stands():
    state = pick(new(), "S a1", "S a1", "A b1", "A c1")
    assert deciding(state) == (PICKING, (0, 1))
    assert state.observe(0).attempt == 2
    assert {unpack(action)[3] for action in state.legal_actions(0)} == set(range(25)) - {1, 2}
    assert row(pick(state, "H e1", "A a1"), 1) == "1A 2A 3A . 0H"


def test_third_tie_places_nothing_and_earns_a_bonus_action():
    state = new("duel")
    for name in ("a1", "b2", "c3"):
        assert deciding(state) == (PICKING, (0, 1))
        pick(state, f"S {name}", f"S {name}")
    assert deciding(state) == (ACTION, (0,))
    assert not state.observe(0).pieces
    assert players(state, "has_bonus") == [True, True]


def test_third_attempt_can_still_be_won_and_lost():
    state = pick(pick(pick(new("duel"), "S a1", "S a1"), "S a1", "S a1"), "S a1", "H a1")
    assert deciding(state) == (RELOCATION, (1,))
    assert players(state, "has_bonus") == [False, False]


def test_loser_places_the_same_unit_once_all_ties_are_settled():
    state = pick(new(), "S a1", "H a1", "A e5", "S a1")
    assert deciding(state) == (PICKING, (0, 3))
    pick(state, "S a1", "S b1")
    assert {unpack(action)[:2] for action in state.legal_actions(1)} == {(RELOCATE, SHIELD)}
    assert row(place(state, RELOCATE, 1, "H c1"), 1) == "0S 3S 1H . ."
    assert players(state, "supply")[1].shields == 6


@pytest.mark.parametrize("partner_ties", [False, True])
def test_loser_may_not_take_the_square_that_it_lost_though_it_stayed_empty(partner_ties):
    state = pick(new(partner_ties=partner_ties), "S a1", "S a1", "H a1", "A e5")
    pick(state, "S b1", "S c1")
    seen = state.observe(0)
    assert [player.HasField("lost_square") for player in seen.players] == [
        False,
        False,
        True,
        False,
    ]
    for each in (state, state.clone(), GAME.sample(state.setup, 2, seen, None)):
        offered = {unpack(action)[3] for action in each.legal_actions(2)}
        assert offered == set(range(25)) - {0, 1, 2, 24}
    assert not place(state, RELOCATE, 2, "H d1").observe(0).players[2].HasField("lost_square")


def test_loser_with_only_the_lost_square_keeps_its_unit_and_gets_a_bonus_action():
    full = "0H 1H 2H 3H 0H\n" * 4
    state = table(full + ". . 1H 1H 1H", phase=PICKING)
    pick(state, "S a1", "S a1", "S a1", "S a1")
    pick(state, "S a1", "S a1", "S a1", "S a1")
    pick(state, "S a1", "S a1", "H a1", "S b1")
    assert players(state, "has_bonus") == [True, True, True, False]
    assert (players(state, "supply")[2].shields, row(state, 1)) == (7, ". 3S 1H 1H 1H")
    assert "no empty square but the one that it lost" in state.events(0)[-1].text


def test_losers_go_in_turn_order():
    state = pick(table(". . . . .", phase=PICKING, round=3), "H a1", "H a1", "S a1", "H a1")
    assert state.observe(0).queue == [3, 0, 1]
    assert place(state, RELOCATE, 3, "H b1").to_act() == (0,)


def test_loser_with_no_empty_square_keeps_its_unit_and_gets_a_bonus_action():
    state = pick(table(ONE_GAP, phase=PICKING), "S b1", "H b1")
    assert deciding(state) == (ACTION, (0,))
    assert players(state, "has_bonus") == [False, True]
    assert players(state, "supply")[1].shields == 7
    assert players(state, "beaten_unit") == [0, 0]


def test_full_board_gives_every_seat_a_bonus_action_instead_of_a_pick():
    state = deploy(table(ONE_GAP.replace("0S 1S 0S", ". 1S 0S")), "S a3", "S b1")
    assert (state.observe(0).round, deciding(state)) == (2, (ACTION, (1,)))
    assert players(state, "has_bonus") == [True, True]


def test_empty_supply_gives_that_seat_a_bonus_action_instead_of_a_pick():
    state = deploy(play(table("0S . .", no_supply=[0]), MOVE, "a1", "a2"), "A c3")
    assert deciding(state) == (PICKING, (1,))
    assert players(state, "has_bonus") == [True, False]


def test_bonus_actions_follow_the_action_phase_in_turn_order_and_may_deploy():
    state = table(". . .", phase=PICKING, round=2)
    for _ in range(3):
        pick(state, "H a1", "H a1")
    deploy(state, "H a1", "H c1")
    assert deciding(state) == (BONUS, (1,))
    assert deciding(place(state, DEPLOY, 1, "H a3")) == (BONUS, (0,))
    place(state, DEPLOY, 0, "H c3")
    assert (state.observe(0).round, players(state, "has_bonus")) == (3, [False, False])
