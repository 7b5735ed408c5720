import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.utils import timezone

from botfray_arena import tick
from botfray_arena.bots.house import house_version
from botfray_arena.models import Match
from botfray_workers import beat
from tests.rigs.arena import claim, enter, queue_rated
from tests.rigs.waiting import wait_for


@contextmanager
def beat_with_stuck_duties(settings, monkeypatch, stuck):
    settings.BOTFRAY_TICK_SECONDS = 0.05
    stopping, entered = threading.Event(), threading.Semaphore(0)

    def hang():
        entered.release()
        stopping.wait()

    for name in stuck:
        monkeypatch.setitem(tick.DUTIES, name, [hang])
    thread = threading.Thread(target=beat.run_duties, args=[stopping])
    thread.start()
    try:
        assert all(entered.acquire(timeout=60) for _ in stuck)
        yield
    finally:
        stopping.set()
        thread.join()


@pytest.mark.django_db(transaction=True)
def test_lease_is_recovered_while_every_other_duty_is_stuck(alice, settings, monkeypatch):
    match = claim(queue_rated(enter(alice), house_version("tactigonium", "greedy")))
    with beat_with_stuck_duties(settings, monkeypatch, set(tick.DUTIES) - {"leases"}):
        Match.objects.filter(pk=match.pk).update(lease_until=timezone.now() - timedelta(seconds=1))
        wait_for(Match.objects.filter(pk=match.pk, status="queued", aborts=1).exists, "the requeue")


def test_duty_that_hangs_stops_the_heartbeat(settings, monkeypatch):
    beats = []
    monkeypatch.setattr(beat, "touch_heartbeat", lambda *_: beats.append(beat.HUNG_SECONDS))
    with beat_with_stuck_duties(settings, monkeypatch, list(tick.DUTIES)):
        wait_for(lambda: beats, "a heartbeat")
        monkeypatch.setattr(beat, "HUNG_SECONDS", -1)
        time.sleep(1)
    # One may have been on its way.
    assert beats.count(-1) <= 1
