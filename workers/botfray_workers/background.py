"""The jobs that a worker does beside its matches, on the threads of its background process."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import close_old_connections, connections

from botfray_arena.errors import DATABASE_OUTAGES
from botfray_arena.events.sending import call_next_webhook, send_next_mail
from botfray_workers.human_matches import host_next_match
from botfray_workers.similarity import compare_next
from botfray_workers.spectators import note_watched_matches

POLL_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """Work that is kept in the database. The process may be killed in the middle of a piece."""

    what: str  # completes "Could not"
    work: Callable[[], bool]  # does one piece of work, and returns False if there was none
    most_threads: int = 1


JOBS = [
    Job("send mail", send_next_mail, most_threads=2),
    Job("call a webhook", call_next_webhook, most_threads=8),
    Job("compare a contest's sources", compare_next),
    Job("learn which matches are watched", note_watched_matches),
    Job("play a person's match", host_next_match, most_threads=settings.BOTFRAY_HUMAN_MATCHES),
]


class JobThreads:
    """The threads of one job. One stays and polls, and others help only while it is busy.

    So an idle job costs one connection to the database, and one query for each poll.
    """

    def __init__(self, job: Job, stopping: threading.Event) -> None:
        self._job, self._stopping = job, stopping
        self._threads: list[threading.Thread] = []
        self._is_busy = self._is_in_outage = False
        self._next_help = 0.0
        self._start(self._poll)

    @property
    def is_working(self) -> bool:
        return any(each.is_alive() for each in self._threads)

    def add_thread_if_busy(self) -> None:
        self._threads = [each for each in self._threads if each.is_alive()]
        has_room = len(self._threads) < self._job.most_threads
        if self._is_busy and has_room and time.monotonic() >= self._next_help:
            self._start(self._help)

    def _start(self, task: Callable[[], None]) -> None:
        def run() -> None:
            try:
                task()
            finally:
                connections.close_all()

        self._threads.append(threading.Thread(target=run, name=self._job.what, daemon=True))
        self._threads[-1].start()

    def _poll(self) -> None:
        while not self._stopping.is_set():
            self._is_busy = True
            self._drain()
            self._is_busy = False
            self._stopping.wait(POLL_SECONDS)

    def _help(self) -> None:
        self._drain()
        self._next_help = time.monotonic() + POLL_SECONDS

    def _drain(self) -> None:
        while not self._stopping.is_set() and self._do_one():
            pass

    def _do_one(self) -> bool:
        try:
            close_old_connections()
            found = self._job.work()
        except DATABASE_OUTAGES as error:
            if not self._is_in_outage:
                logger.warning("Could not %s, for want of the database: %s", self._job.what, error)
            self._is_in_outage = True
            return False
        except Exception:
            logger.exception("Could not %s", self._job.what)
            return False
        self._is_in_outage = False
        return found
