import pytest

from botfray.games.tactigonium.actions import (
    ATTACK,
    DASH,
    MANEUVER,
    MOVE,
    SENTRY_SWAP,
    SWAP,
)
from botfray.games.tactigonium.cards import FANTASY, STEAMPUNK
from tests.engine.games.tactigonium.positions import battle, play, row, seen_on, square, targets

STEAMPUNK_READY = {"leaders": (STEAMPUNK, FANTASY), "leaders_used": (False, False)}


@pytest.mark.parametrize("number", [1, 3, 4, 5, 6, 7, 8, 9, 10])
def test_card_steps_in_four_directions_and_stays_face_down(number):
    state = battle(f"5 . . s{number} . .")
    assert targets(state, MOVE, "c5") == {"c6", "b5", "d5", "c4"}
    assert row(play(state, MOVE, "c5", "c4"), 4) == f". . s{number} . ."


def test_card_does_not_wrap_round_the_edge():
    assert targets(battle("5 s7 . . . ."), MOVE, "a5") == {"a6", "b5", "a4"}


@pytest.mark.parametrize("number", [1, 7, 9])
def test_cards_1_7_and_9_have_no_effect(number):
    state = battle(f"5 s{number} . S8 . .")
    details = [state.action_detail(0, action) for action in state.legal_actions(0)]
    assert {detail.kind for detail in details if detail.origin == square("a5")} == {MOVE}


def test_bomb_never_acts():
    state = battle("5 s3 s0 n1 . .", **STEAMPUNK_READY)
    origins = {state.action_detail(0, action).origin for action in state.legal_actions(0)}
    assert origins == {square("a5"), square("e1")}


def test_card_swaps_with_any_own_neighbour_but_a_bomb():
    state = battle("""
        6  . s1 s0 n1 .
        5  . s1 s7 s9 s9
        4  . s0 s8 s8 .
    """)
    assert targets(state, SWAP, "c5") == {"b6", "b5", "d5", "c4", "d4"}


def test_plain_swap_shows_the_squares_and_reveals_nothing():
    state = play(battle("5 s3 s6 . . ."), SWAP, "a5", "b5")
    event = state.events(1)[-1]
    assert row(state, 5) == "s6 s3 . . ."
    assert (event.origin, event.target) == (square("a5"), square("b5"))
    assert (event.number, event.other_number) == (-1, -1)


def test_scout_slides_as_far_as_it_can_and_attacks_only_neighbours():
    state = battle("""
        8  . n1 . . .
        5  n7 s2 . . s1
    """)
    assert targets(state, MOVE, "b5") == {"b7", "d5", "b1"}
    assert targets(state, ATTACK, "b5") == {"a5"}


def test_slide_of_two_squares_reveals_the_scout():
    assert row(play(battle("5 . . s2 . ."), MOVE, "c5", "e5"), 5) == ". . . . S2"


def test_slide_of_one_square_does_not_reveal_the_scout():
    assert row(play(battle("5 . . . s2 ."), MOVE, "d5", "e5"), 5) == ". . . . s2"


def test_bombardier_swaps_with_a_bomb_and_only_the_bombardier_is_revealed():
    state = battle("""
        6  s0 .  . . .
        5  s0 s3 . . .
    """)
    assert targets(state, SWAP, "b5") == {"a6", "a5"}
    play(state, SWAP, "b5", "a6")
    assert (row(state, 6), row(state, 5)) == ("S3 . . . .", "s0 s0 . . .")


MANEUVERS = """
    7  s1 . s7 .  .
    6  .  . n9 .  .
    5  s0 . s5 s0 s8
    3  .  . s9 .  .
"""


def test_maneuver_swaps_two_squares_away_over_anything_but_not_with_a_bomb():
    assert targets(battle(MANEUVERS), MANEUVER, "c5") == {"c7", "e5"}


def test_maneuver_does_not_swap_with_an_enemy():
    assert targets(battle("5 s5 . n1 . ."), MANEUVER, "a5") == set()


def test_maneuver_reveals_only_the_5():
    assert row(play(battle(MANEUVERS), MANEUVER, "c5", "e5"), 5) == "s0 . s8 s0 S5"


@pytest.mark.parametrize(("seat", "forward", "backward"), [(0, "c7", "c3"), (1, "c3", "c7")])
def test_maneuver_goes_backward_only_with_the_option(seat, forward, backward):
    text = MANEUVERS.translate(str.maketrans("sn", "ns")) if seat else MANEUVERS
    assert targets(battle(text, active=seat), MANEUVER, "c5") == {forward, "e5"}
    allowed = battle(text, active=seat, backward_maneuver=True)
    assert targets(allowed, MANEUVER, "c5") == {forward, "e5", backward}


def test_sentry_swaps_with_any_own_revealed_card_and_is_revealed():
    state = battle("""
        8  S9 s7 N8 . .
        2  .  .  s6 . .
    """)
    assert targets(state, SENTRY_SWAP, "c2") == {"a8"}
    play(state, SENTRY_SWAP, "c2", "a8")
    assert (row(state, 8), row(state, 2)) == ("S6 s7 N8 . .", ". . S9 . .")


def test_effects_still_work_face_up():
    state = battle("""
        5  S5 .  S6 . S2
        4  .  s0 S3 . .
    """)
    assert targets(state, MANEUVER, "a5") == {"c5"}
    assert targets(state, SENTRY_SWAP, "c5") == {"a5", "e5", "c4"}
    assert targets(state, MOVE, "e5") == {"e8", "d5", "e2"}
    assert targets(state, SWAP, "c4") == {"b4", "c5"}


def test_steampunk_leader_takes_two_steps_over_empty_squares_and_may_turn():
    state = battle(
        """
        6  . .  n1 . .
        5  . s0 s7 . .
        3  . .  n1 . .
        """,
        **STEAMPUNK_READY,
    )
    assert targets(state, DASH, "c5") == {"d6", "e5", "d4", "b4"}


def test_steampunk_leader_is_not_for_a_scout():
    assert targets(battle("5 . . s2 . .", **STEAMPUNK_READY), DASH, "c5") == set()


def test_steampunk_leader_reveals_nothing_and_works_once():
    state = play(battle("5 . . s7 . .", **STEAMPUNK_READY), DASH, "c5", "e5")
    assert not seen_on(state, "e5").revealed
    assert [leader.used for leader in state.observe(1).leaders] == [True, False]
    assert targets(state, DASH, "e9") == set()
    assert targets(play(state, MOVE, "e9", "d9"), DASH, "e5") == set()
