"""Passes running matches from workers to spectators, through the database that both share."""

from dataclasses import dataclass
from datetime import timedelta

import zstandard
from django.utils import timezone

from botfray.v1 import replay_pb2
from botfray_arena.models import LiveChunk, Match

# A match is broadcast for up to this long after its last spectator has gone.
WATCHING_TIME = timedelta(seconds=20)


@dataclass(frozen=True)
class Broadcast:
    """What a running match has published for spectators."""

    attempt: int | None  # None unless the match is running
    chunks: list[tuple[int, replay_pb2.ReplayChunk]]  # with their ids


def publish_chunk(match: Match, chunk: replay_pb2.ReplayChunk) -> None:
    if chunk.steps:
        data = zstandard.compress(chunk.SerializeToString())
        LiveChunk.objects.create(match=match, attempt=match.attempt, data=data)


def read_broadcast(match_id: int, after: int) -> Broadcast:
    """Returns the chunks of the match's running attempt whose ids are greater than `after`.

    It also asks the match's worker to broadcast it, which it does only while someone watches.
    """
    running = Match.objects.filter(pk=match_id, status=Match.Status.RUNNING)
    attempt, watched_until = running.values_list("attempt", "watched_until").first() or (None, None)
    if attempt is None:
        return Broadcast(None, [])
    if watched_until is None or watched_until < timezone.now() + WATCHING_TIME / 2:
        running.update(watched_until=timezone.now() + WATCHING_TIME)
    rows = LiveChunk.objects.filter(match=match_id, attempt=attempt, pk__gt=after).order_by("pk")
    return Broadcast(
        attempt,
        [
            (row.pk, replay_pb2.ReplayChunk.FromString(zstandard.decompress(row.data)))
            for row in rows
        ],
    )


def watched_matches(worker: str) -> list[int]:
    """Returns the ids of the matches that this worker must broadcast."""
    watched = Match.objects.filter(watched_until__gt=timezone.now(), worker=worker)
    return list(watched.values_list("pk", flat=True))


def clear_old_broadcasts() -> None:
    """Deletes the chunks of matches that are no longer running."""
    running = Match.objects.filter(status=Match.Status.RUNNING)
    over = LiveChunk.objects.exclude(match__in=running)
    if over.exists():
        over.delete()
