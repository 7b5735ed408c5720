import math
import random
from collections import Counter

import choix
import pytest

from botfray_arena.ratings import pairing
from botfray_arena.ratings.fit import LOGIT_PER_ELO, fit_ratings, is_provisional
from botfray_arena.ratings.live import Standing, elo_changes, expected_score, k_factor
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
    fit = fit_ratings({0: None, 1: None}, results_of([[0, 200], [200, 0]]), **NO_SEAT_TERM)
    assert fit.margin(1, anchor=0) == pytest.approx(
        1.96 / math.sqrt(100) / LOGIT_PER_ELO, rel=0.001
    )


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
    assert fit.margin(2, anchor=0) > 750 > fit.margin(1, anchor=0)


def test_unbeaten_bot_has_a_finite_rating():
    fit = fit_ratings({0: None, 1: None}, results_of([[0, 5000], [0, 0]]), **NO_SEAT_TERM)
    assert 0.999 < expected_score(fit.elo(0, anchor=1), 1500) < 1


def test_version_is_ranked_by_a_narrow_interval_or_by_60_matches():
    cases = [(None, 99), (151, 59), (150, 1), (400, 60)]
    assert [is_provisional(*case) for case in cases] == [True, True, False, False]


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
