from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from botfray.games.tag_raid.dice.chances import beast_wound_chances, count_hits_kept, wound_chances
from botfray.games.tag_raid.dice.rolls import (
    NO_HITS,
    Hits,
    Roll,
    Strike,
    attack_damage,
    beast_wounds,
    face_to_face,
    failed_saves,
    hits_above,
    hits_kept,
    saving_rolls,
)

# Counts published in test.pl of toadchild/inf-dice (Jonathan Polley, MIT licence). Each case has
# both sides' (Success Value, dice), the rolls in which neither keeps anything, and for each side
# the rolls in which it keeps (plain hits, Criticals).
PUBLISHED = [
    (
        (9, 3),
        (12, 1),
        17317,
        {(1, 0): 39948, (2, 0): 22524, (3, 0): 4880, (0, 1): 12045, (1, 1): 6576}
        | {(2, 1): 1956, (0, 2): 807, (1, 2): 276, (0, 3): 19},
        {(1, 0): 46793, (0, 1): 6859},
    ),
    ((12, 1), (12, 1), 76, {(1, 0): 143, (0, 1): 19}, {(1, 0): 143, (0, 1): 19}),
    (
        (12, 3),
        (12, 1),
        11584,
        {(1, 0): 41646, (2, 0): 36102, (3, 0): 13673, (0, 1): 8334, (1, 1): 8184}
        | {(2, 1): 4059, (0, 2): 654, (1, 2): 429, (0, 3): 19},
        {(1, 0): 28457, (0, 1): 6859},
    ),
]


def every_roll(value, dice):
    return [Roll(value, faces) for faces in product(range(1, 21), repeat=dice)]


@pytest.mark.parametrize(("a", "b", "neither", "a_keeps", "b_keeps"), PUBLISHED)
def test_face_to_face_gives_the_published_counts(a, b, neither, a_keeps, b_keeps):
    results = Counter(face_to_face(*rolls) for rolls in product(every_roll(*a), every_roll(*b)))
    assert results == (
        {(NO_HITS, NO_HITS): neither}
        | {(hits, NO_HITS): count for hits, count in a_keeps.items()}
        | {(NO_HITS, hits): count for hits, count in b_keeps.items()}
    )


@pytest.mark.parametrize(("a", "b", "neither", "a_keeps", "b_keeps"), PUBLISHED)
def test_counting_formula_gives_the_published_counts(a, b, neither, a_keeps, b_keeps):
    assert count_hits_kept(*a, *b) == a_keeps | {NO_HITS: neither + sum(b_keeps.values())}
    assert count_hits_kept(*b, *a) == b_keeps | {NO_HITS: neither + sum(a_keeps.values())}


@pytest.mark.parametrize("value", [-2, 0, 1, 7, 20, 23])
@pytest.mark.parametrize("opposed", [(0, 0), (0, 1), (1, 1), (25, 1), (9, 2)])
def test_counting_formula_agrees_with_every_roll_at_the_extremes(value, opposed):
    pairs = product(every_roll(value, 1), every_roll(*opposed))
    assert count_hits_kept(value, 1, *opposed) == Counter(hits_kept(*pair) for pair in pairs)


def test_wound_odds_agree_with_every_roll_and_every_save():
    weights = Counter()
    for pair, count in Counter(
        hits_kept(*pair) for pair in product(every_roll(11, 1), every_roll(8, 1))
    ).items():
        for saves in every_roll(0, saving_rolls(pair, "DA")):
            weights[failed_saves(saves.dice, 7)] += Fraction(count, 400 * 20 ** len(saves.dice))
    assert wound_chances(Strike(11, 1, 7, "DA"), 8, 1) == tuple(weights[n] for n in range(4))


def test_beast_odds_agree_with_every_roll():
    counts = Counter(beast_wounds(hits_above(roll, 8), "DA") for roll in every_roll(12, 2))
    expected = tuple(Fraction(counts[wounds], 400) for wounds in range(5))
    assert beast_wound_chances(Strike(12, 2, 0, "DA"), 8) == expected


def test_success_value_above_twenty_counts_as_twenty():
    assert hits_kept(Roll(24, (20, 19, 4))) == Hits(2, 1)


def test_success_value_below_one_always_fails():
    assert all(hits_kept(roll) == NO_HITS for roll in every_roll(0, 1) + every_roll(-3, 1))


def test_cancelled_success_still_cancels_lower_ones():
    assert face_to_face(Roll(12, (3, 7, 9)), Roll(12, (7,))) == (Hits(1, 0), NO_HITS)


def test_critical_beats_a_higher_success():
    assert face_to_face(Roll(5, (5,)), Roll(15, (14, 13))) == (Hits(0, 1), NO_HITS)


def test_one_critical_cancels_two():
    assert face_to_face(Roll(5, (5, 5, 4)), Roll(15, (15,))) == (NO_HITS, NO_HITS)


def test_die_must_beat_the_threat_level_unless_it_is_a_critical():
    assert hits_above(Roll(12, (8, 9, 13)), 8) == Hits(1, 0)
    assert hits_above(Roll(6, (6, 5)), 8) == Hits(0, 1)


@pytest.mark.parametrize(
    ("ammunition", "plain", "critical"),
    [("N", 1, 2), ("DA", 2, 3), ("EXP", 3, 4), ("AP", 1, 2), ("AP+EXP", 3, 4)],
)
def test_ammunition_sets_the_saving_rolls_of_a_hit_and_of_a_critical(ammunition, plain, critical):
    assert saving_rolls(Hits(1, 0), ammunition) == plain
    assert saving_rolls(Hits(0, 1), ammunition) == critical
    assert beast_wounds(Hits(0, 1), ammunition) == plain


@pytest.mark.parametrize("ammunition", ["AP", "AP+EXP"])
def test_piercing_halves_armor_rounding_up_but_not_cover(ammunition):
    assert attack_damage(14, ammunition, 5, cover=True) == 14 - 3 - 3


def test_frozen_and_piercing_each_halve_armor():
    assert attack_damage(14, "N", 6, frozen=True) == 11
    assert attack_damage(14, "AP", 6, frozen=True) == 12


def test_saving_roll_equal_to_the_damage_fails():
    assert failed_saves((6, 7, 8), 7) == 2
