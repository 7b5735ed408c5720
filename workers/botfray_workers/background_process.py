"""Keeps a worker's background process running, and is that process's program.

The jobs need threads, which the worker's own process cannot have, since it forks. So they get a
fresh interpreter, which shares no socket or lock with Celery.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

from botfray_arena.startup import long_lived_objects
from botfray_workers.context import WorkerContext, set_worker_context

CHECK_SECONDS = 1.0
_LOOK_SECONDS = 0.25
_LONGEST_PAUSE = 30.0

logger = logging.getLogger(__name__)


class BackgroundProcess:
    """The worker's side. It has no thread, so the worker calls `keep_running` now and then."""

    def __init__(self, context: WorkerContext) -> None:
        self._context = pickle.dumps(context.detached())
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopping = False
        self._start_at = self._pause = 0.0

    def keep_running(self) -> None:
        """Starts the process if it is not running, with growing pauses if it keeps ending."""
        now = time.monotonic()
        if self._is_stopping:
            return
        if self._process and (status := self._process.poll()) is not None:
            logger.warning("The background process ended (%s), and is started again.", status)
            died_young = now - self._start_at < _LONGEST_PAUSE
            self._pause = min(_LONGEST_PAUSE, self._pause * 2 + 0.5) if died_young else 0.0
            self._process, self._start_at = None, now + self._pause
        if self._process is None and now >= self._start_at:
            self._start_at = now
            command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
            try:
                # In a group of its own, it does not hear a Ctrl-C that is meant for the worker.
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
                assert self._process.stdin is not None
                with self._process.stdin as pipe:
                    pipe.write(self._context)
            except OSError as error:
                logger.warning("Could not start the background process: %s", error)
                self._start_at += _LONGEST_PAUSE

    def begin_stopping(self) -> None:
        """Lets it finish the work in hand, for as long as the worker takes to stop."""
        self._is_stopping = True
        if self._process:
            self._process.terminate()

    def kill(self) -> None:
        """Ends it at once. Leases recover the work that it had in hand."""
        self._is_stopping = True
        if self._process:
            self._process.kill()
            self._process.wait()


def _run_jobs(worker_pid: int) -> None:
    """Runs the jobs until SIGTERM, or until the worker is gone."""
    with long_lived_objects():
        import django

        django.setup()
        from botfray_workers.background import JOBS, JobThreads

        set_worker_context(pickle.load(sys.stdin.buffer))
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    jobs = [job for job in JOBS if job.most_threads] if os.getppid() == worker_pid else []
    job_threads = [JobThreads(job, stopping) for job in jobs]
    # A pipe could not show that the worker has died, since its pool would inherit the other end.
    while os.getppid() == worker_pid and any(threads.is_working for threads in job_threads):
        time.sleep(_LOOK_SECONDS)
        for threads in job_threads:
            threads.add_thread_if_busy()
    os._exit(0)


if __name__ == "__main__":
    _run_jobs(int(sys.argv[1]))
