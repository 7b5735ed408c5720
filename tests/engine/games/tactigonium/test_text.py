"""What `state.text(viewer)` shows, and what it hides."""

from itertools import islice
from random import Random

import pytest

from botfray import games
from botfray.games.tactigonium import actions
from botfray.games.tactigonium.cards import FANTASY, STEAMPUNK
from botfray.rules.viewers import EVERYTHING, SPECTATOR
from tests.engine.games.tactigonium.positions import GAME, VARIANTS, battle, play, random_match


@pytest.mark.parametrize(
    ("viewer", "row"),
    [
        (0, "5  s7  S4' .   n?  N9"),
        (1, "5  s?  S4' .   n3  N9"),
        (SPECTATOR, "5  s?  S4' .   n?  N9"),
        (EVERYTHING, "5  s7  S4' .   n3  N9"),
    ],
)
def test_board_shows_only_the_numbers_that_the_viewer_knows(viewer, row):
    assert row in battle("5 s7 S4' . n3 N9").text(viewer).splitlines()


def test_text_does_not_depend_on_the_enemys_face_down_cards():
    one, other = battle("5 s7 . . n3 N9"), battle("5 s7 . . n0 N9")
    assert one.text(0) == other.text(0)
    assert one.text(SPECTATOR) == other.text(SPECTATOR)
    assert one.text(1) != other.text(1)


def test_text_gives_the_turn_the_armies_and_what_moves_have_given_away():
    state = battle("5 s7 s5 . n3 N9", "full-army", round=80, infirmary=((8, 2), ()))
    lines = play(state, actions.MOVE, "a5", "a6").text(1).splitlines()
    assert lines[:3] == [
        "Round 80 of 120. Seat 0 is to act.",
        "You are Seat 1.",
        "Rows 2 and 8 close after this round: cards left there are lost.",
    ]
    assert lines[-6:] == [
        "Seat 0: Fantasy Leader (used), strength 0 plus 3 hidden cards",
        "  Infirmary: 2, 8",
        "  Already acted in this turn: a6",
        "  Known to all not to be a 0 or 2: a6",
        "Seat 1: Steampunk Leader (used), strength 22",
        "  Infirmary: empty",
    ]


def test_leader_is_hidden_from_the_enemy_during_placement():
    state = games.new("tactigonium", seed=1)
    for seat, leader in enumerate((FANTASY, STEAMPUNK)):
        state.apply(seat, actions.pack(actions.CHOOSE_LEADER, leader))
    assert "Seat 0 places a card on a1, and Seat 1 on e9." in state.text(0)
    assert "Seat 0: Fantasy Leader (unused)" in state.text(0)
    assert "Seat 1: Leader hidden" in state.text(0)
    assert "Fantasy" not in state.text(1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_has_the_same_text(variant):
    for state in islice(random_match(variant, seed=1), 0, None, 3):
        for seat in state.to_act():
            sample = GAME.sample(state.setup, seat, state.observe(seat), Random(1))
            assert sample.text(seat) == state.text(seat)
    assert str(state) == state.text(EVERYTHING)
    assert "The match is over." in str(state)
