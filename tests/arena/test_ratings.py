import math
import random
from collections import Counter
from itertools import combinations
from statistics import NormalDist, fmean

import choix
import pytest

from botfray.comparison.elo import expected_score
from botfray.comparison.estimates import PAIRING_ERROR_FACTOR, Estimate, Origin, estimate_ratings
from botfray.comparison.fit import LOGIT_PER_ELO, fit_ratings
from botfray_arena.ratings import pairing
from botfray_arena.ratings.confidence import Progress, is_provisional, unsettled_versions
from botfray_arena.ratings.live import Standing, elo_changes, k_factor
from botfray_arena.ratings.pairing import Candidate, Pairer

NO_SEAT_TERM = {"seat_sd": 1e-3}
# wins[i][j] is how often i beat j.
WINS = [[0, 7, 8, 9], [3, 0, 6, 8], [2, 4, 0, 5], [1, 2, 5, 0]]


def win(winner, loser):
    return [(winner, 1), (loser, 2)]


def results_of(wins):
    return [win(i, j) for i, row in enumerate(wins) for j, n in enumerate(row) for _ in range(n)]


def centred(fit):
    return list(fit.strengths - fit.strengths.mean())


def series(first, second, wins, losses):
    """Returns the results as a Counter, with each result from each seat."""
    return Counter(
        {
            ((first, 1), (second, 2)): wins / 2,
            ((second, 2), (first, 1)): wins / 2,
            ((first, 2), (second, 1)): losses / 2,
            ((second, 1), (first, 2)): losses / 2,
        }
    )


def even_field(versions, matches):
    pairs = combinations(versions, 2)
    return sum((series(*pair, matches / 2, matches / 2) for pair in pairs), Counter())


def estimated(results, origins=None):
    """Version 0 is the anchor. A version that is not in `origins` has an owner to itself."""
    versions = sorted({version for sides in results for version, _ in sides})
    origins = {v: Origin(v, v + 1) for v in versions} | (origins or {})
    return estimate_ratings(fit_ratings(dict.fromkeys(versions), results), origins, anchor=0)


def test_k_falls_from_64_to_8():
    assert [k_factor(matches) for matches in (0, 6, 10, 66, 84, 1000)] == [64, 64, 50, 10, 8, 8]


def test_each_pair_of_four_sides_counts_a_third_and_shared_ranks_draw():
    even = dict.fromkeys(range(4), Standing(1500, 0))
    changes = elo_changes([(0, 1), (1, 2), (2, 2), (3, 4)], even)
    assert changes == pytest.approx({0: 32, 1: 0, 2: 0, 3: -32})


def test_version_at_two_sides_gains_nothing_from_itself():
    even = dict.fromkeys(range(2), Standing(1500, 0))
    assert elo_changes([(0, 1), (1, 2), (0, 3)], even) == pytest.approx({0: 0, 1: 0})


@pytest.mark.parametrize(
    ("prior_sd", "expected"),
    [  # computed with choix 0.4.1
        (1e6, [187.917, 37.369, -81.287, -143.998]),
        (400, [182.047, 36.506, -78.872, -139.681]),
    ],
)
def test_fit_gives_the_reference_ratings(prior_sd, expected):
    fit = fit_ratings(dict.fromkeys(range(4)), results_of(WINS), prior_sd=prior_sd, **NO_SEAT_TERM)
    assert centred(fit) == pytest.approx(expected, abs=0.01)


def test_fit_counts_a_draw_as_half_a_win():
    # Three engines, 30 games a pair, scoring 75%, 75% and 90%: talkchess.com, topic 44180.
    draws = [[(0, 1), (1, 1)], [(1, 1), (2, 1)]]
    results = results_of([[0, 22, 27], [7, 0, 22], [3, 7, 0]]) + draws
    fit = fit_ratings(dict.fromkeys(range(3)), results, prior_sd=1e6, **NO_SEAT_TERM)
    assert centred(fit) == pytest.approx([191, 0, -191], abs=0.5)


def test_fit_agrees_with_choix_on_random_results():
    rng = random.Random(1)
    pairs = [tuple(rng.sample(range(12), 2)) for _ in range(300)]
    theirs = choix.opt_pairwise(12, pairs, alpha=0.5 / (400 * LOGIT_PER_ELO) ** 2, tol=1e-9)
    fit = fit_ratings(dict.fromkeys(range(12)), [win(*pair) for pair in pairs], **NO_SEAT_TERM)
    assert list(fit.strengths) == pytest.approx(list(theirs / LOGIT_PER_ELO), abs=0.01)


def test_interval_is_the_textbook_one_for_an_even_pair():
    margins = [each.margin for each in estimated(series(0, 1, 200, 200)).values()]
    textbook = 1.96 / math.sqrt(100) / LOGIT_PER_ELO
    assert margins == pytest.approx([PAIRING_ERROR_FACTOR * textbook] * 2, rel=0.001)


