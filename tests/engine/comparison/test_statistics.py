"""The expected figures are from fastchess@74deac23 (app/tests), as fishtest@b8eecff2 gives them."""

import math
from itertools import product
from random import Random

import pytest

from botfray.comparison.elo import estimate, expected_score
from botfray.comparison.pairs import outcome_of
from botfray.comparison.sprt import Sprt, Verdict
from botfray.errors import UsageError


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "llr"),
    [
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07413),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.97867),
    ],
)
def test_likelihood_ratio_is_the_published_one(counts, elo0, elo1, llr):
    assert Sprt(elo0, elo1).llr(counts) == pytest.approx(llr, abs=1e-5)


@pytest.mark.parametrize(
    ("alpha", "beta", "bounds"),
    [
        (0.05, 0.05, (-2.944439, 2.944439)),
        (0.05, 0.1, (-2.251292, 2.890372)),
        (0.01, 0.01, (-4.59512, 4.59512)),
    ],
)
def test_bounds_are_the_published_ones(alpha, beta, bounds):
    assert Sprt(alpha=alpha, beta=beta).bounds == pytest.approx(bounds, abs=1e-6)


@pytest.mark.parametrize(
    ("counts", "elo", "margin", "superiority"),
    [
        ([89, 123, 76], -15.69352, 30.458, 0.15533),
        ([96, 111, 136], 40.70246, 30.42722, 0.99601),
        ([356, 0, 34], -407.98612, 63.16378, 0.0),
        ([34, 54, 63, 64, 75], 55.57978, 27.65343, 0.99997),
        ([332, 433, 498, 333, 334], -8.64267, 10.33419, 0.05047),
        ([7895, 8757, 5685, 568, 9999], -21.04352, 2.94528, 0.0),
    ],
)
def test_elo_and_its_interval_are_the_published_ones(counts, elo, margin, superiority):
    found = estimate(counts)
    # fishtest adds a thousandth of a match where there is no draw.
    assert (found.elo, (found.high - found.low) / 2) == pytest.approx((elo, margin), abs=0.005)
    assert found.superiority == pytest.approx(superiority, abs=1e-5)


def test_results_that_never_vary_still_leave_doubt():
    level, sweep = estimate([0, 0, 50, 0, 0]), estimate([0, 0, 0, 0, 50])
    assert level.low == pytest.approx(-level.high) == pytest.approx(-24.8, abs=0.1)
    assert str(sweep) == "+inf Elo, 95% interval +446 to +inf"
    assert sweep.as_json()["elo"] is None


def run_test(test, elo, rng):
    counts = [0] * 5
    while not (verdict := test.verdict(counts)):
        counts[sum(2 * (rng.random() < expected_score(elo)) for _ in range(2))] += 1
    return verdict


@pytest.mark.parametrize(("elo", "wrong"), [(0, Verdict.STRONGER), (100, Verdict.NOT_STRONGER)])
def test_wrong_verdicts_are_about_as_rare_as_promised(elo, wrong):
    rng = Random(1)
    verdicts = [run_test(Sprt(0, 100), elo, rng) for _ in range(200)]
    assert 2 <= verdicts.count(wrong) <= 16
    assert Verdict.UNDECIDED not in verdicts


@pytest.mark.parametrize("test", [Sprt(0, 600), Sprt(0, 200, alpha=0.3, beta=0.3), Sprt(-300, 0)])
def test_verdict_never_contradicts_the_interval(test):
    seen = set()
    for counts in product((0, 1, 5), repeat=5):
        verdict, found = test.verdict(counts), estimate(counts)
        seen.add(verdict)
        if verdict is Verdict.STRONGER:
            assert found.low > test.elo0
        elif verdict is Verdict.NOT_STRONGER:
            assert found.high < test.elo1
            assert found.low <= 0 or "is ahead of" in test.in_words(verdict, counts, "a", "b")
    assert seen == {None, Verdict.STRONGER, Verdict.NOT_STRONGER}


def test_cap_leaves_it_undecided():
    assert [Sprt(max_pairs=cap).verdict([1, 0, 1, 0, 1]) for cap in (4, 3)] == [None, "undecided"]


def test_pair_is_scored_for_the_new_bot_from_both_seats():
    assert outcome_of([1, 2], [2, 1]) == 4
    assert outcome_of([1, 2], [1, 2]) == 2
    assert outcome_of([1, 1], [1, 2]) == 1
    assert outcome_of([2, 3, 1], [2, 2, 1]) == 3


@pytest.mark.parametrize(
    "terms", [{"elo0": 20}, {"elo1": math.nan}, {"elo1": 1e9}, {"alpha": 0}, {"max_pairs": 0}]
)
def test_senseless_terms_are_refused(terms):
    with pytest.raises(UsageError):
        Sprt(**terms)
