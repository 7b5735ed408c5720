"""The threads on which a worker's background jobs run."""

import threading
from contextlib import contextmanager

import pytest
from django.db import OperationalError

from botfray_workers import background
from botfray_workers.background import Job, JobThreads
from tests.rigs.waiting import wait_for


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(background, "POLL_SECONDS", 0.01)


@contextmanager
def running(work, most_threads=1):
    stopping = threading.Event()
    crew = JobThreads(Job("work", work, most_threads), stopping)
    try:
        yield crew
    finally:
        stopping.set()
        wait_for(lambda: not crew.is_working, "its threads to end")


def threads():
    return sum(each.name == "work" for each in threading.enumerate())


def test_helpers_come_up_to_the_limit_while_work_is_slow_and_then_go():
    release = threading.Event()
    with running(lambda: not release.wait(60), most_threads=3) as crew:
        wait_for(lambda: crew.add_thread_if_busy() or threads() == 3, "the helpers")
        crew.add_thread_if_busy()
        assert threads() == 3
        release.set()
        wait_for(lambda: threads() == 1, "the helpers to go")


def test_job_outlasts_its_errors_and_an_outage_is_logged_once(caplog):
    errors = [OperationalError("down"), OperationalError("down"), KeyError("a bug")]
    done = threading.Event()

    def work():
        if errors:
            raise errors.pop(0)
        done.set()
        return False

    with running(work):
        assert done.wait(60)
    assert [each.levelname for each in caplog.records] == ["WARNING", "ERROR"]
