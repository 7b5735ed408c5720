"""Claims matches for workers under a lease, and queues them again when an attempt ends early.

A claim raises the attempt number, and each later change is an UPDATE that is conditional on it and
on the status. So a worker that has lost its lease can change nothing.
"""

import logging
import random
from collections.abc import Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet, prefetch_related_objects
from django.utils import timezone

from botfray.referee.journal import printable
from botfray.rules.chance import fresh_seed
from botfray_arena.bots.availability import without_absent_bots
from botfray_arena.bots.benching import count_aborted_attempt
from botfray_arena.errors import logging_failure
from botfray_arena.events.outbox import publish
from botfray_arena.matches.metrics import Requeue, measure_requeue
from botfray_arena.models import Event, Match
from botfray_arena.models.matches import players_prefetch

# This share of claims begins at a later kind, picked at random, so that no kind starves.
SHARED_CLAIMS = 0.25

logger = logging.getLogger(__name__)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.BOTFRAY_LEASE_SECONDS)


def claim_match(
    worker: str,
    *,
    runs_uploads: bool = True,
    missing_runtimes: Collection[str] = (),
    games: Collection[str] | None = None,
    rng: random.Random | None = None,
    with_person: bool = False,
) -> Match | None:
    """Claims the next match that this worker can play, and returns it, or None if there is none.

    A slot gets no person's match, and `with_person` gets only those.
    """
    rng = rng or random.Random()
    start = rng.randrange(1, len(Match.SLOT_KINDS)) if rng.random() < SHARED_CLAIMS else 0
    ready = Match.objects.ready()
    if with_person:
        waiting = Match.objects.filter(status=Match.Status.QUEUED, kind=Match.Kind.HUMAN)
        ready = waiting.filter(not_before__lte=timezone.now())
        # Each worker asks every second, and a transaction would take SQLite's write lock.
        if not ready.exists():
            return None
    if games is not None:
        ready = ready.filter(game__in=games)
    if not runs_uploads:
        ready = ready.filter(has_uploads=False)
    if missing_runtimes:
        ready = ready.exclude(seats__version__runtime__in=list(missing_runtimes))
    ready = without_absent_bots(ready)
    with transaction.atomic():
        # Workers that claim together pass over each other's rows, or on SQLite take turns.
        queue = ready.select_for_update(skip_locked=True, no_key=True, of=["self"])
        queue = queue.select_related("ladder").order_by("priority", "place", "id")
        match = (queue.filter(priority__gte=start).first() if start else None) or queue.first()
        if match is None:
            return None
        match.status, match.attempt, match.worker = Match.Status.RUNNING, match.attempt + 1, worker
        match.started_at, match.lease_until = timezone.now(), lease_end()
        match.save(update_fields=["status", "attempt", "worker", "started_at", "lease_until"])
        prefetch_related_objects([match], players_prefetch())
        _reseed_for_remote_bots(match)
    return match


def _reseed_for_remote_bots(match: Match) -> None:
    """Gives a match with a remote bot a new seed.

    The bot could otherwise use what it saw in an earlier attempt, or in a match with the same seed.
    """
    if match.has_remote_bots:
        match.seed = str(fresh_seed())
        held(match).update(seed=match.seed)


def held(match: Match) -> QuerySet[Match]:
    """Returns a query set of the match's row, which is empty once this attempt has lost it."""
    return Match.objects.filter(pk=match.pk, status=Match.Status.RUNNING, attempt=match.attempt)


def renew_lease(match: Match) -> bool:
    """Extends the lease. Returns False if this attempt no longer holds the match."""
    return held(match).update(lease_until=lease_end()) > 0


def hand_back(match: Match, pause_seconds: float = 0) -> bool:
    """Puts the match back in the queue without counting an abort.

    This is for a worker that is told to stop, or a match that has to wait. Returns False if this
    attempt no longer holds the match.
    """
    later = timezone.now() + timedelta(seconds=pause_seconds)
    handed = held(match).update(status=Match.Status.QUEUED, lease_until=None, not_before=later)
    if handed:
        measure_requeue(Requeue.HANDED_BACK)
    return handed > 0


def abort_attempt(match: Match, why: str, *, had_begun: bool = True) -> bool:
    """Ends an attempt that the platform let down. The match is retried until its attempts run out.

    The abort counts towards benching its bots only if play `had_begun`, since before that no bot
    can be losing. Returns False if this attempt no longer holds the match.
    """
    return _abort(match, held(match), why, Requeue.ABORTED, had_begun)


def requeue_expired_leases() -> None:
    """Aborts the attempts whose workers have stopped renewing their leases."""
    expired = Match.objects.filter(status=Match.Status.RUNNING, lease_until__lt=timezone.now())
    for match in expired:
        why = f"The worker {match.worker} fell silent."
        with logging_failure(f"requeue match {match.pk}"):
            _abort(match, held(match) & expired, why, Requeue.LEASE_EXPIRED, had_begun=True)


@transaction.atomic
def _abort(match: Match, row: QuerySet[Match], why: str, cause: Requeue, had_begun: bool) -> bool:
    gives_up = match.aborts + 1 >= settings.BOTFRAY_MAX_ATTEMPTS
    # The pause grows, so that a short outage does not use up every attempt.
    pause = timedelta(seconds=settings.BOTFRAY_RETRY_SECONDS * 4**match.aborts)
    aborted = row.update(
        status=Match.Status.FAILED if gives_up else Match.Status.QUEUED,
        aborts=F("aborts") + 1,
        error=printable(why)[-4_000:],
        lease_until=None,
        not_before=timezone.now() + pause,
    )
    if aborted:
        logger.warning("An attempt was aborted: %s", why, extra={"match": match.pk})
        measure_requeue(cause)
        if gives_up and match.contest and match.kind in (Match.Kind.TRIAL, Match.Kind.LEAGUE):
            text = f"{match.contest}: the site could not finish match {match.pk}. Retry it."
            link, subject = match.get_absolute_url(), f"failures in contest {match.contest_id}"
            publish(
                Event.Kind.ANNOUNCEMENT, text, link, to=match.contest.organisers, subject=subject
            )
        if had_begun:
            count_aborted_attempt(match)
    return aborted > 0
