"""Runs the periodic duties, in a process of their own.

Sent to a worker, they would wait behind matches, and could not run at all with the broker down,
which is just when leases and lost messages need them.
"""

import signal
import threading
import time

from django.conf import settings
from django.db import close_old_connections, connection

from botfray_arena.tick import DUTIES, tick
from botfray_workers.heartbeat import touch_heartbeat

# A list of duties that takes longer than this has hung, and beat's probe then fails.
HUNG_SECONDS = 600
_STOP_SECONDS = 5


def run_beat() -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    run_duties(stopping)


def run_duties(stopping: threading.Event) -> None:
    """Ticks each list of duties on a thread of its own, until `stopping` is set."""
    began = dict.fromkeys(DUTIES, time.monotonic())

    def repeat(name: str) -> None:
        while not stopping.is_set():
            began[name] = time.monotonic()
            close_old_connections()
            tick(name)
            stopping.wait(began[name] + settings.BOTFRAY_TICK_SECONDS - time.monotonic())
        connection.close()

    threads = [
        threading.Thread(target=repeat, args=[name], name=name, daemon=True) for name in DUTIES
    ]
    for thread in threads:
        thread.start()
    while not stopping.is_set():
        if time.monotonic() - min(began.values()) < HUNG_SECONDS + settings.BOTFRAY_TICK_SECONDS:
            touch_heartbeat(settings.BOTFRAY_DATA, "beat")
        # Waiting on the event would hold its lock, which a signal's handler needs on this thread.
        time.sleep(0.25)
    # A duty that is cut short loses only its open transaction.
    deadline = time.monotonic() + _STOP_SECONDS
    for thread in threads:
        thread.join(deadline - time.monotonic())
