import pytest

from botfray.games.tech.actions import CAPTURE, MOVE, RELOCATE, STACK
from botfray.games.tech.position import PICKING
from tests.engine.games.tech.positions import deploy, pick, place, play, players, table


def go_again(state):
    """Makes seat 0 due once more, as if the others had done nothing that matters."""
    state.position.queue = state.position.turn_order()
    state._settle()
    return state


@pytest.mark.parametrize(
    "board",
    [
        pytest.param(". . .\n0A . 0HH\n. . .", id="row"),
        pytest.param(". 0H .\n. . .\n. 0S .", id="column"),
        pytest.param("0S . .\n. . .\n. . 0S", id="falling diagonal"),
        pytest.param(". . 0S\n. . .\n0S . .", id="rising diagonal"),
    ],
)
def test_three_in_a_row_of_any_types_scores_three(board):
    assert players(deploy(table(board), "S b2"), "points") == [3, 0]


@pytest.mark.parametrize(
    ("board", "points"),
    [
        pytest.param("0S 0S . 0S .", 6, id="four in a row is two lines"),
        pytest.param("0S 0S . 0S 0S", 9, id="five is three"),
        pytest.param("0S . . . 0S", 0, id="gaps"),
        pytest.param("0S 1S . 0S .", 0, id="an enemy"),
        pytest.param("0S 2S . 0S .", 0, id="a partner"),
    ],
)
def test_each_completed_line_of_one_seat_scores(board, points):
    assert players(deploy(table(board), "S c1"), "points") == [points, 0, 0, 0]


def test_line_does_not_wrap_round_the_edge():
    assert players(deploy(table("0S . . . .\n. . . 0S ."), "S e1"), "points")[0] == 0


def test_move_capture_pick_and_relocation_all_complete_lines():
    moved = play(table(". . 0S\n0S 0S ."), MOVE, "c2", "c1")
    captured = play(table(". . 0S\n0S 0S 1H"), CAPTURE, "c2", "c1")
    picked = pick(table("0S 0S .", phase=PICKING), "S c1", "H c1")
    relocated = place(pick(table("0S 0S .", phase=PICKING), "H c3", "S c3"), RELOCATE, 0, "H c1")
    assert [players(each, "points")[0] for each in (moved, captured, picked, relocated)] == [3] * 4


def test_unit_that_leaves_a_line_does_not_count_in_it_unless_part_of_its_stack_stays():
    assert players(play(table("0S 0H ."), MOVE, "b1", "c1"), "points")[0] == 0
    assert players(play(table("0S 0HH ."), MOVE, "b1", "c1"), "points")[0] == 3


def test_line_scores_once_a_match_for_a_seat():
    state = play(go_again(deploy(table("0S 0S ."), "S c1")), MOVE, "c1", "c2")
    play(go_again(state), MOVE, "c2", "c1")
    assert players(state, "points") == [3, 0]
    assert [line.squares for line in players(state, "scored_lines")[0]] == [[0, 1, 2]]


def test_line_that_one_seat_has_scored_can_still_score_for_another():
    state = table("1S 1S .")
    state.position.players[0].scored_lines = ((0, 1, 2),)
    assert players(deploy(state, "S c3", "S c1"), "points") == [0, 3]


def test_team_lines_count_partners_together_and_once_for_the_side():
    state = deploy(table("0S 2S . . .", team_lines=True), "S c1", "S e5")
    assert players(state, "points") == [3, 0, 0, 0]
    play(go_again(state), MOVE, "c1", "c2")
    assert players(deploy(state, "S a5", "S c1"), "points") == [3, 0, 0, 0]


def test_team_line_that_partners_complete_together_scores_once():
    state = table("0S . . . .", phase=PICKING, team_lines=True)
    assert players(pick(state, "S b1", "S a5", "S c1", "S e5"), "points") == [0, 0, 3, 0]


def test_stack_of_two_scores_nothing_and_a_stack_of_three_scores_four():
    state = play(table("0H . .\n0H 0H ."), STACK, "b1", "a1")
    assert players(state, "points")[0] == 0
    assert players(play(go_again(state), STACK, "a2", "a1"), "points")[0] == 4


def test_shuttling_a_shield_between_stacks_scores_only_a_new_record():
    state = play(table("0H 0H .\n0HH 0HH ."), STACK, "a2", "a1")
    play(go_again(state), STACK, "a1", "b1")
    assert (players(state, "points")[0], players(state, "stack_record")[0]) == (4, 1)
    play(go_again(state), STACK, "b2", "a1")
    assert (players(state, "points")[0], players(state, "stack_record")[0]) == (8, 2)


def test_final_score_adds_points_prisoners_and_units_over_partners():
    state = table("0HHH . 2A . 3S\n0S 0S . 1S 2H", round=8)
    play(state, CAPTURE, "e2", "e1")
    deploy(state, "H c1", "A e5", "H a5")
    assert players(state, "score") == [3 + 3 + 2 + 2 + 1, 2 + 3, 3 + 1, 1 + 2]
    assert state.outcome.scores == (15, 8, 15, 8)
    assert (state.outcome.ranks, state.outcome.reason) == ((1, 2, 1, 2), "round_limit")


def test_level_scores_go_to_the_side_with_more_units_counting_each_shield():
    state = deploy(table("0A . 1HHH", round=10), "S a3", "S c3")
    assert (state.outcome.scores, state.outcome.ranks) == ((5, 5), (2, 1))
    assert state.events(0)[-1].text.endswith("wins, 5 to 5, with more units on the board.")


def test_level_scores_and_units_draw():
    assert deploy(table(". . .", round=10), "S a3", "S c1").outcome.ranks == (1, 1)
