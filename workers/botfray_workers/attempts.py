"""Plays one attempt at a claimed match: holds its lease, broadcasts it and records its result."""

import errno
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from time import monotonic, sleep

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

from botfray import games
from botfray.errors import MatchAbortedError
from botfray.libraries.installing import IndexUnreachableError
from botfray.referee.faults import FaultKind
from botfray.referee.match import MatchResult, play_match
from botfray.referee.players import Player, RemotePlayer, house_player
from botfray.replays.live import LiveFeed
from botfray.replays.step import Step
from botfray.rules.setup import Setup
from botfray.v1 import replay_pb2
from botfray_arena.attempts.builds import wait_for_index
from botfray_arena.attempts.claims import abort_attempt, hand_back, renew_lease
from botfray_arena.attempts.results import record_result
from botfray_arena.errors import DATABASE_OUTAGES, StorageDownError
from botfray_arena.matches.live import publish_chunk
from botfray_arena.models import Match, Version
from botfray_workers.context import WorkerContext
from botfray_workers.gateway.remote_seat import BotNotFreeError, remote_player
from botfray_workers.hosting import BuildFailedError, hosted_player
from botfray_workers.human_seat import SitePerson
from botfray_workers.spectators import is_watched

# A result waits this long for the database or the storage, before the match is played again.
RECORDING_PATIENCE_SECONDS = 60
OUTAGE_PAUSE_SECONDS = 5
INDEX_PAUSE_SECONDS = 30
OUTAGES = (*DATABASE_OUTAGES, StorageDownError)
PUBLISH_SECONDS = 1.0
STUCK_CPU_SECONDS = 30

logger = logging.getLogger(__name__)


def play_attempt(match: Match, context: WorkerContext) -> None:
    """Plays a claimed match and records its result, or else aborts it or hands it back.

    Whatever goes wrong here is the platform's fault, and costs no bot anything.
    """
    logger.info("Attempt %s at %s:%s begins.", match.attempt, match.game, match.variant)
    context.has_had_sigterm = False
    begun = threading.Event()
    try:
        _play(match, context, begun)
    except BuildFailedError:
        pass  # the failed build has already rejected the version, and cancelled this trial
    except BotNotFreeError:
        hand_back(match, pause_seconds=1)
    except IndexUnreachableError as error:
        logger.warning("%s", error)
        close_old_connections()
        wait_for_index(match, INDEX_PAUSE_SECONDS)
    except Exception as error:
        close_old_connections()
        if isinstance(error, OUTAGES) or getattr(error, "errno", None) == errno.ENOSPC:
            # The match is handed back and not aborted, so that no outage can use up its attempts.
            logger.warning("The attempt met an outage: %s", error)
            hand_back(match, OUTAGE_PAUSE_SECONDS)
        elif context.is_stopping or context.has_had_sigterm:
            hand_back(match)
        elif isinstance(error, MatchAbortedError):
            abort_attempt(match, str(error), had_begun=begun.is_set())
        else:
            logger.exception("The attempt failed")
            abort_attempt(match, f"{type(error).__name__}: {error}", had_begun=begun.is_set())


def _play(match: Match, context: WorkerContext, begun: threading.Event) -> None:
    with renewing_lease(match) as lost, ExitStack() as cleanup:
        person = SitePerson(match) if match.kind == Match.Kind.HUMAN else None

        def called_off() -> bool:
            return lost.is_set() or context.is_past_grace or bool(person and person.has_failed)

        setup = match.setup()
        players = [
            person
            if person and seat.version.bot.is_human
            else _player(seat.version, match, context, called_off, cleanup)
            for seat in match.seats.all()
        ]
        feed = cleanup.enter_context(broadcasting(match))

        def on_step(step: Step) -> None:
            begun.set()
            feed.add(step)
            if person:
                person.on_step(step)

        with person.attending() if person else nullcontext(), _watchdog(called_off) as poll:
            result = play_match(
                setup,
                players,
                int(match.seed),
                match.time_control(),
                called_off=poll,
                on_step=on_step,
                earlier=person.earlier if person else (),
            )
        if result.faults and context.has_had_sigterm:
            raise MatchAbortedError("The worker's bots may have been stopped from outside.")
        _require_sound_house_bots(match, result)
        _record_patiently(match, setup, result, called_off)