def test_counter_of_results_fits_like_their_list():
    results = [tuple(sides) for sides in results_of(WINS)] + [((0, 2), (3, 1), (2, 2))] * 3
    listed, tallied = (fit_ratings(dict.fromkeys(range(4)), r) for r in (results, Counter(results)))
    assert tallied.strengths == pytest.approx(listed.strengths)
    rows = listed.rows(range(4))
    assert tallied.covariance(rows, rows) == pytest.approx(listed.covariance(rows, rows))


@pytest.mark.parametrize("bots", [2, 10])
def test_anchor_that_always_loses_does_not_blur_the_field(bots):
    field = range(1, bots + 1)
    results = even_field(field, 400 / (bots - 1))
    alone = estimated(results + even_field([0, 1], 0.01))[2].margin
    for version in field:
        results += series(version, 0, 40, 0)
    assert estimated(results)[2].margin == pytest.approx(alone, abs=1)
    assert alone < 40


def test_newcomer_is_unsure_and_does_not_blur_the_field():
    results = even_field(range(4), 80)
    after = estimated(results + series(4, 0, 1, 1))
    assert after[1].margin == pytest.approx(estimated(results)[1].margin, abs=1)
    assert after[4].margin > 350


def test_bots_that_have_met_only_each_other_have_no_known_place():
    assert estimated(even_field(range(6), 40) + series(6, 7, 100, 100))[7].margin > 350


def test_intervals_cover_the_truth_19_times_in_20():
    rng, covered = random.Random(1), []
    for _ in range(60):
        truth, results = [-1500] + [rng.gauss(0, 100) for _ in range(10)], Counter()
        for first, second in combinations(range(11), 2):
            chance = expected_score(truth[first] - truth[second])
            wins = sum(rng.random() < chance for _ in range(20))
            results += series(first, second, wins, 20 - wins)
        found = estimated(results)
        errors = {v: found[v].elo - truth[v] for v in range(1, 11)}
        for version, error in errors.items():
            others = fmean(each for v, each in errors.items() if v != version)
            covered.append(abs(error - others) <= found[version].margin)
    assert 0.94 < fmean(covered) < 0.98


# What chance gives twenty copies of one bot, in 200 matches each.
LUCK = [NormalDist(0, 24.6).inv_cdf((n + 0.5) / 20) for n in range(20)]


def last_of(performances, origin=lambda version: Origin(100, 100)):
    """Returns the last version's estimate. Each played 200 matches against a field at 1500."""
    results, versions = even_field(range(4), 2000), range(4, 4 + len(performances))
    for version, elo in zip(versions, performances, strict=True):
        wins = 50 * expected_score(elo)
        for rival in range(4):
            results += series(version, rival, wins, 50 - wins)
    return estimated(results, {version: origin(version) for version in versions})[versions[-1]]


@pytest.mark.parametrize(
    ("others", "origin"),
    [
        ([], lambda version: Origin(100, 100)),
        ([], lambda version: Origin(version, 100)),
        ([-400] * 25 + [-200] * 5, lambda version: Origin(100, 100)),
    ],
    ids=["one name", "a name each", "among weak decoys"],
)
def test_luckiest_of_twenty_copies_is_pooled_with_the_rest(others, origin):
    luckiest = last_of(others + LUCK, origin)
    assert luckiest.own_elo > 1545
    assert luckiest.elo < 1515
    assert luckiest.elo + luckiest.margin > luckiest.own_elo + 45


@pytest.mark.parametrize(
    "origin", [lambda v: Origin(v, v + 100), lambda v: Origin(v, None)], ids=["owners", "house"]
)
def test_only_an_entrants_own_versions_are_pooled(origin):
    luckiest = last_of(LUCK, origin)
    assert luckiest.elo == luckiest.own_elo


@pytest.mark.parametrize("earlier", [[0], LUCK], ids=["one", "twenty"])
@pytest.mark.parametrize("change", [-300, -150, 150, 300])
def test_version_that_truly_differs_is_not_held_back(earlier, change):
    assert last_of([*earlier, change]).elo == pytest.approx(1500 + change, abs=15)


def test_advantage_of_a_seat_is_not_credited_to_who_sat_there():
    # Equal bots. The first seat wins three in four, and bot 0 has it five times as often.
    def sitting(first, second, times):
        return ([[(first, 1), (second, 2)]] * 3 + [[(first, 2), (second, 1)]]) * times

    results = sitting(0, 1, 250) + sitting(1, 0, 50)
    assert fit_ratings({0: None, 1: None}, results).elo(0, anchor=1) == pytest.approx(1500, abs=5)
    assert fit_ratings({0: None, 1: None}, results, **NO_SEAT_TERM).elo(0, anchor=1) > 1600


