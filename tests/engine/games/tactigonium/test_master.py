"""The `master` house bot: its beliefs, the board that it searches, and its play."""

import math
from itertools import islice
from random import Random

import pytest

from botfray.games.tactigonium import actions
from botfray.games.tactigonium.actions import ATTACK, DIAGONAL_ATTACK, MOVE, REVEAL_GENERAL, REVIVE
from botfray.games.tactigonium.cards import BOMB, FANTASY, GENERAL
from botfray.games.tactigonium.grid import SQUARES
from botfray.games.tactigonium.master.beliefs import beliefs, unseen_counts
from botfray.games.tactigonium.master.board import EMPTY, OURS, THEIRS
from botfray.games.tactigonium.master.bot import ARMY, TactigoniumMaster, plan_army, trained_weights
from botfray.games.tactigonium.master.clues import CAME_BESIDE, DID_NOT_ATTACK, Clues
from botfray.games.tactigonium.master.evaluation import Evaluation
from botfray.games.tactigonium.position import BATTLE
from botfray.games.tactigonium.sampling import position_from
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.referee.simulation import simulate
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from tests.engine.games.tactigonium.positions import (
    GAME,
    VARIANTS,
    action,
    battle,
    play,
    random_match,
    square,
)


def ask(state, *, nodes=2000, time_left=10):
    """Returns the turn of the seat that is due, and the action that a new bot takes."""
    driver = MatchDriver(state.setup, 1)
    driver.state = state
    driver.advance({})
    (seat,) = state.to_act()
    bot, match = TactigoniumMaster(nodes=nodes), Match(driver.start_message(seat, Limits()).start)
    bot.start(match)
    turn = Turn(match, driver.turn_message(seat, time_left).turn)
    return turn, bot.act(turn)


def choice(state):
    return ask(state)[1]


def battles(seed, every):
    """Yields some states of a random match, each with the seat that is due."""
    for state in islice(random_match("classic", seed), 0, None, every):
        if state.position.phase == BATTLE:
            yield state, state.position.active


def seen_by(state, seat):
    position = position_from(state.observe(seat))
    return position, beliefs(position, 1 - seat, Clues(seat), trained_weights())


def total(board):
    """Returns the evaluation from nothing, by taking the pieces off and putting them back."""
    pieces = board.pieces.copy()
    for each in range(SQUARES):
        board.put(each, EMPTY)
    return sum(board.replace(each, piece) for each, piece in enumerate(pieces))


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seat", [0, 1])
def test_it_beats_random_with_legal_play(variant, seat):
    options = {"random_opening": bool(seat), "backward_maneuver": bool(seat)}
    bots = [TactigoniumMaster(nodes=30) if each == seat else "random" for each in (0, 1)]
    assert simulate(GAME.setup(variant, options=options), bots, 1).state.outcome.winners == (seat,)


def test_it_can_take_over_any_army_at_any_decision():
    for variant, every in (("classic", 7), ("full-army", 61)):
        for state in islice(random_match(variant, 2), 0, None, every):
            if len(state.to_act()) == 1 and state.position.round:
                turn, chosen = ask(state.clone(), nodes=100)
                assert chosen in turn.legal_actions


@pytest.mark.parametrize("seed", range(3))
def test_quiet_moves_are_the_rules_own_and_gain_what_they_say(seed):
    for state, seat in battles(seed, 9):
        position, chances = seen_by(state, seat)
        board, extent = Evaluation(position, seat, chances).board, position.terrain.extent
        open_squares = sum(1 << each for each in range(SQUARES) if extent.is_open(each))
        moves, before = board.quiet_moves(OURS, open_squares, -math.inf), total(board)
        legal = {
            frozenset((origin, target))
            for kind, origin, target in map(actions.unpack, state.legal_actions(seat))
            if (kind == MOVE and extent.is_open(target))
            or (
                kind == actions.SWAP
                and extent.is_open(origin)
                and board.pieces[origin] is not board.pieces[target]
                and board.pieces[target].number != BOMB
            )
        }
        assert {frozenset((move.origin, move.target)) for move in moves} == legal
        for move in moves[::5]:
            piece, other = board.pieces[move.origin], board.pieces[move.target]
            board.put(move.origin, other)
            board.put(move.target, piece)
            assert total(board) - before == pytest.approx(move.gain, abs=1e-9)
            board.put(move.origin, piece)
            board.put(move.target, other)