def _require_sound_house_bots(match: Match, result: MatchResult) -> None:
    """Aborts the match if a house bot had a fault, since they are part of the platform.

    The exception is a timeout in a league or a contest, whose organiser may have set a tight clock.
    """
    for fault in result.faults:
        version = match.seats.all()[fault.seat].version
        has_own_clock = match.kind == Match.Kind.LEAGUE or match.contest_id is not None
        is_fair = fault.kind == FaultKind.TIMEOUT and has_own_clock
        if version.runtime == Version.HOUSE_RUNTIME and not is_fair:
            log_tail = result.journals[fault.seat].tail()
            raise MatchAbortedError(f"{version} failed. {fault.detail}\n{log_tail}".strip())


def _record_patiently(
    match: Match, setup: Setup, result: MatchResult, called_off: Callable[[], bool]
) -> None:
    """Records the result, and keeps trying for a while if the database or the storage is down."""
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
    context: WorkerContext,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> Player | RemotePlayer:
    if version.is_remote:
        return remote_player(version, match)
    if version.is_upload:
        return hosted_player(version, match, context, called_off, cleanup)
    # The demo's copies of a house bot name it as their entry point.
    name = version.entry_point or version.bot.name
    return house_player(str(version), games.get(version.bot.game).house_bot(name))


@contextmanager
def _watchdog(called_off: Callable[[], bool]) -> Iterator[Callable[[], bool]]:
    """Aborts the match if the referee stops polling the yielded function, and keeps computing.

    The rules run on the referee's own loop, so an endless loop in them would escape its time limit
    and hold the slot for ever. Only the main thread can be interrupted, and tasks run on that.
    """

    def poll() -> bool:
        signal.setitimer(signal.ITIMER_VIRTUAL, STUCK_CPU_SECONDS, STUCK_CPU_SECONDS)
        return called_off()

    def abort(*_: object) -> None:
        raise MatchAbortedError(f"The rules ran for {STUCK_CPU_SECONDS} s without an answer.")

    if threading.current_thread() is not threading.main_thread():
        yield called_off
        return
    before = signal.signal(signal.SIGVTALRM, abort)
    try:
        poll()
        yield poll
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@contextmanager
def renewing_lease(match: Match) -> Iterator[threading.Event]:
    """Keeps renewing the match's lease. Yields an event that is set if the lease is lost."""
    lost = threading.Event()

    def renew() -> None:
        if not renew_lease(match):
            lost.set()
        # Renewals are seconds apart, and connections are what a database runs out of first.
        connection.close()

    with _repeating(renew, settings.BOTFRAY_LEASE_SECONDS / 4, "renew a lease"):
        yield lost


@contextmanager
def broadcasting(match: Match) -> Iterator[LiveFeed]:
    """Yields a feed of steps, whose public part is written to the database for spectators.

    While nobody watches, the steps are kept, so that a latecomer still gets them all.
    """
    feed, unsent = LiveFeed(), replay_pb2.ReplayChunk()

    def publish() -> None:
        unsent.MergeFrom(feed.take())
        if is_watched(match):
            publish_chunk(match, unsent)
            unsent.Clear()

    with _repeating(publish, PUBLISH_SECONDS, "broadcast"):
        yield feed


@contextmanager
def _repeating(job: Callable[[], None], seconds: float, purpose: str) -> Iterator[None]:
    """Runs a database job at intervals during the block. `purpose` names it in warnings.

    It runs on a thread, so that a slow database never holds the referee up.
    """
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            try:
                job()
            except DatabaseError as error:
                logger.warning("Could not %s: %s", purpose, error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
