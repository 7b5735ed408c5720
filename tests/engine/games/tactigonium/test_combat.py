import pytest

from botfray.games.tactigonium.actions import ATTACK, DIAGONAL_ATTACK, MOVE
from botfray.games.tactigonium.cards import FANTASY, STEAMPUNK
from tests.engine.games.tactigonium.positions import battle, fallen, play, row, targets

SURROUNDED = """
    6  . n1 n1 n7 .
    5  . n7 s9 n8 .
    4  . n8 n9 n9 .
"""


def duel(attacker, defender):
    return play(battle(f"5 {attacker} {defender} . . ."), ATTACK, "a5", "b5")


@pytest.mark.parametrize(
    ("attacker", "defender", "left", "infirmaries", "ending"),
    [
        pytest.param("s7", "n5", ". S7", ([], [5]), "and wins", id="higher takes the square"),
        pytest.param("s5", "n7", ". N7", ([5], []), "and loses", id="defender stays, revealed"),
        pytest.param("s3", "n3", ". .", ([3], [3]), "both fall", id="rulebook: 3 attacks 3"),
        pytest.param("s8", "n8", ". S8", ([], [8]), "and wins", id="rulebook: 8 attacks 8"),
        pytest.param("s8", "n9", ". N9", ([8], []), "and loses", id="8 is otherwise plain"),
        pytest.param("s9", "n0", ". .", ([9], [0]), "both fall", id="bomb goes with its victim"),
        pytest.param("s3", "n0", ". S3", ([], [0]), "disarms it", id="bombardier disarms"),
        pytest.param("s1", "n10", ". N10", ([1], []), "and loses", id="1 is no spy"),
        pytest.param("s9", "n4", "S9 N4'", ([], []), "the blow", id="decoy deflects"),
        pytest.param("s1", "n4", "S1 N4'", ([], []), "the blow", id="decoy spares the weak"),
        pytest.param("s4", "N4", "S4 N4'", ([], []), "the blow", id="decoy deflects face up"),
        pytest.param("s9", "N4'", ". S9", ([], [4]), "and wins", id="decoy deflects once"),
        pytest.param("s4", "n5", ". N5", ([4], []), "and loses", id="attacking decoy is plain"),
        pytest.param("s4", "n3", ". S4", ([], [3]), "and wins", id="attack keeps the shield"),
    ],
)
def test_attack_is_settled_by_the_two_cards(attacker, defender, left, infirmaries, ending):
    state = duel(attacker, defender)
    assert row(state, 5) == f"{left} . . ."
    assert fallen(state) == infirmaries
    assert state.events(1)[-1].text.endswith(f"{ending}.")


def test_card_attacks_in_four_directions_backward_included():
    state = battle(SURROUNDED)
    assert targets(state, ATTACK, "c5") == {"c6", "b5", "d5", "c4"}
    assert targets(state, DIAGONAL_ATTACK, "c5") == set()


def test_fantasy_leader_attacks_diagonally_once():
    state = battle(SURROUNDED, leaders_used=(False, False))
    assert targets(state, DIAGONAL_ATTACK, "c5") == {"b6", "d6", "b4", "d4"}
    play(state, DIAGONAL_ATTACK, "c5", "b6")
    assert row(state, 6) == ". S9 n1 n7 ."
    play(state, MOVE, "b5", "a5")
    assert targets(state, DIAGONAL_ATTACK, "b6") == set()


def test_steampunk_leader_gives_no_diagonal_attack():
    state = battle(SURROUNDED, leaders=(STEAMPUNK, FANTASY), leaders_used=(False, False))
    assert targets(state, DIAGONAL_ATTACK, "c5") == set()


def test_general_that_attacks_a_bomb_loses_the_match():
    outcome = duel("s10", "n0").outcome
    assert (outcome.ranks, outcome.reason) == ((2, 1), "general_defeated")


@pytest.mark.parametrize("others", ["s9 .", "n9 .", "s9 n9"], ids=["ahead", "behind", "level"])
@pytest.mark.parametrize(("kind", "target"), [(ATTACK, "b5"), (DIAGONAL_ATTACK, "b6")])
def test_general_that_attacks_the_general_takes_it_along_and_loses(others, kind, target):
    text = f"{target[1]} . n10 . . .\n5 s10 . . {others}"
    state = battle(text, leaders_used=(False, False), infirmary=((8,), (8,)))
    outcome = play(state, kind, "a5", target).outcome
    assert (outcome.ranks, outcome.reason) == ((2, 1), "general_defeated")
    assert fallen(state) == ([8, 10], [8, 10])
    assert state.events(0)[-1].text.startswith("Seat 1 wins: a General that attacks the other")


def test_seat_1_loses_too_by_attacking_the_general():
    assert play(battle("5 S10 N10 . . .", active=1), ATTACK, "b5", "a5").outcome.ranks == (1, 2)
