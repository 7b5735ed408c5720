"""What `state.text(viewer)` shows, and what it hides."""

from itertools import islice
from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech.items import RESEARCH_SILVER
from botfray.rules.viewers import EVERYTHING, SPECTATOR
from tests.engine.games.tactical_tech.positions import GAME, VARIANTS, activate, drawn, random_play

DRAWING = "C0 . + ## \n f0 * = c1"


def test_text_shows_ground_pieces_and_the_turn():
    state = activate(drawn(DRAWING, hands=["IP"], research=[RESEARCH_SILVER]), 0, 1)
    heading, board, _, seats, _ = state.text(0).split("\n\n")
    assert heading.splitlines() == [
        "Round 1 of 60. Activation phase: Seat 0 is to act.",
        "Activations left: 1.",
        "The Unit on (0, 1) is active: it may move (steps left: 5) or attack.",
        "You are Seat 0.",
    ]
    assert board.splitlines() == ["   0  1  2  3", " 0 C0 .  +  ##", " 1 f0 *  =  c1"]
    assert seats.splitlines() == [
        "Seat 0: destroyed 0, earned 0",
        "  Hand: 1 Iron and 1 Secret Passage",
        "  Research Silver",
        "  Command on (0, 0), upgrade Shield, range 5",
        "  Fighter on (0, 1), movement 5, range 1, used in this turn",
        "Seat 1: destroyed 0, earned 0",
        "  Hand: 2 hidden",
        "  Command on (3, 1), range 5",
    ]


@pytest.mark.parametrize(
    ("viewer", "hands"),
    [
        (0, ["1 Gold", "2 hidden", "3 hidden", "2 hidden"]),
        (2, ["1 hidden", "2 hidden", "3 Silver", "2 hidden"]),
        (SPECTATOR, ["1 hidden", "2 hidden", "3 hidden", "2 hidden"]),
        (EVERYTHING, ["1 Gold", "2 Iron", "3 Silver", "2 Uranium"]),
    ],
)
def test_hand_is_hidden_from_every_other_seat_even_a_partner(viewer, hands):
    lines = drawn(DRAWING, "teams", hands=["G", "II", "SSS"]).text(viewer).splitlines()
    assert [line.removeprefix("  Hand: ") for line in lines if "Hand:" in line] == hands


def test_text_does_not_depend_on_the_deck_or_another_hand():
    one, other = drawn(DRAWING, hands=["IP", "GG"]), drawn(DRAWING, hands=["IP", "SU"])
    assert one.text(0) == other.text(0)
    assert one.text(1) != other.text(1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_has_the_same_text(variant):
    match = games.new("tactical-tech", variant, seed=1, round_limit=12)
    for state in islice(random_play(match, Random(1)), 0, None, 3):
        [seat] = state.to_act()
        sample = GAME.sample(state.setup, seat, state.observe(seat), Random(1))
        assert sample.text(seat) == state.text(seat)
    assert str(match) == match.text(EVERYTHING)
    assert "The match is over." in str(match)
