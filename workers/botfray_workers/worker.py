"""Runs a prefork Celery worker, which reports itself to the database."""

import logging
import os
import warnings
from contextlib import suppress
from typing import Any

from celery import bootsteps, signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections

from botfray_arena.matches.waking import forget_worker, report_worker
from botfray_workers.app import app
from botfray_workers.pulse import show_pulse
from botfray_workers.station import this_station

logger = logging.getLogger(__name__)


def run_worker(slots: int) -> int:
    station = this_station()
    if station.upload_problem:
        logger.warning("%s", station.upload_problem)
    elif station.sandbox is None:
        logger.warning("Uploaded bots run with no sandbox, and can do all that this user can.")
    for absence in station.missing_runtimes.values():
        logger.warning("%s", absence)

    def report() -> None:
        show_pulse(settings.BOTFRAY_DATA, "worker")
        try:
            report_worker(
                station.name,
                slots,
                station.upload_problem,
                runtimes=station.runtimes,
                missing_runtimes=station.missing_runtimes,
            )
        except DatabaseError as error:
            logger.warning("Could not report to the database: %s", error)
        finally:
            # This process forks, and a connection does not survive that.
            connections.close_all()

    class Heartbeat(bootsteps.StartStopStep):
        requires = ("celery.worker.components:Timer",)

        def start(self, parent: Any) -> None:
            report()
            parent.timer.call_repeatedly(settings.BOTFRAY_LEASE_SECONDS / 4, report)

    signals.worker_shutting_down.connect(lambda **_: station.begin_stopping(), weak=False)
    app.steps["worker"].add(Heartbeat)
    # Root is a supported way to run: the sandbox then gives each bot a user of its own.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    worker = app.Worker(
        hostname=f"botfray@{station.name}",
        pool_cls="prefork",
        concurrency=slots,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    try:
        worker.start()
    finally:
        if os.getpid() == station.pid:
            with suppress(DatabaseError):
                forget_worker(station.name)
    return worker.exitcode or 0
