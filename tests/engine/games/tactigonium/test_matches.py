import tomllib
from pathlib import Path

import pytest

from botfray import games
from botfray.games.tactigonium import actions, events
from botfray.games.tactigonium.cards import FANTASY, STEAMPUNK
from botfray.games.tactigonium.grid import depth_of
from botfray.games.tactigonium.starter import MyBot
from botfray.learning.encoding import Encoding
from botfray.referee.simulation import simulate
from botfray.v1.tactigonium_pb2 import TactigoniumAction, TactigoniumEvent
from tests.engine.games.tactigonium.positions import GAME, VARIANTS, battle, random_match

PERFT = tomllib.loads(Path(__file__).with_name("perft.toml").read_text())["positions"]


def perft(state, depth):
    if depth == 0 or state.outcome:
        return 1
    (seat,) = state.to_act()
    total = 0
    for action in state.legal_actions(seat):
        child = state.clone()
        child.apply(seat, action)
        total += perft(child, depth - 1)
    return total


def lead(variant, bot, opponent, matches):
    """Wins less losses."""
    setup, won = GAME.setup(variant, options={"random_opening": True}), 0
    for seed in range(matches):
        bots = [opponent, bot] if seed % 2 else [bot, opponent]
        ranks = simulate(setup, bots, seed).state.outcome.ranks
        won += ranks[1 - seed % 2] - ranks[seed % 2]
    return won


@pytest.mark.parametrize("case", PERFT, ids=[case["name"] for case in PERFT])
def test_move_counts_match_the_data_file(case):
    state = battle(
        case["board"],
        case["variant"],
        round=case["round"],
        leaders=(FANTASY, STEAMPUNK),
        leaders_used=(False, False),
        infirmary=case["infirmary"],
    )
    assert [perft(state, depth + 1) for depth in range(len(case["counts"]))] == case["counts"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_cards_are_conserved_and_stay_revealed_and_every_match_ends(variant):
    for seed in range(8):
        numbers, revealed = {}, set()
        for state in random_match(variant, seed):
            seen = state.observe(games.EVERYTHING)
            everywhere = [*seen.cards, *seen.infirmary]
            assert all(numbers.setdefault(c.id, c.number) == c.number for c in everywhere)
            assert sorted(card.id for card in everywhere) == sorted(numbers)
            assert len({card.square for card in seen.cards}) == len(seen.cards)
            assert all(depth_of(card.square) >= seen.closed_rows for card in seen.cards)
            assert all(card.revealed for card in seen.cards if card.id in revealed)
            revealed |= {card.id for card in seen.cards if card.revealed}
        assert len(numbers) == 30
        assert seen.round <= 120


@pytest.mark.parametrize("variant", VARIANTS)
def test_events_are_enough_to_replay_a_match(variant):
    *_, played = random_match(variant, seed=5)
    replayed = games.new("tactigonium", variant)
    for event in played.events(games.EVERYTHING):
        if event.kind < actions.PASS:
            first = event.leader or (event.origin if event.origin >= 0 else max(event.number, 0))
            action = actions.pack(event.kind, first, max(event.target, 0))
            if action in replayed.legal_actions(event.seat):  # else it was forced
                replayed.apply(event.seat, action)
    assert replayed.tagged_events(0) == played.tagged_events(0)


@pytest.mark.parametrize(("variant", "random_opening"), [("classic", False), ("full-army", True)])
def test_match_that_goes_the_distance_takes_exactly_the_most_turns(variant, random_opening):
    setup = GAME.setup(variant, options={"random_opening": random_opening})
    state = simulate(setup, ["greedy", "greedy"], seed=1).state
    assert state.outcome.reason == "round_limit"
    assert state.turns(0) == state.turns(1) == GAME.most_turns(setup)


def test_arrays_keep_the_size_that_trained_models_expect():
    encoding = Encoding(GAME.setup())
    assert (len(encoding.features), len(encoding.actions)) == (1087, 4623)


def test_kinds_have_the_values_of_the_contract():
    for name, value in TactigoniumEvent.Kind.items()[1:]:
        home = actions if value <= actions.PASS else events
        assert getattr(home, name.removeprefix("KIND_")) == value
    assert TactigoniumAction.Kind.items() == TactigoniumEvent.Kind.items()[: actions.PASS + 1]


def test_action_reads_the_same_as_an_int_a_message_and_a_text():
    state = battle("4 . . n1 . .\n3 . . s8 . .")
    assert state.describe(0, 81217) == "Attack c4 with the Sentinel (8) on c3"
    assert state.action_detail(0, 81217) == TactigoniumAction(
        kind="KIND_ATTACK", origin=12, target=17, number=-1
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_greedy_beats_random(variant):
    assert lead(variant, "greedy", "random", 8) >= 7


@pytest.mark.parametrize("variant", VARIANTS)
def test_starter_beats_random_and_loses_to_greedy(variant):
    assert lead(variant, MyBot(), "random", 12) > 0
    assert lead(variant, "greedy", MyBot(), 4) > 0
