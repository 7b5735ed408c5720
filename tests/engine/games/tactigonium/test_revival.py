from random import Random

import pytest

from botfray.games.tactigonium.actions import (
    ATTACK,
    DECLINE_REVIVAL,
    MOVE,
    REVEAL_GENERAL,
    REVIVE,
    unpack,
)
from botfray.games.tactigonium.position import BATTLE, REVIVAL
from tests.engine.games.tactigonium.positions import GAME, battle, fallen, play, row, targets

FACING = "5 s10 n7 . . ."


def reveal(text=FACING, numbers=(8,), **details):
    return play(battle(text, infirmary=(numbers, ()), **details), REVEAL_GENERAL, "a5")


def deciding(state):
    return state.observe(0).phase, state.to_act()


def test_general_reveals_itself_to_revive_a_card_face_up_and_that_takes_the_turn():
    state = play(reveal(numbers=(8, 8)), REVIVE, 8, "b2")
    assert (row(state, 5), row(state, 2)) == ("S10 n7 . . .", ". S8 . . .")
    assert fallen(state) == ([8], [])
    assert deciding(state) == (BATTLE, (1,))


@pytest.mark.parametrize("defender", ["n7", "n4"])
def test_general_revealed_by_attacking_offers_a_revival(defender):
    state = battle(f"5 s10 {defender} . . .", infirmary=((8,), ()))
    assert deciding(play(state, ATTACK, "a5", "b5")) == (REVIVAL, (0,))


def test_general_revealed_by_being_attacked_revives_out_of_turn():
    state = play(battle(FACING, active=1, infirmary=((8,), ())), ATTACK, "b5", "a5")
    seen = state.observe(0)
    assert (seen.active_seat, seen.reviving_seat, state.to_act()) == (1, 0, (0,))
    assert deciding(play(state, REVIVE, 8, "a1")) == (BATTLE, (0,))


def test_only_own_cards_from_2_to_8_return():
    state = play(battle(FACING, infirmary=((0, 1, 2, 8, 9), (5,))), REVEAL_GENERAL, "a5")
    offers = map(unpack, state.legal_actions(0))
    assert {number for kind, number, _ in offers if kind == REVIVE} == {2, 8}


def test_card_returns_on_an_empty_home_square_whose_row_is_not_closing():
    text = """
        5  s10 n10 .  . .
        3  s1  .   n1 . .
        2  s0  s0  s0 . s1
    """
    assert targets(reveal(text, round=60), REVIVE, 8) == {"b3", "d3", "e3", "d2"}


def test_declined_revival_is_never_offered_again():
    state = play(reveal(), DECLINE_REVIVAL)
    play(state, ATTACK, "b5", "a5")
    assert deciding(state) == (BATTLE, (0,))
    assert targets(state, REVEAL_GENERAL, "a5") == set()
    assert fallen(state) == ([8], [7])


def test_chance_is_lost_with_no_card_to_revive():
    assert deciding(reveal(numbers=(9,))) == (BATTLE, (1,))


def test_chance_is_lost_with_no_home_square_left():
    assert deciding(reveal("5 s10 . . . n10", round=100)) == (BATTLE, (1,))


def test_general_that_falls_revives_nothing():
    state = play(battle("5 s10 n0 . . .", infirmary=((8,), ())), ATTACK, "a5", "b5")
    assert state.outcome.ranks == (2, 1)


def after(text, *turns):
    state = battle(text)
    for turn in turns:
        play(state, *turn)
    return state


DECOYS = "5 s10 . . . .\n4 s4 n7 s4 n9 .\n3 . . N8 . ."
DEFLECTS_AND_FALLS = [(MOVE, "a5", "a6"), (ATTACK, "b4", "a4"), (ATTACK, "a4", "b4")]
FALLS_ATTACKING = [(ATTACK, "c4", "d4")]
WAITS = [(MOVE, "e9", "d9")]


@pytest.mark.parametrize(
    ("turns", "general", "left"),
    [
        pytest.param(FALLS_ATTACKING + WAITS, "a5", ". S4' N8 . .", id="never has"),
        pytest.param(DEFLECTS_AND_FALLS + WAITS, "a6", ". N8 . . .", id="has"),
        pytest.param(
            DEFLECTS_AND_FALLS + WAITS + FALLS_ATTACKING + [(MOVE, "d9", "e9")],
            "a6",
            ". S4' N8 . .",
            id="the one of two that never has returns",
        ),
    ],
)
def test_revived_decoy_deflects_only_if_it_never_has(turns, general, left):
    real = after(DECOYS, *turns)
    for state in (real, GAME.sample(real.setup, 0, real.observe(0), Random(1))):
        play(play(state, REVEAL_GENERAL, general), REVIVE, 4, "b3")
        assert row(play(state, ATTACK, "c3", "b3"), 3) == left


def test_revived_card_may_act_in_the_same_full_army_turn():
    state = play(reveal(variant="full-army"), REVIVE, 8, "a1")
    assert targets(state, MOVE, "a1") == {"a2", "b1"}


def test_card_that_fell_by_its_own_attack_does_not_act_again_when_revived():
    state = play(battle("5 s10 . s5 n7 .", "full-army"), ATTACK, "c5", "d5")
    play(play(state, REVEAL_GENERAL, "a5"), REVIVE, 5, "a1")
    assert state.to_act() == (1,)
