"""The two Celery tasks."""

from django.db import close_old_connections

from botfray_arena import tick as arena_tick
from botfray_arena.matches.claims import claim_match
from botfray_arena.matches.waking import PLAY_TASK, wake_workers
from botfray_workers.app import TICK_TASK, app
from botfray_workers.attempts import play_attempt
from botfray_workers.station import this_station

# A task ends now and then, so that Celery can replace a pool process that has grown old.
MATCHES_A_TASK = 25


@app.task(name=PLAY_TASK)
def play_matches() -> None:
    station = this_station()
    for _ in range(MATCHES_A_TASK):
        if station.is_stopping:
            return
        match = claim_match(station.name, runs_uploads=not station.upload_problem)
        if match is None:
            return
        play_attempt(match, station)
        close_old_connections()
    wake_workers()


@app.task(name=TICK_TASK)
def tick() -> None:
    close_old_connections()
    arena_tick.tick()
