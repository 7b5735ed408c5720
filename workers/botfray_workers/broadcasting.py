"""Shows a running match to spectators."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.db import connection

from botfray.replays.live import PublicFeed
from botfray.v1 import replay_pb2
from botfray_arena.matches.live import publish_chunk
from botfray_arena.models import Match

# A match that is over sooner than this writes nothing.
PUBLISH_SECONDS = 1.0

logger = logging.getLogger(__name__)


@contextmanager
def broadcasting(match: Match) -> Iterator[PublicFeed]:
    """From a thread, so that a slow database never holds the referee up."""
    feed, done = PublicFeed(), threading.Event()

    def publish() -> None:
        unsent = replay_pb2.ReplayChunk()
        while not done.wait(PUBLISH_SECONDS):
            unsent.MergeFrom(feed.take())
            try:
                publish_chunk(match, unsent)
                unsent.Clear()
            except DatabaseError as error:
                logger.warning("Could not broadcast: %s", error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=publish, daemon=True)
    thread.start()
    try:
        yield feed
    finally:
        done.set()
        thread.join()
