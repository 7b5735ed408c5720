import pytest

from botfray.games.tactigonium.actions import (
    ATTACK,
    DASH,
    DIAGONAL_ATTACK,
    MANEUVER,
    MOVE,
    SENTRY_SWAP,
    SWAP,
)
from botfray.games.tactigonium.cards import STEAMPUNK
from tests.engine.games.tactigonium.positions import battle, fallen, play, row, targets

GENERALS = "5 s10 . . . n10\n"


def end_round(text, round):
    return play(battle(text, round=round, active=1), MOVE, "e5", "d5")


@pytest.mark.parametrize(("round", "south", "north"), [(60, 1, 9), (80, 2, 8), (100, 3, 7)])
def test_cards_left_in_closing_rows_go_face_up_to_the_infirmary(round, south, north):
    text = f"{GENERALS}{north} n0 s7 . . .\n{south} s1 . . . .\n{south + 1} s9 . . . ."
    assert fallen(end_round(text, round - 1)) == ([], [])
    state = end_round(text, round)
    assert fallen(state) == ([1, 7], [0])
    assert row(state, south) == row(state, north) == "# # # # #"
    assert targets(state, MOVE, f"a{south + 1}") <= {f"b{south + 1}", f"a{south + 2}"}
    assert state.events(1)[-1].text == f"Seat 0 loses the soldier (7) that was left on b{north}."


def test_closing_is_announced_when_its_round_begins():
    state = end_round(GENERALS, 79)
    seen = state.observe(0)
    assert (seen.closed_rows, seen.closing) == (1, True)
    assert state.events(0)[-1].text.startswith("Rows 2 and 8 close after this round")


@pytest.mark.parametrize(
    ("kind", "origin", "target"),
    [
        (MOVE, "a2", "a1"),
        (MOVE, "a8", "a9"),
        (SWAP, "a2", "b1"),
        (SWAP, "b1", "a2"),
        (ATTACK, "d2", "d1"),
        (DIAGONAL_ATTACK, "d2", "e1"),
        (MANEUVER, "b3", "b1"),
        (MANEUVER, "b1", "b3"),
        (SENTRY_SWAP, "d2", "b1"),
    ],
)
def test_no_action_brings_a_card_into_a_closing_row(kind, origin, target):
    text = f"""{GENERALS}8 s9 . . . .
        3  .  s5 . .  .
        2  s7 .  . s6 .
        1  .  S5 . n1 n1
    """
    before, during = (
        battle(text, round=round, leaders_used=(False, False), backward_maneuver=True)
        for round in (59, 60)
    )
    assert target in targets(before, kind, origin)
    assert target not in targets(during, kind, origin)


def test_card_in_a_closing_row_may_act_along_it_or_leave():
    state = battle(f"{GENERALS}1 n1 s7 s9 . .", round=60)
    assert targets(state, MOVE, "c1") == {"d1", "c2"}
    assert targets(state, SWAP, "c1") == {"b1"}
    assert targets(state, ATTACK, "b1") == {"a1"}


def test_scout_stops_short_of_a_closing_row():
    assert {"c2", "c8"} <= targets(battle(f"{GENERALS}4 . . s2 . .", round=60), MOVE, "c4")


def test_neither_step_of_a_dash_enters_a_closing_row():
    ready = {"leaders": (STEAMPUNK, STEAMPUNK), "leaders_used": (False, False)}
    assert targets(battle(f"{GENERALS}2 s7 . . . .", round=60, **ready), DASH, "a2") == {
        "a4",
        "b3",
        "c2",
    }


def test_general_left_in_a_closing_row_loses_the_match():
    outcome = end_round("5 s9 s9 . . n10\n1 s10 . . . .", 60).outcome
    assert (outcome.ranks, outcome.reason) == ((2, 1), "general_defeated")


@pytest.mark.parametrize(
    ("south", "ranks", "verdict"),
    [
        ("s8", (1, 2), "Both Generals have fallen, and Seat 0 wins with the stronger army."),
        ("s6", (2, 1), "Both Generals have fallen, and Seat 1 wins with the stronger army."),
        (
            "s7",
            (1, 1),
            "Both Generals have fallen and the armies are equally strong: it is a draw.",
        ),
    ],
)
def test_strength_left_decides_when_closing_rows_take_both_generals(south, ranks, verdict):
    state = end_round(f"5 {south} . . . n7\n1 s9 . . . .", 60)
    assert (state.outcome.ranks, state.outcome.reason) == (ranks, "general_defeated")
    assert state.outcome.scores == (int(south[1]), 7)
    assert state.events(0)[-1].text == verdict


def test_rulebook_example_19_beats_18_after_round_120():
    text = f"{GENERALS}4 s8 . . . n9"
    assert end_round(text, 119).outcome is None
    outcome = end_round(text, 120).outcome
    assert (outcome.ranks, outcome.scores, outcome.reason) == ((2, 1), (18, 19), "round_limit")


def test_equal_strength_draws_however_many_cards_make_it():
    assert end_round(f"{GENERALS}4 s4 s5 s0 . n9", 120).outcome.ranks == (1, 1)
