"""Every format, with every field of 2 to 33, and all that can go wrong."""

from collections import Counter
from itertools import combinations, permutations
from random import Random

import pytest
import rustworkx

from botfray_arena.formats.config import Stage
from botfray_arena.formats.stages import due_ties, most_matches
from botfray_arena.formats.standings import rank_group
from tests.arena.formats.simulation import Run, by_chance

FIELDS = range(2, 34)
STAGES = {
    "round robin": Stage(format="round_robin"),
    "swiss": Stage(format="swiss"),
    "long swiss": Stage(format="swiss", rounds=9),
    "single": Stage(format="single_elimination"),
    "third place": Stage(format="single_elimination", third_place=True, best_of=3),
    "double": Stage(format="double_elimination", best_of=2),
    "heats of 3": Stage(format="heats", table_size=3),
    "heats of 4": Stage(format="heats", table_size=4, best_of=4),
    "heats that drop one": Stage(format="heats", table_size=4, through=3),
    "points": Stage(format="heats", table_size=4, rounds=4),
}


def runs(name, mishap):
    for entrants in FIELDS:
        rng = Random(f"{name} {entrants} {mishap}")
        yield Run(STAGES[name], entrants, by_chance(rng), rng, mishap)


@pytest.mark.parametrize("mishap", [0.03, 0.3])
@pytest.mark.parametrize("name", STAGES)
def test_it_ends_with_one_champion_and_everyone_placed(name, mishap):
    stage = STAGES[name]
    for run in runs(name, mishap):
        rows = rank_group(stage, run.field, run.ties, run.gone)
        assert sorted(row.entrant for row in rows) == run.field
        assert [row.rank for row in rows].count(1) == 1
        assert rows[0].rank == 1
        assert {row.entrant for row in rows if row.rank is None} == run.gone
        assert len({tie.key for tie in run.ties}) == len(run.ties)
        assert run.matches <= most_matches(stage, len(run.field))
        seats = Counter((tie.round, entrant) for tie in run.ties for entrant in tie.entrants)
        assert max(seats.values()) == 1


@pytest.mark.parametrize("mishap", [0, 0.2])
@pytest.mark.parametrize(("name", "lives"), [("single", 1), ("double", 2)])
def test_everyone_but_the_winner_of_a_bracket_has_lost_all_its_lives(name, lives, mishap):
    for run in runs(name, mishap):
        losses = Counter(tie.order[1] for tie in run.ties)
        winner = run.ties[-1].order[0]
        assert losses[winner] < lives
        assert all(losses[entrant] == lives for entrant in run.field if entrant != winner)
        if winner not in run.gone:
            assert rank_group(STAGES[name], run.field, run.ties, run.gone)[0].entrant == winner


@pytest.mark.parametrize("name", ["single", "third place", "double", "heats of 4", "round robin"])
def test_with_no_upsets_the_top_two_seeds_finish_first_and_second(name):
    def by_seed(tie, present):
        return {one: sum(one < other for other in present) / (len(present) - 1) for one in present}

    for entrants in FIELDS:
        run = Run(STAGES[name], entrants, by_seed)
        rows = rank_group(STAGES[name], run.field, run.ties)
        assert [(row.entrant, row.rank) for row in rows[:2]] == [(1, 1), (2, 2)]


def test_a_double_round_robin_has_each_pair_once_each_way_round():
    for entrants in FIELDS:
        ties = due_ties(Stage(format="round_robin", double=True), range(entrants), [])
        assert sorted(tie.entrants for tie in ties) == list(permutations(range(entrants), 2))


@pytest.mark.parametrize("mishap", [0, 0.04])
def test_swiss_repeats_no_bye_early_and_no_pairing_that_it_could_avoid(mishap):
    for run in runs("long swiss", mishap):
        met, byes = set(), Counter()
        for number in range(1, run.ties[-1].round + 1):
            ties = [tie for tie in run.ties if tie.round == number]
            present = [entrant for tie in ties for entrant in tie.entrants]
            may_rest = [each for each in present if byes[each] == min(byes[e] for e in present)]
            assert all(tie.entrants[0] in may_rest for tie in ties if tie.is_bye)
            fresh = rustworkx.PyGraph()
            fresh.add_nodes_from(range(len(run.field) + 1))
            edges = [pair for pair in combinations(present, 2) if frozenset(pair) not in met]
            edges += [(0, each) for each in may_rest if len(present) % 2]
            fresh.add_edges_from_no_data(edges)
            if len(rustworkx.max_weight_matching(fresh, max_cardinality=True)) == len(ties):
                assert not any(frozenset(tie.entrants) in met for tie in ties if not tie.is_bye)
            met |= {frozenset(tie.entrants) for tie in ties}
            byes.update(tie.entrants[0] for tie in ties if tie.is_bye)


@pytest.mark.parametrize(("name", "most"), [("round robin", 1), ("swiss", 2), ("long swiss", 2)])
def test_seats_are_balanced(name, most):
    for run in runs(name, 0):
        pairs = [tie.entrants for tie in run.ties if not tie.is_bye]
        firsts, seconds = (Counter(side) for side in zip(*pairs, strict=True))
        assert max(abs(firsts[entrant] - seconds[entrant]) for entrant in run.field) <= most


def test_swiss_starts_with_the_top_half_against_the_bottom_and_then_pairs_equals():
    ties = Run(STAGES["swiss"], 8).ties
    assert [tie.entrants for tie in ties[:4]] == [(1, 5), (6, 2), (3, 7), (8, 4)]
    assert all(max(tie.entrants) <= 4 or min(tie.entrants) > 4 for tie in ties[4:8])


def test_tables_on_points_are_even_and_mix_the_field():
    for run in runs("points", 0):
        sizes = {len(tie.entrants) for tie in run.ties}
        assert max(sizes) - min(sizes) <= 1
        assert len(run.field) * 4 == sum(len(tie.entrants) for tie in run.ties)
        met = Counter(pair for tie in run.ties for pair in combinations(sorted(tie.entrants), 2))
        assert len(run.field) < 16 or max(met.values()) <= 2
