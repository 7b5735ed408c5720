from botfray.games.tactigonium.actions import ATTACK, END_TURN, MOVE, PASS, REVIVE, SWAP
from tests.engine.games.tactigonium.positions import action, battle, play, seen_on, targets

PAIR = "5 s7 s9 . . ."


def test_classic_turn_is_one_action_and_a_round_is_a_turn_each():
    state = play(battle(PAIR), MOVE, "a5", "a6")
    assert (state.to_act(), state.observe(0).round) == ((1,), 1)
    play(state, MOVE, "e9", "d9")
    assert (state.to_act(), state.observe(0).round) == ((0,), 2)


def test_full_army_lets_each_card_act_once_in_a_turn():
    state = play(battle(PAIR, "full-army"), MOVE, "a5", "a6")
    assert targets(state, MOVE, "a6") == set()
    play(play(state, MOVE, "b5", "b6"), END_TURN)
    play(play(state, MOVE, "e9", "d9"), END_TURN)
    assert targets(state, MOVE, "a6") == {"a5", "a7"}


def test_full_army_turn_can_end_only_after_an_action():
    state = battle(PAIR, "full-army")
    assert action(END_TURN) not in state.legal_actions(0)
    assert action(END_TURN) in play(state, MOVE, "a5", "a6").legal_actions(0)


def test_passive_half_of_a_swap_may_still_act():
    state = play(battle(PAIR, "full-army"), SWAP, "a5", "b5")
    assert targets(state, MOVE, "a5") == {"a4", "a6"}
    assert targets(state, SWAP, "a5") == {"b5"}
    assert targets(state, MOVE, "b5") == set()


def test_full_army_turn_earns_one_increment():
    state = play(play(battle(PAIR, "full-army"), MOVE, "a5", "a6"), MOVE, "b5", "b6")
    assert (state.turns(0), state.turns(1)) == (0, 0)
    assert play(state, END_TURN).turns(1) == 1


def test_full_army_turn_goes_on_after_the_other_seat_revives():
    state = battle("5 s7 n10 . . .", "full-army", infirmary=((), (8,)))
    play(play(state, ATTACK, "a5", "b5"), REVIVE, 8, "a9")
    assert state.to_act() == (0,)
    assert action(END_TURN) in state.legal_actions(0)


def test_seat_is_asked_to_end_its_turn_when_only_bombs_have_not_acted():
    state = play(battle("5 S10 . s0 . .", "full-army"), MOVE, "a5", "a6")
    assert state.legal_actions(0) == [action(END_TURN)]


def test_turn_ends_by_itself_when_there_is_nothing_to_hide():
    assert play(battle("5 S10 . . . .", "full-army"), MOVE, "a5", "a6").to_act() == (1,)


def test_seat_with_an_action_cannot_pass():
    assert action(PASS) not in battle(PAIR).legal_actions(0)


def test_seat_with_no_action_passes_unasked_and_so_shows_its_bombs():
    state = battle("""
        2  s0  .  . . .
        1  S10 s0 . . .
    """)
    assert state.to_act() == (1,)
    assert state.events(1)[-1].kind == PASS
    assert seen_on(state, "a2").must_be_bomb
    assert seen_on(state, "b1").must_be_bomb
