"""The two Celery tasks."""

import logging

from django.conf import settings
from django.db import close_old_connections

from botfray_arena import tick as arena_tick
from botfray_arena.matches.claims import claim_match
from botfray_arena.matches.waking import PLAY_TASK, wake_workers
from botfray_workers.app import TICK_TASK, app
from botfray_workers.attempts import OUTAGES, play_attempt
from botfray_workers.logs import logging_for_match
from botfray_workers.pulse import show_pulse
from botfray_workers.station import Station, this_station

# A task ends now and then, so that Celery can replace a pool process that has grown old.
MATCHES_A_TASK = 25

logger = logging.getLogger(__name__)


@app.task(name=PLAY_TASK)
def play_matches() -> None:
    try:
        if all(_play_next(this_station()) for _ in range(MATCHES_A_TASK)):
            wake_workers()
    except OUTAGES as error:
        # A match that could not be handed back is requeued when its lease ends.
        logger.warning("Could not use the database: %s", error)


def _play_next(station: Station) -> bool:
    if station.is_stopping:
        return False
    close_old_connections()
    match = claim_match(
        station.name,
        runs_uploads=not station.upload_problem,
        missing_runtimes=station.missing_runtimes,
    )
    if match is not None:
        with logging_for_match(match.pk):
            play_attempt(match, station)
    return match is not None


@app.task(name=TICK_TASK)
def tick() -> None:
    show_pulse(settings.BOTFRAY_DATA, "beat")
    close_old_connections()
    arena_tick.tick()
