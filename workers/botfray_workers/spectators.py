"""Tells a worker's slots which of their matches have spectators.

The background process asks the database for them all, and touches a file for each watched match. So
a match that nobody watches costs no query of its own.
"""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from botfray_arena.matches.live import watched_matches
from botfray_arena.models import Match
from botfray_workers.context import worker_context

_FORGET_SECONDS = 5


def _folder() -> Path:
    return Path(settings.BOTFRAY_DATA, "watched")


def note_watched_matches() -> bool:
    """Touches a file for each of this worker's watched matches, and deletes the stale ones.

    Returns False, so that this background job runs once for each poll.
    """
    _folder().mkdir(exist_ok=True)
    for match in watched_matches(worker_context().name):
        (_folder() / str(match)).touch()
    # Another worker on this machine may be clearing the same folder.
    for file in _folder().iterdir():
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > _FORGET_SECONDS:
                file.unlink()
    return False


def is_watched(match: Match) -> bool:
    return (_folder() / str(match.pk)).exists()
