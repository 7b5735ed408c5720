"""Runs a prefork Celery worker, which reports itself to the database."""

import logging
import multiprocessing
import os
import tempfile
import threading
import warnings
from contextlib import suppress
from typing import Any

import psutil
from celery import bootsteps, signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connections

from botfray_arena.account_deletion import erased_accounts
from botfray_arena.attempts.claims import hand_back
from botfray_arena.errors import logging_failure
from botfray_arena.models import Match
from botfray_arena.workers import forget_worker, report_worker
from botfray_workers.app import app
from botfray_workers.background_process import CHECK_SECONDS, BackgroundProcess
from botfray_workers.bundle_cache import drop_unused_bundles
from botfray_workers.context import WorkerContext, worker_context
from botfray_workers.heartbeat import touch_heartbeat
from botfray_workers.pool import MatchPool

# After its grace, a stopping worker waits this long for its pool, and then kills it.
STOP_SECONDS = 10
# It then waits this long for the database. Leases recover what it could not hand back.
_SIGN_OFF_SECONDS = 5

logger = logging.getLogger(__name__)


def run_worker(slots: int) -> int:
    """Plays up to `slots` matches at a time until it is stopped, and returns an exit status."""
    # Shared memory needs a file for a moment. By default that is in a folder that is made once in
    # /tmp, and so may have been cleaned away when it is next needed.
    multiprocessing.current_process()._config["tempdir"] = tempfile.gettempdir()  # type: ignore[attr-defined]
    context = worker_context()
    if context.upload_problem:
        logger.warning("%s", context.upload_problem)
    elif context.sandbox is None:
        logger.warning("Uploaded bots run with no sandbox, and can do all that this user can.")
    for absence in context.missing_runtimes.values():
        logger.warning("%s", absence)

    erased = 0

    def report() -> None:
        nonlocal erased
        touch_heartbeat(settings.BOTFRAY_DATA, "worker")
        try:
            report_worker(
                context.name,
                slots,
                context.upload_problem,
                games=context.games,
                runtimes=context.runtimes,
                missing_runtimes=context.missing_runtimes,
            )
            if (count := erased_accounts()) != erased:
                with logging_failure("clear the cache"):
                    drop_unused_bundles()
                erased = count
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

        def close(self, parent: Any) -> None:
            shutdown.begin()  # whatever the cause, which need not be a signal

    class Background(bootsteps.StartStopStep):
        requires = ("celery.worker.components:Timer", "celery.worker.components:Pool")

        def start(self, parent: Any) -> None:
            background.keep_running()
            parent.timer.call_repeatedly(CHECK_SECONDS, background.keep_running)

    background = BackgroundProcess(context)
    shutdown = _Shutdown(context, background)
    signals.worker_shutting_down.connect(lambda how, **_: shutdown.begin(how == "Cold"), weak=False)
    app.steps["worker"].update([Heartbeat, Background])
    # Root is a supported way to run: the sandbox then gives each bot a user of its own.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    worker = app.Worker(
        hostname=f"botfray@{context.name}",
        pool_cls=MatchPool,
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
        if os.getpid() == context.pid:
            background.kill()
            _sign_off(context)
    return worker.exitcode or 0


class _Shutdown:
    """Ends a stopping worker by a deadline, since Celery would wait for its pool for ever."""

    def __init__(self, context: WorkerContext, background: BackgroundProcess) -> None:
        self._context, self._background = context, background
        self._hurry = threading.Event()

    def begin(self, at_once: bool = False) -> None:
        if not self._context.is_stopping:
            self._context.begin_stopping()
            self._background.begin_stopping()
            threading.Thread(target=self._enforce, name="shutdown", daemon=True).start()
        if at_once:
            self._hurry.set()

    def _enforce(self) -> None:
        if not self._hurry.wait(settings.BOTFRAY_STOP_GRACE_SECONDS + STOP_SECONDS):
            logger.warning("The worker's pool did not stop in time, and is killed.")
        # Parents come first, so that no referee lives to blame a bot for dying.
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        signing_off = threading.Thread(target=_sign_off, args=[self._context], daemon=True)
        signing_off.start()
        signing_off.join(_SIGN_OFF_SECONDS)
        os._exit(0)


def _sign_off(context: WorkerContext) -> None:
    """Hands back the matches of any process that was killed, and leaves the list of workers."""
    with suppress(DatabaseError):
        for match in Match.objects.filter(status=Match.Status.RUNNING, worker=context.name):
            hand_back(match)
        forget_worker(context.name)
