import os
import time

import pytest
from django.utils import timezone

from botfray_arena.bots.house import house_version
from botfray_arena.matches.live import read_broadcast
from botfray_arena.models import LiveChunk, Match
from botfray_workers import attempts, spectators
from botfray_workers.context import worker_context
from tests.rigs.arena import claim, enter, queue_rated
from tests.rigs.waiting import wait_for


class NumberedStep:
    events = ()

    def __init__(self, number):
        self._number = number

    def frame(self, viewer):
        return bytes([self._number])


@pytest.fixture
def match(alice):
    match = claim(queue_rated(enter(alice), house_version("tactigonium", "greedy")))
    Match.objects.filter(pk=match.pk).update(worker=worker_context().name)
    return match


@pytest.mark.django_db(transaction=True)
def test_nothing_is_written_until_someone_watches_and_then_all_of_it(match, monkeypatch):
    looks = []
    monkeypatch.setattr(attempts, "PUBLISH_SECONDS", 0.01)
    monkeypatch.setattr(
        attempts, "is_watched", lambda each: looks.append(1) or spectators.is_watched(each)
    )
    with attempts.broadcasting(match) as feed:
        for number in range(3):
            feed.add(NumberedStep(number))
            spectators.note_watched_matches()
            looks.clear()
            wait_for(lambda: len(looks) > 2, "a look for spectators")
        assert not LiveChunk.objects.exists()
        assert read_broadcast(match.pk, 0).chunks == []
        spectators.note_watched_matches()
        wait_for(LiveChunk.objects.exists, "a chunk")
    [(_, chunk)] = read_broadcast(match.pk, 0).chunks
    assert [step.frames[0].message for step in chunk.steps] == [b"\0", b"\1", b"\2"]


def test_match_is_no_longer_watched_once_its_spectators_have_gone(match, settings):
    read_broadcast(match.pk, 0)
    spectators.note_watched_matches()
    assert spectators.is_watched(match)
    Match.objects.update(watched_until=timezone.now())
    os.utime(settings.BOTFRAY_DATA / "watched" / str(match.pk), (0, time.time() - 60))
    spectators.note_watched_matches()
    assert not spectators.is_watched(match)
