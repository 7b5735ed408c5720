"""Promotion and relegation, in fields that grow and shrink."""

from itertools import count
from random import Random

from botfray_arena.formats.config import Stage
from botfray_arena.formats.divisions import DOWN, UP, draw_divisions, moves

STAGES = [Stage(format="round_robin")]


def results(tables, promote):
    moved = moves(tables, promote)
    return {e: (number, moved.get(e, 0)) for number, table in enumerate(tables, 1) for e in table}


def test_the_ends_of_neighbouring_divisions_change_places():
    last = results([[1, 2, 3], [4, 5, 6], [7, 8, 9]], 1)
    assert draw_divisions(range(1, 10), 3, STAGES, last, 3) == [[1, 2, 4], [3, 5, 7], [6, 8, 9]]


def test_no_more_than_half_of_the_smaller_division_moves():
    assert moves([[1, 2, 3, 4], [5, 6, 7]], 2) == {4: DOWN, 5: UP}


def test_one_who_has_left_takes_a_relegation_place():
    assert moves([[1, 2, 3, 4], [5, 6, 7, 8]], 2, gone={4}) == {3: DOWN, 5: UP, 6: UP}


def test_a_league_that_gains_a_division_is_split_evenly():
    last = results([[1, 2, 3], [4, 5, 6]], 1)
    assert draw_divisions(range(1, 7), 3, STAGES, last, 2) == [[1, 4], [2, 3], [5, 6]]


def test_whoever_comes_and_goes_an_earned_place_is_kept_and_every_division_can_play():
    for seed in range(300):
        rng, newcomers = Random(seed), count()
        wanted, promote, field, last = rng.randint(2, 4), rng.randint(1, 3), [], {}
        tables = []
        for _ in range(6):
            field = [each for each in field if rng.random() > 0.2]
            field += [next(newcomers) for _ in range(max(2 - len(field), rng.randrange(6)))]
            before = len(tables)
            tables = draw_divisions(field, wanted, STAGES, last, before)
            assert sorted(each for table in tables for each in table) == sorted(field)
            assert len(tables) <= wanted
            assert min(map(len, tables)) >= 2
            for number, table in enumerate(tables, 1):
                for division, step in (last[each] for each in table if each in last):
                    assert number <= division + step or len(tables) > before
                    assert step != UP or number < division
                    if step == DOWN and number <= division:
                        # It makes up the least field, or there is no lower division.
                        assert len(table) == 2 or number == len(tables)
                rng.shuffle(table)
            last, field = results(tables, promote), [each for table in tables for each in table]