def test_pairs_of_a_four_sided_match_weigh_half():
    four = [[(0, 1), (1, 2), (2, 2), (3, 4)]] * 2
    pairs = [win(0, 1), win(0, 2), win(0, 3), [(1, 1), (2, 1)], win(1, 3), win(2, 3)]
    fits = [fit_ratings(dict.fromkeys(range(4)), each, **NO_SEAT_TERM) for each in (four, pairs)]
    assert centred(fits[0]) == pytest.approx(centred(fits[1]), abs=0.01)


def test_unplayed_version_stands_where_its_predecessor_does():
    fit = fit_ratings({0: None, 1: None, 2: 1}, results_of([[0, 5], [15, 0]]))
    assert fit.elo(2, anchor=0) == pytest.approx(fit.elo(1, anchor=0))
    found = estimate_ratings(fit, {0: Origin(0, None), 1: Origin(1, 1), 2: Origin(1, 1)}, anchor=0)
    assert found[2].margin > 750 > found[1].margin


def test_unbeaten_bot_has_a_finite_rating():
    fit = fit_ratings({0: None, 1: None}, results_of([[0, 5000], [0, 0]]), **NO_SEAT_TERM)
    assert 0.999 < expected_score(fit.elo(0, anchor=1) - 1500) < 1


def test_version_is_ranked_by_a_narrow_interval_or_by_60_matches():
    cases = [(None, 99), (151, 59), (150, 1), (400, 60)]
    assert [is_provisional(*case) for case in cases] == [True, True, False, False]


def test_remote_bot_cannot_keep_a_lucky_start_by_going_offline():
    cases = [(None, 999), (51, 199), (50, 1), (400, 200)]
    assert [is_provisional(*case, is_remote=True) for case in cases] == [True, True, False, False]


@pytest.mark.parametrize(
    ("estimate", "matches", "is_settled"),
    [
        (None, 999, False),
        (Estimate(1400, 1400, 51), 199, False),
        (Estimate(1400, 1400, 50), 1, True),
        (Estimate(1400, 1400, 300), 200, True),
        # Pooling has moved it.
        (Estimate(1400, 1411, 40), 799, False),
        (Estimate(1400, 1389, 40), 799, False),
        (Estimate(1400, 1411, 40), 800, True),
        # It leads, narrowly and then clearly.
        (Estimate(1569, 1569, 40), 799, False),
        (Estimate(1569, 1569, 40), 800, True),
        (Estimate(1571, 1571, 40), 200, True),
    ],
)
def test_rating_that_may_be_luck_takes_longer_to_settle(estimate, matches, is_settled):
    field = {
        0: Progress(Estimate(1500, 1500, 30), 10, is_house=True),
        1: Progress(estimate, matches),
    }
    assert unsettled_versions(field) == (set() if is_settled else {1})


def pairer(results, owners):
    fit = fit_ratings(dict.fromkeys(range(len(owners))), results)
    return Pairer(fit, [Candidate(*each) for each in enumerate(owners)], random.Random(1))


def test_pairing_places_a_newcomer_first_and_counts_queued_matches(monkeypatch):
    monkeypatch.setattr(pairing, "RANDOM_SHARE", 0)
    planner = pairer(results_of(WINS), owners=[1, 2, 3, 4, 5])
    picks = []
    for _ in range(60):
        picks.append(planner.pick([2]))
        planner.expect(picks[-1])
    assert all(4 in pick for pick in picks[:10])
    assert not all(4 in pick for pick in picks)


def test_pairing_spends_few_matches_on_an_anchor_that_always_loses(monkeypatch):
    monkeypatch.setattr(pairing, "RANDOM_SHARE", 0)
    results = even_field([1, 2, 3], 60) + sum((series(v, 0, 10, 0) for v in (1, 2, 3)), Counter())
    field = [Candidate(0, None, is_settled=True), *(Candidate(v, v) for v in (1, 2, 3))]
    planner, picks = (
        Pairer(fit_ratings(dict.fromkeys(range(4)), results), field, random.Random(1)),
        [],
    )
    for _ in range(100):
        picks.append(planner.pick([2]))
        planner.expect(picks[-1], matches=2)
    assert sum(0 in pick for pick in picks) < 5


def test_owner_holds_one_side_at_most_and_the_house_fills_the_rest():
    planner = pairer([], owners=[1, 1, 1, None, None])
    for _ in range(50):
        table = planner.pick([4])
        assert len(table) == 4
        assert sum(version < 3 for version in table) <= 1
    assert pairer([], owners=[1, 1]).pick([2]) == []


def test_table_is_as_large_as_the_entrants_allow():
    planner = pairer([], owners=[1, 1, None, None])
    assert set(Counter(len(planner.pick([2, 3, 4])) for _ in range(50))) == {2, 3}
