"""Celery beat."""

from typing import Any

from celery.beat import Scheduler

from botfray_workers.app import app


class InlineScheduler(Scheduler):
    """Runs the tick in beat's own process.

    Sent to a worker, it would wait behind matches, and could not run at all with the broker down,
    which is just when leases and lost messages need it.
    """

    producer: Any = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        self.app.tasks[entry.task].run()


def run_beat() -> None:
    app.Beat(quiet=True, max_interval=1, redirect_stdouts=False).run()
