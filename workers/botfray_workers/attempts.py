"""One attempt at a claimed match."""

import errno
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic, sleep

from django.conf import settings
from django.db import close_old_connections, connection

from botfray import games
from botfray.referee.faults import FaultKind, MatchAbortedError
from botfray.referee.match import MatchResult, play_match
from botfray.referee.players import DistantPlayer, Player, house_player
from botfray.replays.step import Step
from botfray.rules.setup import Setup
from botfray_arena.errors import DATABASE_OUTAGES, StorageDownError
from botfray_arena.matches.claims import abort_attempt, hand_back, renew_lease
from botfray_arena.matches.results import record_result
from botfray_arena.models import Match, Version
from botfray_workers.background import repeating
from botfray_workers.broadcasting import broadcasting
from botfray_workers.gateway.remote_seat import BotNotFreeError, remote_player
from botfray_workers.hosting import BuildFailedError, hosted_player
from botfray_workers.station import Station

# A result waits this long for the database or the storage, before the match is played again.
RECORDING_PATIENCE_SECONDS = 60
OUTAGE_PAUSE_SECONDS = 5
OUTAGES = (*DATABASE_OUTAGES, StorageDownError)

logger = logging.getLogger(__name__)


def play_attempt(match: Match, station: Station) -> None:
    """Whatever goes wrong here is the platform's fault, and costs no bot anything."""
    logger.info("Attempt %s at %s:%s begins.", match.attempt, match.game, match.variant)
    station.has_had_sigterm = False
    begun = threading.Event()
    try:
        _play(match, station, begun)
    except BuildFailedError:
        pass  # which has rejected the version, and cancelled this trial
    except BotNotFreeError:
        hand_back(match, pause_seconds=1)
    except Exception as error:
        close_old_connections()
        if isinstance(error, OUTAGES) or getattr(error, "errno", None) == errno.ENOSPC:
            # Not an abort, so that no outage is long enough to use up a match's attempts.
            logger.warning("The attempt met an outage: %s", error)
            hand_back(match, OUTAGE_PAUSE_SECONDS)
        elif station.is_stopping or station.has_had_sigterm:
            hand_back(match)
        elif isinstance(error, MatchAbortedError):
            abort_attempt(match, str(error), had_begun=begun.is_set())
        else:
            logger.exception("The attempt failed")
            abort_attempt(match, f"{type(error).__name__}: {error}", had_begun=begun.is_set())


def _play(match: Match, station: Station, begun: threading.Event) -> None:
    with _renewing_lease(match) as lost, ExitStack() as cleanup:

        def called_off() -> bool:
            return lost.is_set() or station.must_leave

        setup = match.setup()
        players = [
            _player(seat.version, match, station, called_off, cleanup) for seat in match.seats.all()
        ]
        feed = cleanup.enter_context(broadcasting(match))

        def on_step(step: Step) -> None:
            begun.set()
            feed.add(step)

        result = play_match(
            setup,
            players,
            int(match.seed),
            match.time_control(),
            called_off=called_off,
            on_step=on_step,
        )
        if result.faults and station.has_had_sigterm:
            raise MatchAbortedError("The worker's bots may have been stopped from outside.")
        _require_sound_house_bots(match, result)
        _record_patiently(match, setup, result, called_off)


def _require_sound_house_bots(match: Match, result: MatchResult) -> None:
    """They are part of the platform. Only an organiser's tight clock is a fair way to lose one."""
    for fault in result.faults:
        version = match.seats.all()[fault.seat].version
        is_fair = fault.kind == FaultKind.TIMEOUT and match.kind == Match.Kind.LEAGUE
        if version.runtime == Version.HOUSE_RUNTIME and not is_fair:
            last_words = result.journals[fault.seat].tail()
            raise MatchAbortedError(f"{version} failed. {fault.detail}\n{last_words}".strip())


def _record_patiently(
    match: Match, setup: Setup, result: MatchResult, called_off: Callable[[], bool]
) -> None:
    deadline = monotonic() + RECORDING_PATIENCE_SECONDS
    while True:
        try:
            # The connection has lain idle during the match, and may have broken.
            close_old_connections()
            if record_result(match, setup, result):
                logger.info("Finished after %s decisions.", result.decisions)
            return
        except OUTAGES:
            if called_off() or monotonic() > deadline:
                raise
            sleep(1)


def _player(
    version: Version,
    match: Match,
    station: Station,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> Player | DistantPlayer:
    if version.is_remote:
        return remote_player(version, match)
    if version.is_upload:
        return hosted_player(version, match, station, called_off, cleanup)
    # The demo's copies of a house bot name it as their entry point.
    name = version.entry_point or version.bot.name
    return house_player(str(version), games.get(version.bot.game).house_bot(name))


@contextmanager
def _renewing_lease(match: Match) -> Iterator[threading.Event]:
    """Yields an event that is set once the match is no longer this attempt's."""
    lost = threading.Event()

    def renew() -> None:
        if not renew_lease(match):
            lost.set()
        # Renewals are seconds apart, and connections are what a database runs out of first.
        connection.close()

    with repeating(renew, settings.BOTFRAY_LEASE_SECONDS / 4, "renew a lease"):
        yield lost
