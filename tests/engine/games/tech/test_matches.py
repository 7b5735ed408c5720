import tomllib
from collections import Counter
from pathlib import Path

import pytest

from botfray import games
from botfray.games.tech import actions, events
from botfray.games.tech.starter import MyBot
from botfray.games.tech.units import UNITS
from botfray.referee.simulation import simulate
from botfray.v1.tech_pb2 import TechAction, TechEvent, TechObservation
from tests.engine.games.tech.positions import GAME, VARIANTS, random_match, table

PERFT = tomllib.loads(Path(__file__).with_name("perft.toml").read_text())["positions"]


def count_sequences(state, depth):
    """Counts the sequences of actions. Of seats that are due together, the lowest goes first."""
    if depth == 0 or state.outcome:
        return 1
    seat = state.to_act()[0]
    children = [(state.clone(), action) for action in state.legal_actions(seat)]
    for child, action in children:
        child.apply(seat, action)
    return sum(count_sequences(child, depth - 1) for child, _ in children)


def wins(variant, make_bot, make_opponent, matches):
    setup, won = GAME.setup(variant, options={"random_opening": True}), 0
    for seed in range(matches):
        bots = [make_bot() if side == seed % 2 else make_opponent() for side in setup.sides]
        won += seed % 2 in simulate(setup, bots, seed).state.outcome.winners
    return won


@pytest.mark.parametrize("case", PERFT, ids=[case["name"] for case in PERFT])
def test_move_counts_match_the_data_file(case):
    state = table(case["board"], phase=TechObservation.Phase.Value(case["phase"]))
    depths = range(1, len(case["counts"]) + 1)
    assert [count_sequences(state, depth) for depth in depths] == case["counts"]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("rounds", [8, 50])
def test_units_and_points_are_all_accounted_for_and_every_match_ends(variant, rounds):
    for seed in range(10):
        gone, scored, mark = Counter(), Counter(), 0
        for state in random_match(variant, seed, rounds=rounds):
            for event in state.events(0, mark):
                gone[event.victim_seat, event.victim] += 1
                scored[event.seat] += event.points
            mark, seen, owned = state.event_mark, state.observe(0), gone.copy()
            for piece in seen.pieces:
                assert piece.height in ((1, 2, 3) if piece.unit == UNITS[2] else (1,))
                owned[piece.seat, piece.unit] += piece.height
            for seat, player in enumerate(seen.players):
                supply = (player.supply.swordsmen, player.supply.archers, player.supply.shields)
                assert tuple(7 - owned[seat, unit] for unit in UNITS) == supply
                assert player.points == scored[seat]
        assert seen.round == rounds or state.outcome.reason == "no_actions"


@pytest.mark.parametrize("variant", VARIANTS)
def test_events_are_enough_to_replay_a_match(variant):
    *_, played = random_match(variant, seed=5)
    replayed = games.new("tech", variant)
    for index, event in enumerate(played.events(0)):
        if index >= replayed.event_mark and event.kind < actions.PASS:  # else it was forced
            what = event.unit if event.kind in actions.PLACEMENTS else event.count
            action = actions.pack(event.kind, what, max(event.origin, 0), event.target)
            replayed.apply(event.seat, action)
    assert replayed.tagged_events(0) == played.tagged_events(0)


def test_kinds_have_the_values_of_the_contract():
    action_kinds = dict(TechAction.Kind.items()[1:])
    for name, value in TechEvent.Kind.items()[1:]:
        home = actions if name in action_kinds else events
        assert getattr(home, name.removeprefix("KIND_")) == action_kinds.get(name, value) == value


def test_action_reads_the_same_as_an_int_a_message_and_a_text():
    state = table(". . 0HHH . .\n. . . . .")
    assert state.describe(0, 420712) == "Move 2 Shields from c2 to c3"
    assert state.action_detail(0, 420712) == TechAction(
        kind="KIND_MOVE", count=2, origin=7, target=12
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_greedy_beats_the_starter_and_both_beat_random(variant):
    assert wins(variant, lambda: "greedy", lambda: "random", 10) >= 9
    assert wins(variant, MyBot, lambda: "random", 10) >= 8
    assert wins(variant, lambda: "greedy", MyBot, 10) >= 7
