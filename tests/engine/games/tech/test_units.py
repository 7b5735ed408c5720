import pytest

from botfray.games.tech.actions import CAPTURE, KILL, MOVE, STACK
from tests.engine.games.tech.positions import play, players, row, table, targets


@pytest.mark.parametrize("piece", ["0S", "0H"])
def test_swordsman_and_shield_move_like_a_king(piece):
    state = table(f". {piece} . . .\n. . 2A . .")
    assert targets(state, MOVE, "b2") == {"a1", "b1", "a2", "c2", "a3", "b3", "c3"}
    assert row(play(state, MOVE, "b2", "a1"), 1) == f"{piece} . 2A . ."
    assert row(state, 2) == ". . . . ."


def test_unit_does_not_wrap_round_the_edge():
    assert targets(table(". . . . 0S"), MOVE, "e1") == {"d1", "d2", "e2"}


def test_archer_never_moves():
    assert targets(table("0A . ."), MOVE, "a1") == set()


@pytest.mark.parametrize(
    ("attacker", "kind", "prey"),
    [
        ("0S", CAPTURE, {"a3", "c3"}),
        ("0H", CAPTURE, {"b3", "c3"}),
        ("0HH", CAPTURE, {"b3", "c3"}),
        ("0A", KILL, {"a3", "b3"}),
    ],
)
def test_unit_takes_only_its_prey_and_never_a_stack_a_partner_or_its_own(attacker, kind, prey):
    state = table(f"""
        1S  3A         1H   . .
        1HH {attacker} 3HHH . .
        2S  2A         0S   . .
    """)
    assert targets(state, kind, "b2") == prey
    assert targets(state, KILL + CAPTURE - kind, "b2") == set()


def test_capture_takes_the_square_and_scores_the_victims_value():
    state = play(table("0H 1A ."), CAPTURE, "a1", "b1")
    assert row(state, 1) == ". 0H ."
    assert players(state, "prisoners")[0].archers == 1
    assert players(state, "score") == [1 + 3, 0]
    assert [supply.archers for supply in players(state, "supply")] == [7, 7]


def test_kill_removes_the_victim_for_no_points():
    state = play(table("0A . 1S"), KILL, "a1", "c1")
    assert row(state, 1) == "0A . ."
    assert players(state, "score") == [3, 0]
    assert players(state, "supply")[1].swordsmen == 7


def test_archer_shoots_two_king_steps_over_anything():
    state = table("""
        1S .   .  .  .
        .  1S  1S .  .
        .  1HH .  .  .
        0A 1S  1A 1S .
    """)
    assert targets(state, KILL, "a1") == {"b1", "c1", "b3", "c3"}


def test_rulebook_example_archer_in_the_centre_has_the_whole_board_in_range():
    rows = ["1S 1S 1S 1S 1S"] * 2
    state = table("\n".join([*rows, "1S 1S 0A 1S 1S", *rows]))
    assert len(targets(state, KILL, "c3")) == 24


def test_shield_stacks_only_on_its_own_seats_shields():
    state = table("0H 0S 2H . .\n0HH 0H 0HHH . .")
    assert targets(state, STACK, "b1") == {"a1", "a2"}
    assert targets(state, STACK, "b2") == set()
    assert row(play(state, STACK, "b1", "a2"), 2) == "0HH 0S 2H . ."


def test_no_stack_exceeds_three():
    state = table("0H 0HHH 0HH")
    assert [targets(state, STACK, "b1", count) for count in (1, 2, 3)] == [
        {"a1", "c1"},
        {"a1"},
        set(),
    ]


@pytest.mark.parametrize(("count", "left"), [(1, "0HH 0H ."), (2, "0H 0HH ."), (3, ". 0HHH .")])
@pytest.mark.parametrize(("kind", "square"), [(MOVE, "."), (CAPTURE, "1A")])
def test_any_part_of_a_stack_moves_and_captures_as_one_shield(kind, square, count, left):
    assert row(play(table(f"0HHH {square} ."), kind, "a1", "b1", count), 1) == left


def test_stack_cannot_move_more_than_it_holds():
    assert targets(table("0HH . ."), MOVE, "a1", 3) == set()
