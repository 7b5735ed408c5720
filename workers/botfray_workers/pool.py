"""Celery's prefork pool, changed so that its processes share the worker's context.

That holds whether they are forked or spawned.
"""

import signal
from typing import Any

import billiard.pool
import django
from celery.concurrency import asynpool, prefork

from botfray_workers.app import app
from botfray_workers.context import WorkerContext, set_worker_context, worker_context


def _start_process(context: WorkerContext, hostname: str) -> None:
    django.setup()
    set_worker_context(context)
    # The copy of the app that Celery gives a spawned process has lost its broker and its queue.
    prefork.process_initializer(app, hostname)


class _Process(billiard.pool.Worker):
    def workloop(self, *args: Any, **options: Any) -> Any:
        """Runs tasks and survives SIGTERM, so that only the main process decides when to stop.

        A process that died of a SIGTERM sent to the whole worker would abandon its match, and could
        leave the pool's locks held.
        """
        # The signal is handled and not ignored, since bots would inherit SIG_IGN.
        usual = signal.signal(signal.SIGTERM, lambda *_: worker_context().note_sigterm())
        try:
            return super().workloop(*args, **options)
        finally:
            signal.signal(signal.SIGTERM, usual)


class _AsyncProcess(_Process, asynpool.Worker):
    pass


class _BlockingPool(billiard.pool.Pool):
    Worker = _Process

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **_with_context(options))


class _AsyncPool(asynpool.AsynPool):
    Worker = _AsyncProcess

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **_with_context(options))


def _with_context(options: dict[str, Any]) -> dict[str, Any]:
    _app, hostname = options["initargs"]
    return options | {"initializer": _start_process, "initargs": (worker_context(), hostname)}


class MatchPool(prefork.TaskPool):
    # Celery uses the first with Redis, and the second with files.
    Pool = _AsyncPool
    BlockingPool = _BlockingPool
