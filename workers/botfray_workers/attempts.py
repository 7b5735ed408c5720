"""One attempt at a claimed match."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

from botfray import games
from botfray.bundles.runtimes import RUNTIMES
from botfray.referee.faults import MatchAbortedError
from botfray.referee.match import play_match
from botfray.referee.players import LocalPlayer, Player, house_player
from botfray_arena.matches.claims import abort_attempt, hand_back, renew_lease
from botfray_arena.matches.results import record_result
from botfray_arena.models import Match, Version
from botfray_workers.broadcasting import broadcasting
from botfray_workers.bundle_cache import cached_bundle
from botfray_workers.sandbox.player import SandboxedPlayer
from botfray_workers.station import Station

logger = logging.getLogger(__name__)


def play_attempt(match: Match, station: Station) -> None:
    """Whatever goes wrong here is the platform's fault, and costs no bot anything."""
    try:
        with _renewing_lease(match) as lost, ExitStack() as cleanup:
            setup = match.setup()
            players = [_player(seat.version, station, cleanup) for seat in match.seats.all()]
            feed = cleanup.enter_context(broadcasting(match))
            result = play_match(
                setup,
                players,
                int(match.seed),
                match.time_control(),
                called_off=lambda: lost.is_set() or station.must_leave,
                on_step=feed.add,
            )
            record_result(match, setup, result)
    except Exception as error:
        close_old_connections()
        if station.is_stopping:
            hand_back(match)
        elif isinstance(error, MatchAbortedError):
            abort_attempt(match, str(error))
        else:
            logger.exception("The attempt failed", extra={"match": match.pk})
            abort_attempt(match, f"{type(error).__name__}: {error}")


def _player(version: Version, station: Station, cleanup: ExitStack) -> Player:
    if not version.is_upload:
        # The demo's copies of a house bot name it as their entry point.
        name = version.entry_point or version.bot.name
        return house_player(str(version), games.get(version.bot.game).house_bot(name))
    folder = cleanup.enter_context(cached_bundle(version.bundle))
    command = RUNTIMES[version.runtime].command(version.entry_point)
    if station.sandbox is not None:
        return SandboxedPlayer(str(version), station.sandbox, folder, command)
    if not settings.BOTFRAY_TRUST_UPLOADS:
        raise MatchAbortedError(station.upload_problem)
    return LocalPlayer(str(version), command, folder, {"PATH": os.defpath})


@contextmanager
def _renewing_lease(match: Match) -> Iterator[threading.Event]:
    """Yields an event that is set once the match is no longer this attempt's."""
    lost, done = threading.Event(), threading.Event()

    def renew() -> None:
        while not done.wait(settings.BOTFRAY_LEASE_SECONDS / 4):
            try:
                if not renew_lease(match):
                    lost.set()
            except DatabaseError as error:
                logger.warning("Could not renew a lease: %s", error, extra={"match": match.pk})
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield lost
    finally:
        done.set()
        thread.join()
