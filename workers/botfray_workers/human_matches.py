"""Plays each person's match in a process of its own, beside the slots.

A person may think for minutes. In a slot, that would hold up ladders and leagues.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import django
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from botfray_arena.startup import long_lived_objects
from botfray_workers.context import WorkerContext, worker_context

# On a busy machine the process can take longer than a lease to start, so we renew that meanwhile.
_STARTUP_SECONDS = 300


def host_next_match() -> bool:
    """Claims a person's match and waits for it to end. Returns False if there is none."""
    # The match's process runs this module too, before Django is set up.
    from botfray_arena.attempts.claims import abort_attempt, claim_match, renew_lease

    context = worker_context()
    if (match := claim_match(context.name, with_person=True, **context.abilities)) is None:
        return False
    command = [sys.executable, "-P", "-m", __name__, str(match.pk), str(match.attempt)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.stdin is not None
        pickle.dump(context, process.stdin)
        # The pipe stays open, so that the process can tell when this one has gone.
        process.stdin.flush()
        started_by = time.monotonic() + _STARTUP_SECONDS
        while time.monotonic() < started_by and process.poll() is None:
            with suppress(DatabaseError):
                renew_lease(match)
            connection.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(settings.BOTFRAY_LEASE_SECONDS / 4)
        if status := process.wait():
            abort_attempt(match, f"The match's process ended with status {status}.")
    return True


def _play(match_id: int, attempt: int) -> None:
    with long_lived_objects():
        django.setup()
        from botfray_arena.models import Match
        from botfray_workers.attempts import play_attempt
        from botfray_workers.logs import logging_for_match

    context: WorkerContext = pickle.load(sys.stdin.buffer)

    def stop_with_the_worker() -> None:
        os.read(sys.stdin.fileno(), 1)
        context.begin_stopping(grace=0)

    threading.Thread(target=stop_with_the_worker, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: context.note_sigterm())
    claimed = Match.objects.filter(pk=match_id, attempt=attempt, status=Match.Status.RUNNING)
    if match := claimed.with_players().first():
        with logging_for_match(match.pk):
            play_attempt(match, context)


if __name__ == "__main__":
    _play(*map(int, sys.argv[1:]))
