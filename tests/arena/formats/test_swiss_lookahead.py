"""A Swiss pairs each round so that the later ones need no rematch, wherever that is possible."""

from collections import Counter
from functools import cache
from itertools import combinations
from random import Random

import pytest

from botfray_arena.formats import swiss
from botfray_arena.formats.config import Stage
from tests.arena.formats.simulation import Run, by_chance


def season(entrants, rounds, seed, mishap=0.0):
    rng = Random(f"{entrants} {rounds} {seed}")
    return Run(Stage(format="swiss", rounds=rounds), entrants, by_chance(rng), rng, mishap)


def meetings(ties):
    """A bye counts as a meeting too."""
    return Counter(tuple(sorted(tie.entrants)) for tie in ties)


def pairings(entrants, fresh):
    if not entrants:
        yield ()
        return
    first, *rest = entrants
    for rival in rest:
        if (first, rival) in fresh:
            for others in pairings([each for each in rest if each != rival], fresh):
                yield ((first, rival), *others)


def possible_rounds(fresh, byes):
    """Yields each round that has no rematch and no early bye, with what it leaves."""
    present, fewest = [each for each, _ in byes], min(had for _, had in byes)
    for resting in [each for each, had in byes if had == fewest] if len(byes) % 2 else [None]:
        for pairs in pairings([each for each in present if each != resting], fresh):
            after = tuple((each, had + (each == resting)) for each, had in byes)
            yield pairs, resting, (fresh - set(pairs), after)


@cache
def can_play(rounds, fresh, byes):
    """Works out the answer by brute force."""
    if rounds == 0:
        return True
    opponents = Counter(each for pair in fresh for each in pair)
    if sum(max(0, rounds - opponents[each]) for each, _ in byes) > rounds * (len(byes) % 2):
        return False
    return any(can_play(rounds - 1, *left) for _, _, left in possible_rounds(fresh, byes))


def situation(present, ties):
    met = meetings(ties)
    fresh = frozenset(pair for pair in combinations(present, 2) if not met[pair])
    return fresh, tuple((each, met[each,]) for each in present)


def rounds_of(run):
    """Yields each round's number, its entrants, the ties before it, and its own."""
    for number in range(1, run.ties[-1].round + 1):
        own = [tie for tie in run.ties if tie.round == number]
        present = sorted(each for tie in own for each in tie.entrants)
        yield number, present, [tie for tie in run.ties if tie.round < number], own


@pytest.mark.parametrize("entrants", range(4, 17))
def test_no_rematch_or_second_bye_in_as_many_rounds_as_a_round_robin_has(entrants):
    most = entrants - 1 + entrants % 2
    for rounds in (most - 1, most):
        for seed in range(80 // entrants):
            assert set(meetings(season(entrants, rounds, seed).ties).values()) == {1}


@pytest.mark.parametrize("entrants", [5, 6, 8, 9])
def test_nobody_meets_a_third_time_before_everyone_has_met_twice(entrants):
    for seed in range(5):
        run = season(entrants, 2 * (entrants - 1 + entrants % 2), seed)
        assert set(meetings(run.ties).values()) == {2}


@pytest.mark.parametrize("entrants", [6, 7, 8, 9])
def test_after_entrants_leave_no_round_brings_a_rematch_nearer(entrants):
    checked = 0
    for seed in range(40):
        rounds = entrants - seed % 4
        for number, present, earlier, own in rounds_of(season(entrants, rounds, seed, 0.08)):
            before, after = situation(present, earlier), situation(present, earlier + own)
            for ahead in range(1, rounds - number + 2):
                if len(present) < entrants and can_play(ahead, *before):
                    checked += 1
                    assert len(before[0] - after[0]) == len(present) // 2
                    assert can_play(ahead - 1, *after), (seed, number)
    assert checked > 50


def cost(history, pairs, resting):
    parts = [history.pair_cost(*sorted(pair, key=history.place.get)) for pair in pairs]
    parts += [history.bye_cost(resting)] if resting else []
    return tuple(map(sum, zip(*parts, strict=True)))


@pytest.mark.parametrize("entrants", [5, 6, 7, 8])
def test_of_the_rounds_that_force_no_rematch_it_takes_the_best_by_the_other_criteria(entrants):
    rounds, passed_over = entrants - 1 + entrants % 2, 0
    for seed in range(25):
        for number, present, earlier, own in rounds_of(season(entrants, rounds, seed)):
            history = swiss._History(present, earlier)
            ranked = sorted(
                (cost(history, pairs, resting), not can_play(rounds - number, *left))
                for pairs, resting, left in possible_rounds(*situation(present, earlier))
            )
            passed_over += ranked[0][1]
            resting = own.pop().entrants[0] if entrants % 2 else None
            chosen = cost(history, [tie.entrants for tie in own], resting)
            assert chosen == next(each for each, is_dead_end in ranked if not is_dead_end)
    assert passed_over


def test_with_no_time_to_rank_pairings_it_still_avoids_rematches(monkeypatch):
    monkeypatch.setattr(swiss, "_RANKING_WORK", 0)
    for entrants in (9, 10):
        for seed in range(15):
            assert set(meetings(season(entrants, 9, seed).ties).values()) == {1}


def test_with_no_time_to_look_ahead_it_pairs_each_round_by_itself(monkeypatch):
    monkeypatch.setattr(swiss, "_PLANNING_STEPS", 0)
    runs = [season(10, 9, seed) for seed in range(15)]
    assert all(len(run.ties) == 45 for run in runs)
    assert any(max(meetings(run.ties).values()) > 1 for run in runs)
