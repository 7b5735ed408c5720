import pytest

from botfray.games.tactical_tech.actions import ATTACK
from botfray.games.tactical_tech.items import BARRICADE, RESEARCH_URANIUM
from tests.engine.games.tactical_tech.positions import (
    activate,
    at,
    attack,
    buy,
    drawn,
    end_turn,
    on_offer,
    targets,
)


def in_range(drawing, variant="duel", **position):
    """Returns the squares that the piece at the top left can attack."""
    state = drawn(drawing, variant, **position)
    if at(state, 0, 0)[0] in "fsx":
        activate(state, 0, 0)
    return targets(state, ATTACK)


@pytest.mark.parametrize(
    ("piece", "research", "squares"),
    [
        ("f0", [], 1),
        ("s0", [], 1),
        ("x0", [], 4),
        ("t0", [], 5),
        ("c0", [], 5),
        ("x0", [RESEARCH_URANIUM], 6),
        ("t0", [RESEARCH_URANIUM], 5),
    ],
)
def test_piece_attacks_up_to_its_range(piece, research, squares):
    assert in_range(f"{piece} {'. ' * (squares - 1)} b1", research=research) == {(squares, 0)}
    assert in_range(f"{piece} {'. ' * squares} b1", research=research) == set()


@pytest.mark.parametrize("piece", ["m0", "b0", "p0"])
def test_other_structures_do_not_attack(piece):
    assert in_range(f"{piece} b1") == set()


def test_attacks_go_along_eight_lines_only():
    state = drawn("""
        b1 m1 b1 m1 b1
        m1 .  .  .  p1
        s1 .  t0 .  s1
        p1 .  .  .  p1
        s1 t1 s1 t1 f1
    """)
    assert targets(state, ATTACK) == {(x, y) for x in (0, 2, 4) for y in (0, 2, 4)} - {(2, 2)}


@pytest.mark.parametrize("obstacle", ["##", "+", "b0", "p0", "b2"])
def test_walls_closed_passages_and_friends_stop_the_line(obstacle):
    assert in_range(f"t0 {obstacle} f1", "teams") == set()


def test_only_the_first_piece_in_a_line_can_be_attacked():
    assert in_range("t0 * = b1 f1") == {(3, 0)}


def test_sight_passes_diagonally_between_walls():
    drawing = """
        t0 ## .
        ## .  ##
        .  ## f1
    """
    assert in_range(drawing) == {(2, 2)}


@pytest.mark.parametrize(
    ("before", "after", "worth"),
    [("B1", "b1", 2), ("X1", "x1", 2), ("C1", "c1", 2), ("M1", "m1", 2), ("x1", None, 4)],
)
def test_upgrade_is_lost_in_place_of_its_piece(before, after, worth):
    state = attack(drawn(f"t0 {before}"), 1, 0, by=(0, 0))
    assert (at(state, 0, 0), at(state, 1, 0)) == ("t0", after)
    assert state.observe(0).factions[0].destroyed == worth


def test_lost_piece_returns_to_the_supply():
    drawing, hands = "t0 b1 ## ## ## b1 b1 .", ["UU", "II"]
    spared = end_turn(drawn(drawing, hands=hands))
    assert BARRICADE not in on_offer(spared)
    state = end_turn(attack(drawn(drawing, hands=hands), 1, 0, by=(0, 0)))
    assert at(buy(state, BARRICADE, "II"), 7, 0) == "b1"
