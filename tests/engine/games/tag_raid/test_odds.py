from collections import Counter
from fractions import Fraction

import pytest

from botfray.errors import UsageError
from botfray.games.tag_raid.actions import Verb
from botfray.games.tag_raid.dice.chances import hit_chance
from botfray.games.tag_raid.grid.cells import cell_at
from botfray.games.tag_raid.odds import attack_odds
from botfray.games.tag_raid.position.units import BEAST, EXTRACTION_POINT
from botfray.rules.chance import Stream
from tests.engine.games.tag_raid.positions import Table


def test_odds_of_a_face_to_face_roll_match_the_published_count():
    # Three dice at 9 against one at 12: the first case of test_dice.py.
    table = Table("T0 . . . o T1")
    odds = attack_odds(table.state, 0, "rattler", 8, reply="rattler")
    assert odds.hit == 1 - Fraction(17317 + 46793 + 6859, 20**4)
    assert sum(odds.inflicted) == sum(odds.suffered) == 1


@pytest.mark.parametrize("reply", [None, "evade", "rattler"])
def test_odds_foretell_what_the_rules_do(reply):
    table, trials = Table("T0 . o T1"), 3000
    odds = attack_odds(table.state, 0, "rattler", 8, reply=reply)
    table.move("T0")
    table.attack(reply) if reply == "rattler" else table.do(Verb.EVADE if reply else Verb.IDLE)
    attack, gains = table.state.legal_actions(0)[0], [Counter(), Counter()]
    for seed in range(trials):
        trial = table.state.clone()
        trial.raid.dice = Stream.of(seed, "dice")
        trial.apply(0, attack)
        for seat in (0, 1):
            gains[seat][trial.raid.cargo[seat].total] += 1
    for counts, chances in zip(gains, (odds.inflicted, odds.suffered), strict=True):
        seen = [counts[wounds] / trials for wounds in range(len(chances))]
        assert seen == pytest.approx([float(chance) for chance in chances], abs=0.025)


def test_odds_take_another_origin_and_part_of_the_burst():
    state = Table("T0 . . . . . T1").state
    assert attack_odds(state, 0, "rattler", 8, dice=1).hit == Fraction(12, 20)
    assert attack_odds(state, 0, "rattler", 8, dice=1, origin=cell_at(3, 0)).hit == Fraction(15, 20)


@pytest.mark.parametrize(
    ("drawing", "mark", "reply", "value", "dice"),
    [("T0 . H1", "H1", "carbonite", 11, 1), ("T0 . g1 R0", "g1", "automatic-crg", 13, 2)],
)
def test_odds_count_the_reply_of_a_hacker_or_of_a_crg_in_contact(drawing, mark, reply, value, dice):
    table = Table(drawing)
    odds = attack_odds(table.state, 0, "rattler", table.unit(mark).id, reply=reply)
    assert odds.hit == hit_chance(15, 3, value, dice)


def test_odds_against_the_megabeast_and_an_extraction_point():
    state = Table("M . T0 X").state
    assert attack_odds(state, 0, "drill", BEAST).inflicted == (Fraction(14, 20), Fraction(6, 20))
    digging = attack_odds(state, 0, "drill", EXTRACTION_POINT).inflicted
    assert digging == (Fraction(6, 20), Fraction(13, 20), Fraction(1, 20))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((0, "drill", 8), {}, "cannot attack"),
        ((0, "rifle", 8), {}, "Unknown weapon"),
        ((5, "rattler", 8), {}, "Unknown attacker"),
        ((0, "rattler", 8), {"dice": 4}, "from 1 to 3 dice"),
        ((0, "rattler", 8), {"origin": 0}, "no tile"),
    ],
)
def test_attack_that_cannot_be_made_is_refused(arguments, options, message):
    with pytest.raises(UsageError, match=message):
        attack_odds(Table("T0 . . T1").state, *arguments, **options)
