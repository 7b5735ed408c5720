import random
from collections import Counter

import pytest

from botfray import games
from botfray.games.tactigonium.actions import (
    CHOOSE_LEADER,
    DASH,
    MANEUVER,
    MOVE,
    PLACE,
    SWAP,
    pack,
)
from botfray.games.tactigonium.cards import BOMB, COPIES, GENERAL, SCOUT, STEAMPUNK
from botfray.referee.driver import MatchDriver
from botfray.rules.viewers import EVERYTHING, SPECTATOR, bit
from tests.engine.games.tactigonium.positions import (
    GAME,
    VARIANTS,
    action,
    battle,
    play,
    random_match,
    square,
)


def told(table, seat):
    """All that reaches one seat and the spectators after a step."""
    step = table.step
    turn = table.turn_message(seat, 1.0, described=True).SerializeToString()
    public = [event for audience, event in step.events if audience & bit(SPECTATOR)]
    return table.state.to_act(), turn, public, step.frames[SPECTATOR - EVERYTHING]


def views(state, seat):
    return [(state.observe(each), state.events(each)) for each in (seat, SPECTATOR)]


def guesses(state, name):
    """How often seat 1 takes the card on a square for each number."""
    rng, seen = random.Random(1), state.observe(1)
    samples = [GAME.sample(state.setup, 1, seen, rng) for _ in range(300)]
    return Counter(sample.position.squares[square(name)].number for sample in samples)


@pytest.mark.parametrize("variant", VARIANTS)
def test_different_armies_give_the_other_seat_the_same_bytes(variant):
    own = [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 10]
    transcripts = []
    for seed, army in enumerate([own, [10, 0, 0, 0, 9, 9, 8, 8, 1, 1, 3, 4, 5, 6, 7]]):
        driver = MatchDriver(GAME.setup(variant), seed)
        steps = [dict.fromkeys((0, 1), pack(CHOOSE_LEADER, STEAMPUNK))]
        steps += [{0: pack(PLACE, army[n], n), 1: pack(PLACE, own[n], 44 - n)} for n in range(15)]
        steps += [{0: action(SWAP, "a3", "b3")}]
        transcripts.append([])
        for step in steps:
            driver.advance(step)
            transcripts[-1].append(told(driver, 1))
    assert transcripts[0] == transcripts[1]


@pytest.mark.parametrize("variant", VARIANTS)
def test_redealing_the_face_down_cards_changes_nothing_that_the_seat_is_told(variant):
    rng, differing = random.Random(1), 0
    for state in random_match(variant, seed=3):
        if state.outcome or rng.random() < 0.7:
            continue
        seat = state.to_act()[-1]
        tables = [MatchDriver(state.setup, 0) for _ in range(2)]
        tables[0].state = state.clone()
        tables[1].state = GAME.sample(state.setup, seat, state.observe(seat), rng)
        differing += tables[0].state.observe(EVERYTHING) != tables[1].state.observe(EVERYTHING)
        for table in tables:
            table.advance({})
        assert told(tables[0], seat)[1:] == told(tables[1], seat)[1:]
    assert differing > 20


@pytest.mark.parametrize(
    ("texts", "kind", "target"),
    [
        pytest.param(["5 s2 . n1 . .", "5 s7 . n1 . ."], MOVE, "b5", id="slide of one"),
        pytest.param(["5 S3 s0 . . .", "5 S3 s7 . . ."], SWAP, "b5", id="face-up bombardier"),
        pytest.param(["5 s5 . s4 . .", "5 s5 . s9 . ."], MANEUVER, "c5", id="maneuver"),
    ],
)
def test_action_looks_the_same_whatever_the_face_down_card_is(texts, kind, target):
    first, second = (play(battle(text), kind, "a5", target) for text in texts)
    assert views(first, 1) == views(second, 1)


def test_face_down_card_keeps_an_id_that_comes_from_where_it_was_placed():
    for state in random_match("classic", seed=1):
        if state.position.round == 1:
            break
    before = {card.id: card.square for card in state.observe(1).cards}
    assert before == {n: n for n in range(15)} | {15 + n: 44 - n for n in range(15)}
    state.apply(0, next(each for each in state.legal_actions(0) if each // 10_000 == SWAP))
    event, after = state.events(1)[-1], {card.id: card.square for card in state.observe(1).cards}
    assert after == before | {event.card: event.target, event.other_card: event.origin}


@pytest.mark.parametrize(
    ("text", "kind", "target", "suspect", "impossible"),
    [
        pytest.param("5 s7 . . . .", MOVE, "b5", "b5", {BOMB, SCOUT}, id="stopped short"),
        pytest.param("5 s7 . n1 . .", MOVE, "b5", "b5", {BOMB}, id="may have slid"),
        pytest.param("5 s7 . . n1 .", DASH, "c5", "c5", {BOMB, SCOUT}, id="dashed"),
        pytest.param("5 s7 s9 . . .", SWAP, "b5", "a5", {BOMB}, id="was swapped"),
        pytest.param("5 S3 s0 . . .", SWAP, "b5", "a5", set(), id="by a face-up bombardier"),
        pytest.param("5 s3 s0 . . .", SWAP, "b5", "a5", set(range(1, 11)), id="unmasked a 3"),
    ],
)
def test_sample_respects_what_a_card_has_shown(text, kind, target, suspect, impossible):
    state = battle(text, leaders=(STEAMPUNK, STEAMPUNK), leaders_used=(False, False))
    numbers = guesses(play(state, kind, "a5", target), suspect)
    assert set(numbers) == set(range(11)) - impossible


def test_sample_leaves_out_cards_that_are_face_up_or_in_the_infirmary():
    state = battle("5 s1 S9 S10 . .", active=1, infirmary=((9, 0, 0, 0, 8), ()))
    assert set(guesses(state, "a5")) == set(range(1, 9))


def test_hidden_general_is_equally_likely_under_each_card():
    state = battle("5 s1 s7 s10 . .", active=1)
    assert all(75 < guesses(state, name)[GENERAL] < 125 for name in ("a5", "b5", "c5"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_sample_is_a_legal_army_and_no_deduction_is_ever_wrong(variant):
    rng = random.Random(2)
    for seed in range(3):
        for state in random_match(variant, seed):
            if state.outcome or rng.random() < 0.8:
                continue
            seat = state.to_act()[0]
            for each in (state, GAME.sample(state.setup, seat, state.observe(seat), rng)):
                seen = each.observe(games.EVERYTHING)
                counts = Counter(
                    (card.seat, card.number) for card in [*seen.cards, *seen.infirmary]
                )
                assert all(count <= COPIES[number] for (_, number), count in counts.items())
                assert seen.round == 0 or counts[0, GENERAL] == counts[1, GENERAL] == 1
                for card in seen.cards:
                    assert not (card.cannot_be_bomb and card.number == BOMB)
                    assert not (card.cannot_be_scout and card.number == SCOUT)
                    assert not (card.must_be_bomb and card.number != BOMB)
                    assert card.number not in card.also_cannot_be
