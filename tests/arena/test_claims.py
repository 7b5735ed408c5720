import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from botfray_arena.attempts import claims, results
from botfray_arena.attempts.claims import claim_match
from botfray_arena.bots.house import house_version
from botfray_arena.errors import NotAllowedError
from botfray_arena.files import read_journals
from botfray_arena.matches.queueing import MatchSpec, cancel_matches, queue_match, retry_matches
from botfray_arena.models import LedgerEntry, Match
from tests.rigs.arena import at_once, enter, queue_rated, record, upload


@pytest.fixture
def house(arena, settings):
    settings.BOTFRAY_RETRY_SECONDS = 0
    return [house_version("tactigonium", name) for name in ("greedy", "random")]


@pytest.fixture
def strict_order(monkeypatch):
    monkeypatch.setattr(claims, "SHARED_CLAIMS", 0)


def queue(sides, kind, requester=None):
    return queue_match(MatchSpec(kind, "tactigonium", "classic", requester=requester), sides)


def let_leases_expire():
    Match.objects.filter(status="running").update(lease_until=timezone.now() - timedelta(seconds=1))
    claims.requeue_expired_leases()


@pytest.mark.django_db(transaction=True)
def test_workers_that_claim_at_once_never_share_a_match(house):
    queued = [queue_rated(*house).pk for _ in range(40)]

    def drain():
        return [match.pk for match in iter(lambda: claim_match("racer"), None)]

    assert sorted(pk for share in at_once([drain] * 8) for pk in share) == queued


@pytest.mark.usefixtures("strict_order")
def test_kinds_are_taken_in_order_of_priority(house):
    for kind in reversed(Match.Kind):
        queue(house, kind)
    taken = [match.kind for match in iter(lambda: claim_match("worker"), None)]
    assert taken == ["trial", "practice", "league", "challenge", "comparison", "ladder"]
    assert claim_match("worker", with_person=True).kind == "human"


def test_lowest_kind_keeps_a_share_of_the_workers(house):
    for kind in [Match.Kind.LEAGUE, Match.Kind.LADDER] * 80:
        queue(house, kind)
    rng = random.Random(1)
    taken = Counter(claim_match("worker", rng=rng).kind for _ in range(80))
    assert 4 <= taken["ladder"] <= 20


@pytest.mark.usefixtures("strict_order")
def test_one_owners_backlog_does_not_starve_another(house, alice, bob):
    for requester in [alice] * 20 + [bob] * 2:
        queue(house, Match.Kind.LEAGUE, requester)
    assert [claim_match("worker").requester for _ in range(5)].count(bob) == 2


def test_worker_with_no_sandbox_passes_over_uploads(house, alice):
    upload(alice)
    house_match = queue_rated(*house)
    assert claim_match("bare", runs_uploads=False) == house_match
    assert claim_match("bare", runs_uploads=False) is None


def test_live_lease_is_left_alone(house):
    queue_rated(*house)
    match = claim_match("worker")
    claims.requeue_expired_leases()
    assert claims.renew_lease(match)
    assert claim_match("other") is None


def test_worker_that_lost_its_lease_can_change_nothing(house):
    queue_rated(*house)
    stale = claim_match("frozen")
    let_leases_expire()
    fresh = claim_match("other")
    assert not claims.renew_lease(stale)
    assert not claims.hand_back(stale)
    assert not claims.abort_attempt(stale, "late")
    assert not record(stale, ranks=(2, 1))
    assert record(fresh, ranks=(1, 2))
    assert not record(fresh, ranks=(2, 1), log="again")
    assert not claims.abort_attempt(fresh, "interrupted just after the commit")
    match = Match.objects.get()
    assert (match.status, [seat.rank for seat in match.seats.all()]) == ("finished", [1, 2])
    assert "again" not in read_journals(match)[0].text
    assert LedgerEntry.objects.count() == 1


def test_lease_lost_while_storing_leaves_no_result_and_no_files(house, settings, monkeypatch):
    queue_rated(*house)
    store = results.store_match_files
    monkeypatch.setattr(results, "store_match_files", lambda *a: (store(*a), let_leases_expire()))
    assert not record(claim_match("slow"))
    assert Match.objects.get().status == "queued"
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))


def test_attempts_are_capped_and_staff_can_retry(house, settings, alice, staff):
    queue_rated(*house)
    for _ in range(settings.BOTFRAY_MAX_ATTEMPTS):
        assert claims.abort_attempt(claim_match("worker"), "The engine raised.\0")
    assert Match.objects.get().status == "failed"
    assert claim_match("worker") is None
    assert not LedgerEntry.objects.exists()
    with pytest.raises(NotAllowedError):
        retry_matches(alice, Match.objects.all())
    assert retry_matches(staff, Match.objects.all()) == 1
    assert record(claim_match("worker"))


def test_aborted_match_waits_before_its_next_attempt(house, settings):
    settings.BOTFRAY_RETRY_SECONDS = 600
    queue_rated(*house)
    claims.abort_attempt(claim_match("worker"), "Storage is down.")
    assert claim_match("worker") is None


def test_handing_back_uses_up_no_attempt(house, settings):
    queue_rated(*house)
    for _ in range(settings.BOTFRAY_MAX_ATTEMPTS + 1):
        assert claims.hand_back(claim_match("worker"))
    assert Match.objects.get().aborts == 0


def test_cancelled_match_takes_no_result(house):
    queue_rated(*house)
    match = claim_match("worker")
    cancel_matches(Match.objects.all())
    assert not claims.renew_lease(match)
    assert not record(match)


def test_version_present_at_too_many_aborts_is_benched_for_staff(house, alice):
    version = enter(alice)
    for _ in range(10):
        assert version.entries.get().status == "active"
        match = queue_rated(version, house[0])
        claims.abort_attempt(claim_match("worker"), "The worker died.")
        cancel_matches(Match.objects.filter(pk=match.pk))
    entry = version.entries.get()
    assert (entry.status, entry.held_for_staff) == ("benched", True)
    assert house[0].entries.get(variant="classic").status == "active"


def test_one_match_that_keeps_aborting_counts_once_against_its_bots(house, alice):
    version = enter(alice)
    queue_rated(version, house[0])
    for _ in range(4):
        claims.abort_attempt(claim_match("worker"), "The worker died.")
    assert version.entries.get().aborted_attempts == 1


def test_result_recorded_twice_at_once_keeps_its_files(house, monkeypatch):
    queue_rated(*house)
    match, store = claim_match("worker"), results.store_match_files

    def store_as_the_first_call_commits(*arguments):
        monkeypatch.setattr(results, "store_match_files", store)
        assert record(match, log="first")

    monkeypatch.setattr(results, "store_match_files", store_as_the_first_call_commits)
    assert not record(match)
    assert "first" in read_journals(match)[0].text
