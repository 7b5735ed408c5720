"""Celery's prefork pool, whose processes belong to their worker whether forked or spawned."""

import signal
from typing import Any

import billiard.pool
import django
from celery.concurrency import asynpool, prefork

from botfray_workers.app import app
from botfray_workers.station import Station, share_station, this_station


def _start_process(station: Station, hostname: str) -> None:
    django.setup()
    share_station(station)
    # The copy of the app that Celery gives a spawned process has lost its broker and its queue.
    prefork.process_initializer(app, hostname)


class _Process(billiard.pool.Worker):
    def workloop(self, *args: Any, **options: Any) -> Any:
        """Outlives a SIGTERM that is sent to the whole worker, and lets the main process stop it.

        A process that died of it would abandon its match, and could leave the pool's locks held.
        """
        # A handler, since bots would inherit SIG_IGN.
        usual = signal.signal(signal.SIGTERM, lambda *_: this_station().note_sigterm())
        try:
            return super().workloop(*args, **options)
        finally:
            signal.signal(signal.SIGTERM, usual)


class _AsyncProcess(_Process, asynpool.Worker):
    pass


class _BlockingPool(billiard.pool.Pool):
    Worker = _Process

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **_with_station(options))


class _AsyncPool(asynpool.AsynPool):
    Worker = _AsyncProcess

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **_with_station(options))


def _with_station(options: dict[str, Any]) -> dict[str, Any]:
    _app, hostname = options["initargs"]
    return options | {"initializer": _start_process, "initargs": (this_station(), hostname)}


class MatchPool(prefork.TaskPool):
    # Celery uses the first with Redis, and the second with files.
    Pool = _AsyncPool
    BlockingPool = _BlockingPool
