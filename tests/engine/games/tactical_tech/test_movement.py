import pytest

from botfray.games.tactical_tech.actions import ACTIVATE, MOVE
from botfray.games.tactical_tech.items import RESEARCH_GOLD
from tests.engine.games.tactical_tech.positions import activate, at, drawn, move, sources, targets


def stops(drawing, variant="duel", **position):
    """Returns the squares that the Unit at the top left can move to."""
    return targets(activate(drawn(drawing, variant, **position), 0, 0), MOVE)


@pytest.mark.parametrize(
    ("unit", "research", "squares"),
    [
        ("f0", [], 5),
        ("s0", [], 4),
        ("x0", [], 3),
        ("s0", [RESEARCH_GOLD], 6),
        ("f0", [RESEARCH_GOLD], 5),
    ],
)
def test_unit_moves_up_to_its_movement(unit, research, squares):
    found = stops(f"{unit} . * . . . . . .", research=research)
    assert found == {(x, 0) for x in range(1, squares + 1)}


def test_unit_turns_freely_and_steps_diagonally_between_walls():
    drawing = """
        x0 ## .  ## .
        ## .  ## .  ##
    """
    assert stops(drawing) == {(1, 1), (2, 0), (3, 1)}


@pytest.mark.parametrize("obstacle", ["##", "+", "b0", "s0", "b1", "f1", "p0", "b2"])
def test_walls_closed_passages_and_all_pieces_block_movement(obstacle):
    assert stops(f"f0 . {obstacle} . .", "teams") == {(1, 0)}


def test_opened_passage_is_floor():
    assert stops("x0 = . . .") == {(1, 0), (2, 0), (3, 0)}


def test_moved_unit_keeps_its_shield():
    state = move(activate(drawn("X0 . . ."), 0, 0), 2, 0)
    assert (at(state, 0, 0), at(state, 2, 0)) == (None, "X0")


def test_only_own_units_can_be_activated():
    assert sources(drawn("f0 t0 m0 b0 p0 s0 f2 . f1", "teams"), ACTIVATE) == {(0, 0), (5, 0)}


def test_stepping_onto_a_portal_is_free_and_stepping_off_costs_one():
    assert stops("x0 . p0 ## p0 . . .") == {(1, 0), (5, 0), (6, 0)}


def test_unit_with_no_step_left_cannot_stop_on_a_portal():
    assert stops("x0 . . . p0 ## p0 .") == {(1, 0), (2, 0), (3, 0)}


def test_unit_cannot_step_off_the_portal_that_it_stepped_onto():
    assert stops("x0 p0 . ## p0 .") == {(5, 0), (2, 0)}  # (2, 0) only by coming back
    assert stops("x0 . . p0 . ## p0 .") == {(1, 0), (2, 0), (7, 0)}


def test_unit_picks_any_of_the_other_portals():
    assert stops("x0 . . p0 ## p0 . ## p0 .") == {(1, 0), (2, 0), (6, 0), (9, 0)}


@pytest.mark.parametrize("portals", ["p0 ## p2", "p2 ## p0", "p2 ## p2"])
def test_partners_share_their_portals(portals):
    assert stops(f"x0 . . {portals} .", "teams") == {(1, 0), (2, 0), (6, 0)}
    assert stops(f"x0 . . {portals} .", "four") == {(1, 0), (2, 0)}
