import random

import pytest

from botfray import games
from botfray.games.tactigonium.actions import MOVE, unpack
from botfray.games.tactigonium.cards import FANTASY, STEAMPUNK
from botfray.games.tactigonium.position import BATTLE
from tests.engine.games.tactigonium.positions import VARIANTS, deploy, row

ARMY = [1, 1, 2, 2, 3, 3, 0, 0, 0, 4, 4, 5, 5, 6, 10]


def offered(state, seat):
    return [unpack(action)[1] for action in state.legal_actions(seat)]


def test_both_seats_fill_their_three_rows_face_down_and_seat_0_moves_first():
    state = deploy(ARMY)
    assert [row(state, number) for number in (9, 7, 5, 3, 1)] == [
        "n3 n2 n2 n1 n1",
        "n10 n6 n5 n5 n4",
        ". . . . .",
        "s4 s5 s5 s6 s10",
        "s1 s1 s2 s2 s3",
    ]
    assert state.to_act() == (0,)
    assert state.observe(0).round == 1


@pytest.mark.parametrize(("number", "copies"), [(0, 3), (1, 2), (9, 2), (10, 1)])
def test_pack_limits_the_copies_of_a_card(number, copies):
    assert number in offered(deploy([number] * (copies - 1)), 0)
    assert number not in offered(deploy([number] * copies), 0)


def test_general_cannot_be_left_out_and_its_seat_is_still_asked():
    state = deploy(ARMY[:14])
    assert state.to_act() == (0, 1)
    assert offered(state, 0) == [10]


def test_leaders_are_secret_until_play_starts():
    def leaders(state, viewer):
        return [leader.kind for leader in state.observe(viewer).leaders]

    early = deploy(ARMY[:14])
    assert leaders(early, 0) == [FANTASY, 0]
    assert leaders(early, 1) == [0, STEAMPUNK]
    assert leaders(early, games.SPECTATOR) == [0, 0]
    assert leaders(deploy(ARMY), games.SPECTATOR) == [FANTASY, STEAMPUNK]


def test_whole_set_up_earns_one_increment():
    assert deploy(ARMY).turns(1) == 1


@pytest.mark.parametrize("variant", VARIANTS)
def test_random_opening_plays_two_rounds_of_steps_that_reveal_nothing(variant):
    boards = set()
    for seed in range(20):
        army = random.Random(seed).sample(ARMY[2:], 13)
        state = deploy([1, 1, *army], variant, seed, random_opening=True)
        seen = state.observe(games.SPECTATOR)
        assert (seen.phase, seen.round, seen.active_seat) == (BATTLE, 3, 0)
        assert [event.kind for event in state.events(0)[-4:]] == [MOVE] * 4
        assert len(seen.cards) == 30
        assert not any(card.revealed for card in seen.cards)
        boards.add(tuple(card.square for card in seen.cards))
    assert len(boards) > 15


def test_random_opening_slides_a_scout_when_no_card_can_step():
    army = [1, 1, 3, 3, 4, 4, 5, 5, 6, 10, 0, 2, 0, 2, 0]
    first, *_ = [
        event for event in deploy(army, random_opening=True).events(1) if event.kind == MOVE
    ]
    assert (first.number, first.target - first.origin) == (2, 15)
