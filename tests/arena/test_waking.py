"""Whatever queues matches wakes an idle slot for each, without waiting for the tick."""

import pytest

from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.house import house_version
from botfray_arena.matches import waking
from botfray_arena.matches.queueing import retry_matches
from botfray_arena.models import Match
from botfray_arena.workers import report_worker
from tests.rigs.arena import claim, enter, queue_rated, upload


@pytest.fixture
def slots_woken_by(arena, monkeypatch, django_capture_on_commit_callbacks):
    """Returns a function that runs an action on a site of three slots, and counts the messages."""
    report_worker("only", 3, "")
    sent = []
    monkeypatch.setattr(waking.current_app, "send_task", lambda task, **_: sent.append(task))

    def count(action):
        with django_capture_on_commit_callbacks(execute=True):
            action()
            assert sent == []
        return sent.count(waking.PLAY_TASK)

    return count


def test_challenge_wakes_a_slot_for_each_of_its_matches(slots_woken_by, alice, bob):
    mine, theirs = enter(alice), enter(bob)
    assert slots_woken_by(lambda: challenge(alice, mine, theirs)) == 2


def test_upload_wakes_a_slot_for_each_of_its_trials(slots_woken_by, alice):
    assert slots_woken_by(lambda: upload(alice, variants=["classic", "full-army"])) == 2


@pytest.mark.parametrize(("running", "woken"), [(0, 3), (1, 2), (3, 0)])
def test_retry_wakes_every_idle_slot_and_no_more(slots_woken_by, staff, running, woken):
    sides = [house_version("tactigonium", name) for name in ("greedy", "random")]
    for _ in range(running):
        claim(queue_rated(*sides))
    failed = Match.objects.filter(pk__in=[queue_rated(*sides).pk for _ in range(5)])
    failed.update(status="failed")
    assert slots_woken_by(lambda: retry_matches(staff, failed)) == woken
