import random

import numpy as np
import pytest

from botfray.comparison import estimates
from botfray.comparison.estimates import Origin, estimate_ratings
from botfray.comparison.fit import DenseHessian, fit_ratings
from botfray.comparison.tally import add_tallies, tally_results, tally_table
from botfray_arena.ratings import frontal, pairing, sparse
from botfray_arena.ratings.pairing import Candidate, Pairer
from botfray_arena.ratings.sparse import SparseHessian
from tests.rigs.ladder_history import make_history


def figures(history, hessian_of):
    """Returns each version's Elo, its Elo before pooling, its margin, and its lead's error."""
    fit = fit_ratings(history.predecessors, history.results.tolist(), hessian_of=hessian_of)
    origins = {v: Origin(bot, bot if bot > 2 else None) for v, bot in enumerate(history.bots)}
    found = estimate_ratings(fit, origins, anchor=1).values()
    _, errors = fit.leads(list(origins), 2)
    return np.column_stack([[(each.elo, each.own_elo, each.margin) for each in found], errors])


@pytest.mark.parametrize("bots", [8, 150])
def test_sparse_fit_gives_the_dense_ones_ratings(bots, monkeypatch):
    monkeypatch.setattr(sparse, "GROUPS", 200)
    history = make_history(bots, versions=700, results=14_000)
    assert figures(history, SparseHessian) == pytest.approx(figures(history, DenseHessian), abs=0.1)


def test_field_is_not_sampled_while_its_history_is_short(monkeypatch):
    history = make_history(bots=400, versions=600, results=24_000)
    found = figures(history, SparseHessian)
    monkeypatch.setattr(estimates, "_sample", lambda field, _: (np.arange(400), np.ones(400)))
    assert found == pytest.approx(figures(history, DenseHessian), abs=0.1)


def test_wide_history_is_approximated_within_an_elo(monkeypatch):
    history = make_history(bots=700, versions=900, results=90_000)
    exact = figures(history, DenseHessian)
    monkeypatch.setattr(estimates, "MOST_CELLS", 0)
    monkeypatch.setattr(sparse, "GROUPS", 200)
    monkeypatch.setattr(frontal, "WIDEST_FRONT", 0)
    errors = np.abs(figures(history, SparseHessian) - exact)
    assert 0.01 < errors.max() < 1


def test_estimates_are_the_same_in_any_number_of_parts(monkeypatch):
    history = make_history(bots=6, versions=60, results=1_200)
    whole = figures(history, DenseHessian)
    monkeypatch.setattr(estimates, "_CELLS_AT_ONCE", 50)
    assert figures(history, DenseHessian) == pytest.approx(whole)


def test_tally_that_is_taken_back_leaves_no_trace():
    kept, voided = [[(1, 1), (2, 2)]], [[(1, 2), (2, 1)], [(3, 1), (1, 2), (2, 2)]]
    back = [tally_table(np.array([sides]), np.array([-1.0])) for sides in voided]
    left = add_tallies([tally_results(kept + voided), *back])
    assert left.pairs[:2].tolist() == [[1], [2]]
    assert (left.weights.tolist(), left.scores.tolist()) == ([1], [1])


def picks(fit, candidates, count):
    pairer, tables = Pairer(fit, candidates, random.Random(1)), []
    for _ in range(count):
        tables.append(pairer.pick([2]))
        pairer.expect(tables[-1], matches=2)
    return tables


def test_version_that_the_fit_lacks_is_paired_as_after_a_refit():
    history = make_history(bots=12, versions=12, results=600)
    results, new = history.results.tolist(), {12: 5, 13: None}
    field = [Candidate(v, v + 1, predecessor=new.get(v)) for v in range(14) if v != 5]
    before, after = (fit_ratings(history.predecessors | each, results) for each in ({}, new))
    assert [*map(set, picks(before, field, 12))] == [*map(set, picks(after, field, 12))]


def test_large_field_is_paired_from_those_who_need_matches(monkeypatch):
    monkeypatch.setattr(pairing, "RANDOM_SHARE", 0)
    history = make_history(bots=300, versions=300, results=30_000)
    fit, newcomers = fit_ratings(history.predecessors, history.results.tolist()), range(300, 340)
    field = [Candidate(v, 1 + v // 2, is_settled=v < 300) for v in range(340)]
    tables = picks(fit, field, 80)
    assert {version for table in tables for version in table} >= set(newcomers)
    assert all(max(table) in newcomers for table in tables)
    assert all(first // 2 != second // 2 for first, second in tables)
