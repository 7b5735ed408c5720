import pytest

from botfray import games
from botfray.games.tactical_tech.actions import END
from botfray.games.tactical_tech.items import FIGHTER, RESEARCH_IRON
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE
from botfray.rules.outcome import Outcome
from tests.engine.games.tactical_tech.positions import (
    GAME,
    activate,
    at,
    attack,
    buy,
    cards,
    drawn,
    end_turn,
    hand,
    legal,
    play,
)


def to_the_end(state):
    while not state.outcome:
        end_turn(state)
    return state.outcome


def test_destroying_the_last_command_wins_at_once():
    state = attack(drawn("t0 C1 t0"), 1, 0, by=(0, 0))
    assert state.outcome is None
    assert attack(state, 1, 0, by=(2, 0)).outcome == Outcome((1, 2), (2, 0), "command_destroyed")
    assert state.events(0)[-1].text == "The match is over: Seat 0 wins."


def test_defeated_seat_loses_its_pieces_hand_and_turns():
    state = attack(drawn("t0 c1 M1 f1 f2", "three", hands=["UU", "IGP"]), 1, 0, by=(0, 0))
    assert [at(state, x, 0) for x in range(5)] == ["t0", None, None, None, "f2"]
    assert (hand(state, 1), state.position.deck.discards) == (cards(""), cards("IGP"))
    assert state.observe(0).factions[0].destroyed == 0
    assert end_turn(state).to_act() == (2,)


def test_seats_rank_by_how_long_they_lasted():
    state = attack(drawn("t0 c2 ## t0 c1", "four"), 1, 0, by=(0, 0))
    state.forfeit(3)
    assert attack(state, 4, 0, by=(3, 0)).outcome.ranks == (1, 2, 4, 3)


def test_team_plays_on_while_one_command_stands_and_wins_together():
    state = drawn("t0 c1 ## t0 c3", "teams")
    state.forfeit(2)
    assert attack(state, 1, 0, by=(0, 0)).outcome is None
    assert attack(state, 4, 0, by=(3, 0)).outcome.ranks == (1, 2, 1, 2)


@pytest.mark.parametrize(
    ("reason", "words"), [("resignation", "surrenders"), ("forfeit", "forfeits")]
)
def test_surrender_and_forfeit_are_defeats(reason, words):
    state = drawn("f0 M0", research=[RESEARCH_IRON])
    state.forfeit(0, reason=reason)
    assert state.outcome == Outcome((2, 1), (0, 0), reason)
    assert [piece.seat for piece in state.observe(1).pieces] == [1]
    assert state.observe(1).factions[0].research == []
    assert state.events(1)[-2].text == f"Seat 0 {words}, and its pieces leave the board."


def test_surrender_in_the_middle_of_a_step_passes_a_clean_turn_on():
    moving = activate(drawn("f0 . ## f1 .", "three"), 0, 0)
    placing = buy(drawn("c0 . . ## f1 .", "three", phase=PURCHASE, hands=["IS"]), FIGHTER, "IS")
    for state in (moving, placing):
        state.forfeit(0, reason="resignation")
        view = state.observe(1)
        assert (view.current_seat, view.phase, view.placing) == (1, ACTIVATION, 0)
        assert not view.HasField("active_unit")


def test_forfeit_out_of_turn_frees_the_squares_for_the_active_unit():
    state = activate(drawn("x0 b1 . .", "three", research=[RESEARCH_IRON]), 0, 0)
    assert len(legal(state)) == 2
    state.forfeit(1)
    assert len(legal(state)) == 1 + 3


def test_match_is_scored_after_sixty_rounds():
    state = games.new("tactical-tech", seed=1)
    while not state.outcome:
        play(state, END if END in legal(state) else legal(state)[0])
    assert (state.outcome.reason, state.turns(0), state.turns(1)) == ("round_limit", 60, 60)


def test_round_limit_ranks_by_cost_destroyed_then_cards_earned_then_equal():
    state = attack(drawn("t0 x1 M1 M1 m2 m3", "four", round_limit=1), 1, 0, by=(0, 0))
    assert to_the_end(state) == Outcome((1, 2, 3, 3), (4, 0, 0, 0), "round_limit")


def test_seat_that_left_ranks_below_survivors_whatever_it_destroyed():
    state = attack(drawn("t0 x1", "three", round_limit=1), 1, 0, by=(0, 0))
    state.forfeit(0)
    assert to_the_end(state).ranks == (3, 1, 1)


def test_forfeit_in_the_very_last_turn_leaves_the_rest_to_be_scored():
    state = end_turn(end_turn(drawn("m1 M2", "three", round_limit=1)))
    state.forfeit(2)
    assert state.outcome == Outcome((2, 1, 3), (0, 0, 0), "round_limit")


def test_team_adds_up_both_seats_even_if_one_has_left():
    state = attack(drawn("t0 b1 M1", "teams", round_limit=1), 1, 0, by=(0, 0))
    state.forfeit(0)
    assert to_the_end(state).ranks == (1, 2, 1, 2)


@pytest.mark.parametrize("rounds", [1, 7])
def test_most_turns_is_what_a_seat_has_in_a_match_that_runs_to_the_limit(rounds):
    state = games.new("tactical-tech", "four", round_limit=rounds, starting_portal=True)
    while not state.outcome:
        play(state, legal(state)[0])
    assert [state.turns(seat) for seat in range(4)] == [GAME.most_turns(state.setup)] * 4
