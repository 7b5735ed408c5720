"""What `state.text(viewer)` shows, and what it hides."""

from random import Random

import pytest

from botfray import games
from botfray.games.tech import actions
from botfray.games.tech.position import PICKING
from botfray.rules.viewers import EVERYTHING, SPECTATOR, all_viewers
from tests.engine.games.tech.positions import GAME, VARIANTS, pick, place, play, random_match, table


def test_text_shows_the_board_the_scores_and_who_is_to_act():
    state = play(table("1A . . \n 0S 1H . \n 0HH . 0S"), actions.CAPTURE, "a2", "b2")
    assert state.text(1).splitlines() == [
        "Round 1 of 10. Action phase: Seat 1 is to act.",
        "You are Seat 1.",
        "",
        "3  1A   .    .",
        "2  .    0S   .",
        "1  0HH  .    0S",
        "   a    b    c",
        "",
        "Key: a piece is its seat, then S for a Swordsman, A for an Archer, or an H for each "
        "Shield. . is empty.",
        "A unit on the board or a prisoner scores: Swordsman 2, Archer 3, Shield 1. "
        "Three in a row scores 3, and a stack of three 4.",
        "",
        "Seat 0: score 7, of which 0 from lines and stacks",
        "  Supply: Swordsman 7, Archer 7, Shield 7",
        "  Prisoners: Swordsman 0, Archer 0, Shield 1",
        "Seat 1: score 3, of which 0 from lines and stacks",
        "  Supply: Swordsman 7, Archer 7, Shield 7",
    ]


def test_text_names_the_beaten_unit_and_the_square_that_it_lost():
    text = pick(table(". . .", phase=PICKING), "S b2", "H b2").text(SPECTATOR)
    assert "Relocation: Seat 1 is to act." in text
    assert "Its Shield lost the clash for b2" in text


def test_text_adds_up_each_team():
    text = table("0S 1H 2A 3H .").text(0)
    assert "Team of Seat 0 and Seat 2: score 5\nTeam of Seat 1 and Seat 3: score 2" in text


def test_pick_changes_no_text_until_all_have_picked():
    state = games.new("tech", "teams", seed=1)
    before = [state.text(viewer) for viewer in all_viewers(4)]
    place(state, actions.PICK, 2, "A c3")
    assert [state.text(viewer) for viewer in all_viewers(4)] == before


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_has_the_same_text(variant):
    for state in random_match(variant, seed=1):
        for seat in state.to_act():
            sample = GAME.sample(state.setup, seat, state.observe(seat), Random(1))
            assert sample.text(seat) == state.text(seat)
    assert str(state) == state.text(EVERYTHING)
    assert "The match is over." in str(state)
