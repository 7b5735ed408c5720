"""Shows a running match to spectators."""

from collections.abc import Iterator
from contextlib import contextmanager

from botfray.replays.live import PublicFeed
from botfray.v1 import replay_pb2
from botfray_arena.matches.live import publish_chunk
from botfray_arena.models import Match
from botfray_workers.background import repeating

# A match that is over sooner than this writes nothing.
PUBLISH_SECONDS = 1.0


@contextmanager
def broadcasting(match: Match) -> Iterator[PublicFeed]:
    feed, unsent = PublicFeed(), replay_pb2.ReplayChunk()

    def publish() -> None:
        unsent.MergeFrom(feed.take())
        publish_chunk(match, unsent)
        unsent.Clear()

    with repeating(publish, PUBLISH_SECONDS, "broadcast"):
        yield feed