@pytest.mark.parametrize("defender", ["n0", "n4", "N4'", "n7", "N8", "n8", "n9", "n10"])
@pytest.mark.parametrize("attacker", ["s3", "s4", "S8", "s9", "s10"])
def test_the_real_result_of_an_attack_is_among_those_foreseen(attacker, defender):
    state = battle(f"5 {attacker} {defender} . . .\n9 n5 n6 . . .")
    position, chances = seen_by(state, 0)
    evaluation, squares = Evaluation(position, 0, chances), [square("a5"), square("b5")]
    results = evaluation.results(*(evaluation.board.pieces[each] for each in squares))
    assert sum(result.chance for result in results) == pytest.approx(1)
    play(state, ATTACK, "a5", "b5")
    left = [state.position.squares[each] for each in squares]
    real = [card and ((OURS, THEIRS)[card.seat], card.number, card.shield_spent) for card in left]
    foreseen = [
        [
            None if piece is EMPTY else (piece.side, piece.number, piece.shield_spent)
            for piece in (result.at_origin, result.at_target)
        ]
        for result in results
        if result.ends_match == (state.outcome is not None)
    ]
    assert real in foreseen


def test_beliefs_allow_the_truth_and_fit_the_pack():
    for state, seat in battles(1, 15):
        position, chances = seen_by(state, seat)
        for place, row in chances.items():
            assert sum(row) == pytest.approx(1)
            assert row[state.position.squares[place].number] > 0
        copies = unseen_counts(position, 1 - seat)
        generals = sum(row[GENERAL] for row in chances.values())
        assert generals == pytest.approx(copies[GENERAL], abs=0.1)


def test_card_that_walks_up_to_a_nine_is_taken_for_the_general():
    state = battle("9 n5 n6 n7 . n8\n7 n10 . . . .\n5 S9 . . . .", round=20, active=1)
    clues, before = Clues(0), position_from(state.observe(0))
    clues.follow([], before)
    prior = beliefs(before, 1, clues, trained_weights())[square("a7")][GENERAL]
    after = position_from(play(state, MOVE, "a7", "a6").observe(0))
    clues.follow(state.events(0), after)
    features, nine = clues.features(after.squares[square("a6")]), 5
    assert (features[CAME_BESIDE + nine] > 0, features[DID_NOT_ATTACK + nine]) == (True, 0)
    assert beliefs(after, 1, clues, trained_weights())[square("a6")][GENERAL] > 1.5 * prior


def test_its_choice_does_not_depend_on_face_down_cards():
    rng = Random(1)
    for state, seat in battles(3, 40):
        worlds = [GAME.sample(state.setup, seat, state.observe(seat), rng) for _ in range(2)]
        assert len({ask(world, nodes=300)[1] for world in (state.clone(), *worlds)}) == 1


def test_it_leaves_a_bait_that_a_stronger_card_guards():
    state = battle("6 . . . N9 .\n5 . N5 S8 N6 .\n4 S10 . . . N10", round=110)
    assert choice(state) == action(ATTACK, "c5", "b5")


def test_it_spends_its_leader_on_the_last_turn():
    state = battle(
        "6 . N7 . . N10\n5 S8 . . . .\n4 . . . . S10",
        round=120,
        leaders=(FANTASY, FANTASY),
        leaders_used=(False, True),
    )
    assert choice(state) == action(DIAGONAL_ATTACK, "a5", "b6")


def test_it_saves_its_general_from_a_closing_row_rather_than_take_a_card():
    state = battle("6 S9 N8 . . N10\n3 S10 . . . .", round=100)
    assert choice(state) == action(MOVE, "a3", "a4")


@pytest.mark.parametrize("enemy", ["N10 . . n1", "n10 . . n1", "n9 . . n10"])
def test_general_does_not_attack_a_likely_general(enemy):
    assert actions.unpack(choice(battle(f"5 S10 {enemy}", round=110)))[0] == MOVE


def test_it_revives_its_best_card_before_its_home_closes():
    state = battle("5 s10 . . . .\n6 . . . . N10", round=94, infirmary=((3, 8), ()))
    assert actions.unpack(choice(state))[0] == REVEAL_GENERAL
    kind, number, _ = actions.unpack(choice(play(state, REVEAL_GENERAL, "a5")))
    assert (kind, number) == (REVIVE, 8)


def test_army_is_the_strongest_and_its_general_has_no_fixed_place():
    armies = [plan_army(Random(seed)) for seed in range(200)]
    assert all(sorted(army) == sorted(ARMY) for army in armies)
    places = [army.index(GENERAL) for army in armies]
    assert max(map(places.count, places)) < len(armies) / 5


@pytest.mark.parametrize("time_left", [0.2, 0.0])
def test_it_does_not_search_when_its_clock_is_nearly_out(time_left):
    turn, chosen = ask(battle("5 s9 n5 . . ."), nodes=None, time_left=time_left)
    assert chosen in turn.legal_actions
    assert all(note.startswith("Depth 0") for note in turn.notes)
