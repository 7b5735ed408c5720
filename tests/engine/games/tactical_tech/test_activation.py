import pytest

from botfray.games.tactical_tech.actions import ACTIVATE, ATTACK, END, MOVE, OPEN_PASSAGE
from botfray.games.tactical_tech.items import (
    RESEARCH,
    RESEARCH_IRON,
    RESEARCH_SILVER,
)
from botfray.games.tactical_tech.position import PURCHASE
from tests.engine.games.tactical_tech.positions import (
    activate,
    at,
    attack,
    cards,
    drawn,
    end_turn,
    hand,
    legal,
    move,
    open_passage,
    play,
    sources,
    targets,
)


@pytest.mark.parametrize("count", range(5))
def test_each_research_card_gives_one_more_activation(count):
    state = drawn("f0 f0 f0 f0 s0 s0", research=sorted(RESEARCH)[:count])
    for x in range(count + 1):
        activate(state, x, 0)
    assert legal(state, ACTIVATE) == []


def test_unit_may_move_and_then_attack_once_each():
    state = move(activate(drawn("b1 ## \n . b1 \n f0 .", research=[RESEARCH_IRON]), 0, 2), 0, 1)
    assert legal(state, MOVE) == []
    attack(state, 0, 0)
    assert (at(state, 1, 1), state.position.phase) == ("b1", PURCHASE)


def test_unit_may_attack_and_then_move_through_the_gap():
    state = attack(activate(drawn("b1 s0 b1 . ."), 1, 0), 2, 0)
    assert legal(state, ATTACK) == []
    assert targets(state, MOVE) == {(2, 0), (3, 0), (4, 0)}


def test_unit_is_done_when_another_is_activated_and_never_goes_twice():
    state = drawn("f0 . b1 ## s0 . ## x0", research=sorted(RESEARCH))
    activate(move(activate(state, 0, 0), 1, 0), 4, 0)
    assert legal(state, ATTACK) == []
    assert sources(state, ACTIVATE) == {(7, 0)}


def test_guns_fire_once_a_turn_without_an_activation():
    state = drawn("c0 B1 ## t0 B1 ## f0 .")
    attack(state, 1, 0, by=(0, 0))
    assert sources(state, ATTACK) == {(3, 0)}
    move(activate(state, 6, 0), 7, 0)
    attack(state, 4, 0, by=(3, 0))
    assert legal(state, ATTACK) == []
    assert sources(end_turn(end_turn(state)), ATTACK) == {(0, 0), (3, 0)}


@pytest.mark.parametrize("research", [[], [RESEARCH_SILVER]])
def test_gun_shot_ends_the_activation_under_way(research):
    state = attack(activate(drawn("t0 b1 ## f0 .", research=research), 3, 0), 1, 0, by=(0, 0))
    assert legal(state, MOVE) == []


def test_silver_fighter_splits_its_move_around_its_attack():
    state = move(activate(drawn("f0 . . b1 . . . .", research=[RESEARCH_SILVER]), 0, 0), 2, 0)
    assert legal(state, MOVE) == []
    assert targets(attack(state, 3, 0), MOVE) == {(0, 0), (1, 0), (3, 0), (4, 0), (5, 0)}


def test_silver_fighter_splits_its_move_around_both_a_passage_and_its_attack():
    state = drawn("f0 . + . b1 . . .", research=[RESEARCH_SILVER], hands=["P"])
    open_passage(move(activate(state, 0, 0), 1, 0), 2, 0)
    attack(move(state, 3, 0), 4, 0)
    assert max(targets(state, MOVE)) == (5, 0)


@pytest.mark.parametrize(("unit", "research"), [("f0", []), ("s0", [RESEARCH_SILVER])])
def test_other_units_do_not_split_their_move(unit, research):
    state = drawn(f"{unit} . b1 . +", research=research, hands=["PUU"])
    activate(state, 0, 0)
    assert legal(open_passage(state.clone(), 4, 0), MOVE) == []
    assert legal(attack(move(state, 1, 0), 2, 0), MOVE) == []


def test_secret_passage_opens_any_closed_passage_for_good():
    state = drawn("f0 + . ## + ## =", hands=["PUU"])
    assert targets(state, OPEN_PASSAGE) == {(1, 0), (4, 0)}
    open_passage(state, 1, 0)
    assert (hand(state), state.position.deck.discards) == (cards("UU"), cards("P"))
    assert legal(state, OPEN_PASSAGE) == []
    assert end_turn(state).observe(1).terrain[0] == ".=.#+#="


def test_secret_passage_needs_one_of_the_ten_passage_tiles():
    state = drawn(f"f0 {'= ' * 9} + +", hands=["PP"])
    open_passage(state, 10, 0)
    assert state.observe(0).passage_tiles_left == 0
    assert legal(state, OPEN_PASSAGE) == []


def test_secret_passage_is_played_only_in_the_activation_phase():
    assert legal(play(drawn("f0 +", hands=["PP"]), END), OPEN_PASSAGE) == []
