from random import Random

import pytest

from botfray.games.tactical_tech import actions, greedy, items
from botfray.games.tactical_tech.master import TacticalTechMaster
from botfray.games.tactical_tech.planning.evaluator import Evaluator
from botfray.games.tactical_tech.planning.moves import Move, MoveLister
from botfray.games.tactical_tech.planning.terrain import bitboard
from botfray.games.tactical_tech.planning.threats import Threats
from botfray.games.tactical_tech.position import ACTIVATION, PURCHASE
from botfray.games.tactical_tech.reach import destinations, targets
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tactical_tech.positions import (
    GAME,
    VARIANTS,
    at,
    drawn,
    edited_pack,
    legal,
    play,
)

EVERY_OPTION = {"layout": "random", "starting_portal": True, "free_placement": True}


def master_turn(state, effort=300, seconds=10):
    """Lets `master` play seat 0's turn, and returns its actions."""
    referee, bot, played = MatchDriver(state.setup, 0), TacticalTechMaster(effort), []
    referee.state = state
    match = Match(referee.start_message(0, Limits()).start)
    while state.to_act() == (0,) and state.position.round == 1:
        turn = Turn(match, referee.turn_message(0, seconds).turn)
        turn.observation = state.observe(0)
        played.append(bot.act(turn))
        play(state, played[-1])
    return played


def phase_starts(variant, seed):
    """Yields a match of `greedy`, at every fifth decision from which `master` could plan."""
    state, rng = GAME.start(GAME.setup(variant, options=EVERY_OPTION), seed), Random(seed)
    found = 0
    while not state.outcome and state.position.round < 16:
        position = state.position
        if (
            position.phase in (ACTIVATION, PURCHASE)
            and position.active < 0
            and not position.placing
        ):
            found += 1
            if found % 5 == 0:
                yield state
        play(state, greedy.choose(position, legal(state), rng))


def board_of(position):
    pieces = {
        square: (each.seat, each.kind, each.upgrade) for square, each in position.pieces.items()
    }
    return pieces, position.closed, [(each.owned, each.destroyed) for each in position.factions]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("options", [{}, EVERY_OPTION])
def test_it_plays_legally(variant, options):
    setup = GAME.setup(variant, options={**options, "round_limit": 6})
    bots = [TacticalTechMaster(40), *["greedy"] * (setup.seats - 1)]
    assert simulate(setup, bots, 1).state.outcome


def test_it_plays_legally_with_another_pack():
    pack = edited_pack(
        ("movement = 4, range = 1", "movement = 2, range = 3"), ("iron = 24", "iron = 5")
    )
    setup = GAME.setup(pack=pack, options={"round_limit": 8})
    assert simulate(setup, [TacticalTechMaster(40), TacticalTechMaster(0)], 2).state.outcome


def test_it_strikes_a_shielded_command_twice_rather_than_take_a_mech():
    state = drawn("f0 . . . C1 \n s0 . x1 . .", research=[items.RESEARCH_IRON])
    master_turn(state)
    assert state.outcome.ranks == (1, 2)


def test_it_opens_a_passage_to_win():
    state = drawn("f0 + c1", hands=["P"])
    master_turn(state)
    assert state.outcome.ranks == (1, 2)


def test_it_saves_its_command_rather_than_take_a_miner():
    state = drawn("c0 ## . . . f0 . M1 \n ## . ## s1 ## ## ## ## \n ## ## . . ## ## ## ##")
    master_turn(state)
    assert (at(state, 3, 1), at(state, 7, 0)) == (None, "M1")


def test_it_strikes_and_then_leaves_the_line_of_a_command():
    state = drawn("s1 f0 . . . . C1 \n . . . ## ## ## ##")
    master_turn(state)
    assert [at(state, x, 0) for x in range(1, 6)] == [None] * 5
    assert state.position.factions[1].owned[items.SHOOTER] == 0


def test_it_buys_a_shield_for_a_command_that_would_fall():
    state = drawn("c0 . . . . . f1 \n m0 ## ## ## ## ## ##", phase=PURCHASE, hands=["SG"])
    master_turn(state)
    assert at(state, 0, 0) == "C0"


def test_its_turn_does_not_depend_on_the_rival_hand_or_the_deck():
    drawing = "C0 . f0 + . . . . . s1 C1 \n m0 . . . . . . . . . m1"
    one = drawn(drawing, hands=["IISP", "PPP"], seed=1)
    other = drawn(drawing, hands=["IISP", "GGU"], seed=2)
    assert master_turn(one) == master_turn(other)


def test_it_does_not_search_when_its_clock_is_nearly_out(monkeypatch):
    monkeypatch.setattr("botfray.games.tactical_tech.master.TurnSearch", None)
    assert master_turn(drawn("C0 f0 . . . . . C1"), effort=None, seconds=0.1)


def test_it_finishes_the_narrowest_search_when_its_share_of_the_clock_is_spent(monkeypatch):
    monkeypatch.setattr("botfray.games.tactical_tech.master._PURCHASE_SHARE", 0)
    monkeypatch.setattr("botfray.games.tactical_tech.master.greedy", None)
    state = drawn("c0 . . . . . f1 \n m0 ## ## ## ## ## ##", phase=PURCHASE, hands=["SG"])
    master_turn(state, effort=None)
    assert at(state, 0, 0) == "C0"


@pytest.mark.parametrize("variant", ["duel", "teams"])
def test_its_moves_lead_where_the_rules_do(variant):
    kinds = set()
    for state in phase_starts(variant, 3):
        position = state.position
        lister = MoveLister(Evaluator(position, 60), Move(position, ()), 2)
        is_buying = position.phase == PURCHASE
        for move in lister.purchases(free_placement=True) if is_buying else lister.activations():
            real = state.clone()
            for action in move.actions:
                if actions.kind_of(action) != actions.PLACE or real.position.placing:
                    play(real, action)
                kinds.add(actions.kind_of(action))
            assert board_of(real.position) == board_of(move.position)
    assert kinds >= {actions.PLACE, actions.MOVE, actions.ATTACK, actions.BUY}


@pytest.mark.parametrize("variant", ["duel", "teams"])
def test_its_bitboards_agree_with_the_rules(variant):
    for state in phase_starts(variant, 4):
        position = state.position
        threats = Threats(position, Evaluator(position, 60).values)
        for each in threats.attackers:
            stops = [each.square, *destinations(position, each.square, each.movement)]
            assert each.stops == bitboard(stops)
            hits = threats.hits(each.piece.seat, -1)
            assert {hit.target for hit in hits if hit.attacker is each} == {
                target for stop in stops for target in targets_from(position, each.square, stop)
            }


def targets_from(position, unit, stop):
    moved = position.clone()
    moved.pieces[stop] = moved.pieces.pop(unit)
    return targets(moved, stop)
