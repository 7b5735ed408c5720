import pytest

from botfray.errors import BotfrayError
from botfray_arena.bots.comparisons import (
    advance_comparisons,
    cancel_comparison,
    start_comparison,
)
from botfray_arena.bots.statistics import recent_statistics
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.models import LedgerEntry, Match
from botfray_arena.tick import tick
from tests.rigs.arena import at_once, enter, finish, upload


@pytest.fixture
def versions(alice):
    old = enter(alice)
    return enter(alice), old


def play_pair(comparison, number, new_wins=True):
    pair = comparison.pairs.get(number=number)
    finish(pair.first, (1, 2) if new_wins else (2, 1))
    finish(pair.second, (2, 1) if new_wins else (1, 2))


def advanced(comparison):
    advance_comparisons()
    comparison.refresh_from_db()
    return comparison


@pytest.mark.parametrize(("new_wins", "verdict"), [(True, "stronger"), (False, "not_stronger")])
def test_it_stops_when_it_knows_and_rates_nothing(alice, versions, new_wins, verdict):
    comparison = start_comparison(alice, *versions, elo0=-200, elo1=200)
    while advanced(comparison).is_running:
        play_pair(comparison, comparison.pairs_played, new_wins)
    assert (comparison.status, comparison.pairs_played) == (verdict, 3)
    assert not Match.objects.unfinished().exists()
    assert not LedgerEntry.objects.exists()
    assert recent_statistics(alice, versions[0].bot).matches == 0


def test_pair_shares_a_seed_and_swaps_the_seats(alice, versions):
    one, other = start_comparison(alice, *versions).pairs.all()
    assert one.first.seed == one.second.seed != other.first.seed
    seated = [[seat.version for seat in each.seats.all()] for each in (one.first, one.second)]
    assert seated == [[*versions], [*reversed(versions)]]
    assert one.first.options == {"random_opening": True}


@pytest.mark.django_db(transaction=True)
def test_tick_counts_pairs_in_order_up_to_the_cap(alice, versions):
    comparison = start_comparison(alice, *versions, max_pairs=2)
    play_pair(comparison, 1)
    assert advanced(comparison).pairs_played == 0
    play_pair(comparison, 0, new_wins=False)
    tick()
    comparison.refresh_from_db()
    assert (comparison.status, comparison.counts) == ("undecided", [1, 0, 0, 0, 1])
    assert comparison.pairs.count() == 2


@pytest.mark.django_db(transaction=True)
def test_ticks_at_once_count_a_pair_once(alice, versions):
    comparison = start_comparison(alice, *versions)
    play_pair(comparison, 0)
    at_once([advance_comparisons] * 4)
    assert (advanced(comparison).counts, comparison.pairs.count()) == ([0, 0, 0, 0, 1], 3)


def test_failed_match_ends_it_with_no_verdict(alice, versions):
    comparison = start_comparison(alice, *versions)
    Match.objects.filter(pk=comparison.pairs.first().second_id).update(status="failed")
    assert advanced(comparison).status == "failed"
    assert sorted(each.status for each in comparison.matches()) == ["cancelled"] * 3 + ["failed"]


def test_quota_allows_one_at_a_time_and_a_few_a_day(alice, versions, settings):
    settings.BOTFRAY_COMPARISONS_A_DAY = 1
    first = start_comparison(alice, *versions)
    with pytest.raises(QuotaError, match="still running"):
        start_comparison(alice, *versions)
    cancel_comparison(alice, first.pk)
    with pytest.raises(QuotaError, match="limit of 1 comparisons"):
        start_comparison(alice, *versions)


def test_only_the_owner_compares_and_only_tried_versions(alice, bob, versions):
    new, old = versions
    with pytest.raises(NotAllowedError):
        start_comparison(bob, new, old)
    for other, bounds, words in [
        (new, {}, "another version"),
        (upload(alice), {}, "not entered"),
        (old, {"max_pairs": 501}, "at most 500"),
    ]:
        with pytest.raises(BotfrayError, match=words):
            start_comparison(alice, new, other, **bounds)
    with pytest.raises(NotAllowedError):
        cancel_comparison(bob, start_comparison(alice, new, old).pk)
