"""Wakes workers. The message carries nothing, so losing or repeating it does no harm."""

import logging
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from botfray_arena.models import Match, Worker

PLAY_TASK = "botfray.play_matches"
# The next tick sends another if it is still needed.
_WAKE_LIFE_SECONDS = 30

logger = logging.getLogger(__name__)


def wake_workers(count: int = 1) -> None:
    """Never fails: the tick makes up for a broker that is down."""
    try:
        for _ in range(count):
            current_app.send_task(PLAY_TASK, expires=_WAKE_LIFE_SECONDS, retry=False)
    except Exception as error:
        logger.warning("Could not wake a worker: %s", error)


def wake_after_commit() -> None:
    transaction.on_commit(wake_workers)


def wake_all_after_commit() -> None:
    """For many matches at once, so that the other slots do not wait for the tick."""
    transaction.on_commit(wake_idle_workers, robust=True)


def worker_slots() -> int:
    return Worker.objects.online().aggregate(slots=Sum("slots"))["slots"] or 0


def wake_idle_workers() -> None:
    idle = worker_slots() - Match.objects.filter(status=Match.Status.RUNNING).count()
    ready = Match.objects.ready()
    # At least one, since a dead worker's matches count as running until their leases end.
    wake_workers(ready[: max(1, idle)].count() if idle != 0 else 0)


def report_worker(name: str, slots: int, upload_problem: str, **runtimes: dict[str, str]) -> None:
    """The keywords are a worker's `runtimes` and `missing_runtimes`."""
    facts = {"slots": slots, "upload_problem": upload_problem, "seen_at": timezone.now()}
    Worker.objects.update_or_create(name=name, defaults=facts | runtimes)


def forget_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()


def forget_silent_workers() -> None:
    silent = Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(hours=1))
    if silent.exists():
        silent.delete()


def upload_problem() -> str:
    """Why uploaded bots must wait, if workers are online and none of them can run one."""
    problems = list(Worker.objects.online().values_list("upload_problem", flat=True))
    return problems[0] if problems and all(problems) else ""
