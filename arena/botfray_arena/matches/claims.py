"""A worker's hold on a match.

Each change is an UPDATE that is conditional on the status and the attempt number. So two workers
never hold one match, and one that has lost its lease can change nothing.
"""

import logging
import random
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from botfray.referee.journal import printable
from botfray_arena.bots.benching import count_aborted_attempt
from botfray_arena.models import Match

# This share of claims goes to a waiting kind picked at random, so that no kind starves.
SHARED_CLAIMS = 0.25
# Workers that claim together pick among this many of the first matches, and seldom collide.
_CONTENDERS = 8

logger = logging.getLogger(__name__)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.BOTFRAY_LEASE_SECONDS)


def claim_match(
    worker: str, *, runs_uploads: bool = True, rng: random.Random | None = None
) -> Match | None:
    """The next match to play, now held by this worker. None if there is nothing for it."""
    rng = rng or random.Random()
    kinds = list(Match.Kind)
    if rng.random() < SHARED_CLAIMS:
        rng.shuffle(kinds)
    ready = Match.objects.filter(status=Match.Status.QUEUED, not_before__lte=timezone.now())
    if not runs_uploads:
        ready = ready.filter(has_uploads=False)
    for kind in kinds:
        line = ready.filter(kind=kind).order_by("place", "id").values_list("id", "attempt")
        while heads := list(line[:_CONTENDERS]):
            for match_id, attempt in [heads[0], *rng.sample(heads[1:], min(2, len(heads) - 1))]:
                if ready.filter(pk=match_id, attempt=attempt).update(
                    status=Match.Status.RUNNING,
                    attempt=attempt + 1,
                    worker=worker,
                    started_at=timezone.now(),
                    lease_until=_lease_end(),
                ):
                    match = Match.objects.with_players().get(pk=match_id)
                    # Not as read: by now the lease may have passed to another worker.
                    match.attempt = attempt + 1
                    return match
    return None


def held(match: Match) -> QuerySet[Match]:
    """The match's row, for as long as this attempt holds it."""
    return Match.objects.filter(pk=match.pk, status=Match.Status.RUNNING, attempt=match.attempt)


def renew_lease(match: Match) -> bool:
    return held(match).update(lease_until=_lease_end()) > 0


def hand_back(match: Match) -> bool:
    """For a worker that is told to stop. It does not count as an aborted attempt."""
    return held(match).update(status=Match.Status.QUEUED, lease_until=None) > 0


def abort_attempt(match: Match, why: str) -> bool:
    """The platform failed, so the match is played again, until its attempts run out."""
    return _abort(match, held(match), why)


def requeue_expired_leases() -> None:
    expired = Match.objects.filter(status=Match.Status.RUNNING, lease_until__lt=timezone.now())
    for match in expired:
        _abort(match, held(match) & expired, f"The worker {match.worker} fell silent.")


@transaction.atomic
def _abort(match: Match, row: QuerySet[Match], why: str) -> bool:
    gives_up = match.aborts + 1 >= settings.BOTFRAY_MAX_ATTEMPTS
    # Growing pauses, so that a short outage does not use up every attempt.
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
        count_aborted_attempt(match)
    return aborted > 0
