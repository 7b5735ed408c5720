"""What a seat may not know stays hidden, and samples agree with all that it may."""

from random import Random

import pytest

from botfray import games
from botfray.games.tactical_tech import actions
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE
from botfray.referee.driver import MatchDriver
from botfray.rules.viewers import EVERYTHING, SPECTATOR, bit
from tests.engine.games.tactical_tech.positions import (
    GAME,
    VARIANTS,
    cards,
    drawn,
    end_turn,
    hand,
    legal,
    random_play,
)


def told(state, viewer):
    """All that reaches a viewer while everyone passes for two rounds, step by step."""
    driver = MatchDriver(state.setup, 0)
    driver.state = state
    driver.advance({})
    driver.turn_message(max(viewer, 0), 1)  # takes the events of the table's own opening
    heard = []
    while state.position.round < 3:
        [seat] = state.to_act()
        if seat == viewer:
            heard.append(driver.turn_message(seat, 1, described=True).SerializeToString())
        step = driver.advance({seat: actions.END})
        heard.append(step.frames[viewer - EVERYTHING])
        heard.append([event for audience, event in step.events if audience & bit(viewer)])
    return heard


@pytest.mark.parametrize("viewer", [1, 2, SPECTATOR], ids=["opponent", "partner", "spectator"])
def test_other_hands_change_nothing_that_a_viewer_is_told(viewer):
    # One hand can open a passage and buy. With the other, seat 0 has only one action at a time.
    first, second = (
        drawn("c0 . + ## m1 m2", "teams", hands=[own], deck="U" * 20) for own in ("PS", "GG")
    )
    assert (len(legal(first)), len(legal(second))) == (2, 1)
    assert told(first.clone(), viewer) == told(second.clone(), viewer)
    assert told(first, 0) != told(second, 0)


@pytest.mark.parametrize("viewer", [0, SPECTATOR])
def test_record_of_shuffles_does_not_tell_which_rival_held_which_card(viewer):
    first, second = (
        drawn("f0", "three", hands=["UU", *rivals], deck="", discards="S" * 18)
        for rivals in (["GG", "IP"], ["IP", "GG"])
    )
    assert told(first, viewer) == told(second, viewer)
    assert len(first.observe(0).shuffles) == 1


def test_spectators_learn_nothing_of_the_deck():
    first, second = (drawn("c0 . + M0 ## M1", seed=seed) for seed in (1, 2))
    assert told(first, SPECTATOR) == told(second, SPECTATOR)
    assert hand(first) != hand(second)


@pytest.mark.parametrize("variant", VARIANTS)
def test_redealing_the_hidden_cards_changes_no_frame_of_that_seat_or_of_spectators(variant):
    rng = Random(1)
    for state in random_play(games.new("tactical-tech", variant, seed=1, round_limit=15), rng):
        seat = rng.randrange(state.setup.seats)
        redealt = GAME.sample(state.setup, seat, state.observe(seat), rng)
        assert redealt.to_act() == state.to_act()
        for viewer in (seat, SPECTATOR):
            assert redealt.frames()[viewer - EVERYTHING] == state.frames()[viewer - EVERYTHING]


def test_lone_action_is_skipped_when_the_hand_size_already_tells_all():
    assert drawn("c0 +", hands=[""]).to_act() == (1,)
    assert drawn("c0 .", hands=["I"]).to_act() == (1,)
    assert drawn("c0 +", hands=["I"]).position.phase == ACTIVATION
    assert drawn("c0 .", hands=["GU"]).position.phase == PURCHASE


def test_only_the_seat_and_the_view_of_everything_see_what_it_earns():
    state = end_turn(drawn("m0", deck="GG"))
    texts = {viewer: state.events(viewer)[0].text for viewer in (EVERYTHING, SPECTATOR, 0, 1)}
    assert texts[0] == texts[EVERYTHING] == "Seat 0 earns 2 Gold."
    assert texts[1] == texts[SPECTATOR] == "Seat 0 earns 2 cards."
    assert state.observe(EVERYTHING).all_hands[0].gold == 2


def samples(state, seat):
    rng = Random(1)
    return [GAME.sample(state.setup, seat, state.observe(seat), rng) for _ in range(100)]


def test_samples_vary_but_put_no_discarded_card_in_a_hand():
    state = drawn("f0", hands=["UU", "IIIIII"], discards="U" * 7)
    hands = {hand(sampled, 1) for sampled in samples(state, 0)}
    assert len(hands) > 20
    assert {(sum(each), each[3]) for each in hands} == {(6, 0)}


def test_samples_keep_a_card_that_missed_the_shuffle_in_the_hand_that_held_it():
    rest = "I" * 24 + "S" * 18 + "G" * 13 + "U" * 7 + "P" * 7
    state = end_turn(drawn("m0 ## f1", hands=["UU", "PPP"], deck="", discards=rest))
    assert {hand(sampled, 1) for sampled in samples(state, 0)} == {cards("PPP")}
    assert all(hand(sampled, 0)[3] >= 2 for sampled in samples(state, 1))


def test_samples_leave_out_of_the_deck_what_the_seat_drew_from_it():
    held = "I" * 23 + "S" * 17 + "G" * 13 + "U" * 7 + "P" * 10
    state = end_turn(drawn("f1", hands=["UU", held], deck="", discards="IS"))
    assert {sampled.position.deck.cards for sampled in samples(state, 0)} == {
        state.position.deck.cards
    }


def test_finished_match_can_be_sampled():
    state = drawn("f0")
    state.forfeit(1, reason="resignation")
    assert samples(state, 0)[0].outcome == state.outcome
