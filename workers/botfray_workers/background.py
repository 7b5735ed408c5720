"""A job that uses the database, repeated beside a match."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(job: Callable[[], None], seconds: float, purpose: str) -> Iterator[None]:
    """On a thread, so that a slow database never holds the referee up."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            try:
                job()
            except DatabaseError as error:
                logger.warning("Could not %s: %s", purpose, error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
