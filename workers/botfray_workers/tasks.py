"""The one Celery task, which plays matches."""

import logging

from django.db import close_old_connections

from botfray_arena.attempts.claims import claim_match
from botfray_arena.matches.waking import PLAY_TASK, wake_workers
from botfray_workers.app import app
from botfray_workers.attempts import OUTAGES, play_attempt
from botfray_workers.context import WorkerContext, worker_context
from botfray_workers.logs import logging_for_match

# A task ends now and then, so that Celery can replace a pool process that has grown old.
MATCHES_A_TASK = 25

logger = logging.getLogger(__name__)


@app.task(name=PLAY_TASK)
def play_matches() -> None:
    """Plays queued matches until none is left, or until it is time to pass on to a new task."""
    try:
        if all(_play_next(worker_context()) for _ in range(MATCHES_A_TASK)):
            wake_workers()
    except OUTAGES as error:
        # A match that could not be handed back is requeued when its lease ends.
        logger.warning("Could not use the database: %s", error)


def _play_next(context: WorkerContext) -> bool:
    """Claims a match and plays it. Returns False if there is none, or the worker is stopping."""
    if context.is_stopping:
        return False
    close_old_connections()
    match = claim_match(context.name, **context.abilities)
    if match is not None:
        with logging_for_match(match.pk):
            play_attempt(match, context)
    return match is not None
