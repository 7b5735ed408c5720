"""Lets a process work on a few requests at a time, while the rest wait in line.

Each request has a thread. With a hundred of them running, the one that holds SQLite's write lock
seldom gets the interpreter, and everybody else, the workers too, times out waiting for it.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpRequest, HttpResponse

from botfray_webui.middleware import Handler

MOST_AT_ONCE = 4
# After this a request stops counting, so that a few slow ones cannot hold up the site.
SLOW_SECONDS = 1.0


class ConcurrencyLimit:
    """Admits `most` threads at a time. One stops counting once it has run for `slow_seconds`."""

    def __init__(self, most: int, slow_seconds: float) -> None:
        self._most, self._slow_seconds = most, slow_seconds
        self._head_of_line = threading.Lock()
        self._changed = threading.Condition()
        self._slow_from: dict[int, float] = {}  # by thread
        self._waiting: set[int] = set()

    @property
    def has_line(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def turn(self) -> Iterator[None]:
        thread = threading.get_ident()
        self._waiting.add(thread)
        with self._head_of_line, self._changed:
            while len(waits := self._seconds_until_slow()) >= self._most:
                self._changed.wait(min(waits))
            self._slow_from[thread] = time.monotonic() + self._slow_seconds
            self._waiting.remove(thread)
        try:
            yield
        finally:
            with self._changed:
                del self._slow_from[thread]
                self._changed.notify()

    def _seconds_until_slow(self) -> list[float]:
        now = time.monotonic()
        return [moment - now for moment in self._slow_from.values() if moment > now]


def limit_concurrency(get_response: Handler) -> Handler:
    """Middleware that makes requests take turns.

    A request's body has arrived before its turn, and its answer is sent after, so a slow client
    holds up nobody.
    """
    limit = ConcurrencyLimit(MOST_AT_ONCE, SLOW_SECONDS)

    def in_turn(request: HttpRequest) -> HttpResponse:
        # A page that refreshes itself gives way to people who are waiting, and tries again.
        if "Botfray-Refresh" in request.headers and limit.has_line:
            return HttpResponse(status=204, headers={"Cache-Control": "no-store"})
        with limit.turn():
            return get_response(request)

    return in_turn
