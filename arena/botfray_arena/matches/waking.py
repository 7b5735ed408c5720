"""Wakes workers. The message carries nothing, so losing or repeating it does no harm."""

import logging

from celery import current_app
from django.db import transaction

from botfray_arena.models import Match
from botfray_arena.workers import worker_slots

PLAY_TASK = "botfray.play_matches"
# A message expires after this. The next tick sends another if one is still needed.
_WAKE_LIFE_SECONDS = 30

logger = logging.getLogger(__name__)


def wake_workers(count: int = 1) -> None:
    """Sends `count` messages to the workers.

    A failure is only logged, since the tick sends more.
    """
    try:
        for _ in range(count):
            current_app.send_task(PLAY_TASK, expires=_WAKE_LIFE_SECONDS, retry=False)
    except Exception as error:
        logger.warning("Could not wake a worker: %s", error)


def wake_after_commit() -> None:
    """Wakes workers for the matches that this transaction queues, once it has committed."""
    transaction.on_commit(wake_idle_workers, robust=True)


def wake_idle_workers() -> None:
    """Wakes one idle slot for each match that is ready to be played."""
    idle = worker_slots() - Match.objects.in_slots().filter(status=Match.Status.RUNNING).count()
    ready = Match.objects.ready()
    # A dead worker's matches count as running until their leases end, which can make `idle`
    # negative. One slot is woken then.
    wake_workers(ready[: max(1, idle)].count() if idle != 0 else 0)
