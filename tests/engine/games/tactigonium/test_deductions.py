"""Samples are exactly the armies that would have let a seat see what it saw."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from botfray import games
from botfray.games.tactigonium import actions, legal
from botfray.games.tactigonium.cards import BOMB, COPIES, FANTASY, NUMBERS, SCOUT, Card
from botfray.games.tactigonium.effects import note_no_step
from botfray.games.tactigonium.grid import NOWHERE
from tests.engine.games.tactigonium.positions import GAME, battle, deploy, random_match, square

NO_STEP = [1, 1, 3, 3, 4, 4, 5, 5, 6, 10, 0, 2, 0, 2, 0]


def sampled_armies(state, count):
    """Seat 0's numbers by card id, as seat 1 guesses them."""
    rng, seen = Random(1), state.observe(1)
    samples = (GAME.sample(state.setup, 1, seen, rng).position for _ in range(count))
    return [{id: card.number for id, card in each.armies[0].items()} for each in samples]


def test_slide_in_the_random_opening_shows_a_front_row_of_bombs_and_scouts():
    state = deploy(NO_STEP, random_opening=True)
    armies = sampled_armies(state, 100)
    for army in armies:
        assert sorted(army[id] for id in range(10, 15)) == [BOMB] * 3 + [SCOUT] * 2
    hidden = [id for id in range(10, 15) if not state.position.armies[0][id].revealed]
    assert {id for army in armies for id in hidden if army[id] == SCOUT} == set(hidden)


def test_scout_that_could_have_slid_one_square_in_the_opening_is_ruled_out():
    position = battle("7 n0 n2 . . n0\n5 s7 . . . .").position
    note_no_step(position, 1)
    blocked, free = (position.squares[square(name)] for name in ("a7", "b7"))
    assert [number for number in NUMBERS if blocked.could_be(number)] == [BOMB]
    assert [number for number in NUMBERS if free.could_be(number)] == [BOMB, SCOUT]


def passes_with(position, numbers, backward_maneuver):
    trial = position.clone()
    for id, number in numbers.items():
        card = trial.edit(trial.armies[0][id].square)
        card.number = number
        trial.put(card)
    return not legal.card_actions(trial, 0, backward_maneuver)


WALLED_IN = "6 {} s0 . . N10\n5 s0 {} . . .\n4 S10 s0 . . ."
FANTASY_READY = {"leaders": (FANTASY, FANTASY), "leaders_used": (False, False)}


@pytest.mark.parametrize(
    ("text", "details", "suspect", "possible"),
    [
        pytest.param(
            WALLED_IN.format("s7", "."), {"round": 110}, "a6", {1, 2, 4, 7, 8, 9}, id="no 3, 5 or 6"
        ),
        pytest.param(
            "5 . . . . N10\n3 s0 . . . .\n2 S10 s0 . . .\n1 s6 s0 . . .",
            {"round": 60},
            "a1",
            {1, 2, 4, 5, 6, 7, 8, 9},
            id="a closing row stops a 5 and a 6",
        ),
        pytest.param(
            "6 . . . n1 N10\n5 s0 . . . .\n4 S10 s0 . . .",
            {"round": 110, **FANTASY_READY},
            "a5",
            {BOMB},
            id="room to step",
        ),
    ],
)
def test_pass_rules_out_just_the_armies_that_had_an_action(text, details, suspect, possible):
    state = battle(text, backward_maneuver=True, **details)
    assert state.events(1)[-1].kind == actions.PASS
    position = state.position
    hidden = [id for id, card in position.armies[0].items() if not card.revealed]
    passing = {
        numbers
        for numbers in product(range(10), repeat=len(hidden))
        if all(numbers.count(each) <= COPIES[each] for each in numbers)
        and passes_with(position, dict(zip(hidden, numbers, strict=True)), True)
    }
    armies = sampled_armies(state, 100)
    assert {tuple(army[id] for id in hidden) for army in armies} == passing
    assert {army[position.squares[square(suspect)].id] for army in armies} == possible


def test_5_that_may_not_maneuver_backward_is_not_ruled_out_by_a_pass():
    state = battle(WALLED_IN.format("s5", "."), round=110)
    assert state.observe(1).cards[0].also_cannot_be == [3, 6, 10]


def test_every_army_that_fits_unlike_clues_is_equally_likely():
    # Unseen are two Bombs, a Scout and a 7, and b5 is no Bomb. Each Bomb on a5 goes with the Scout
    # or the 7 on b5, and the Scout on a5 only with the 7: five deals in all.
    fallen = [0, 1, 1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 8, 9, 9]
    state = battle("5 s0 s7 S10 . .", active=1)
    state.position.infirmary = tuple(Card(14, number, NOWHERE) for number in fallen)
    state.position.edit(square("a5")).rule_out([1, *range(3, 11)])
    state.position.edit(square("b5")).rule_out_bomb()
    counts = Counter((army[0], army[1]) for army in sampled_armies(state, 1000))
    expected = {(BOMB, SCOUT): 400, (BOMB, 7): 400, (SCOUT, 7): 200}
    assert counts == pytest.approx(expected, abs=40)


def replayed(state, numbers):
    """The same decisions again, with other numbers on the cards. An illegal one raises."""
    twin = games.start(state.setup, 0)
    for index, (_, event) in enumerate(state.tagged_events(0)):
        if event.kind == actions.PLACE:
            if event.number >= 0:
                twin.apply(event.seat, actions.pack(event.kind, numbers[event.card], event.target))
        elif event.kind < actions.PASS and index >= twin.event_mark:  # else it was forced
            first = event.leader or (event.origin if event.origin >= 0 else max(event.number, 0))
            twin.apply(event.seat, actions.pack(event.kind, first, max(event.target, 0)))
    return twin


@pytest.mark.parametrize(("variant", "share"), [("classic", 0.05), ("full-army", 0.005)])
def test_sampled_army_would_have_given_its_viewer_the_same_match(variant, share):
    rng, checked = Random(3), 0
    for seed in range(3):
        for state in random_match(variant, seed):
            if state.outcome or state.position.round == 0 or rng.random() > share:
                continue
            seat = state.to_act()[0]
            sampled = GAME.sample(state.setup, seat, state.observe(seat), rng).position
            cards = [*sampled.armies[0].values(), *sampled.armies[1].values(), *sampled.infirmary]
            numbers = {card.id: card.number for card in cards}
            assert replayed(state, numbers).events(seat) == state.events(seat)
            checked += 1
    assert checked >= 10
