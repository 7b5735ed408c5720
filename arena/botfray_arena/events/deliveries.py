"""Claims deliveries under a lease, and records how each attempt went.

A claim raises `attempt` and moves `due_at` to the end of the lease, so the delivery of a worker
that died simply comes due again. An outcome counts only if its attempt is still the latest.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone

from botfray_arena.models import Delivery, User

# It is longer than the time limit of any attempt, so it is never renewed.
LEASE = timedelta(minutes=1)
PAUSES = [timedelta(seconds=each) for each in (10, 60, 300, 1800, 7200, 18_000, 36_000)]
MAX_ATTEMPTS = len(PAUSES) + 1
# One person's webhooks get no more of the workers' threads than this, however many they make.
CALLS_A_CREATOR = 2
# The outcome of a delivery for as long as an attempt holds it.
SENDING = "It is being sent."

_LONGEST_ASKED_PAUSE = timedelta(hours=1)
_CANDIDATES = 10


@dataclass(frozen=True)
class DeliveryResult:
    """How an attempt went. `words` are ours, and never the receiver's."""

    words: str
    is_sent: bool = False
    is_final: bool = False  # another attempt would go the same way
    asked_pause: timedelta = timedelta()


def claim_mail() -> Delivery | None:
    """Takes the mail that has been due for longest, if any is."""
    due = _due().filter(webhook=None)
    # Looking takes no lock, so an idle worker never holds up SQLite's writers.
    for pk in list(due.values_list("pk", flat=True)[:_CANDIDATES]):
        with transaction.atomic():
            if _lock(due, pk) and (claimed := _take(pk)):
                return claimed
    return None


def claim_call() -> Delivery | None:
    """Takes the call that has been due for longest, of a webhook that is not being called."""
    if not _due().filter(webhook__isnull=False).exists():
        return None  # Building the next query would be most of what an idle worker costs.
    for pk, creator in list(_free_calls().values_list("pk", "webhook__creator")[:_CANDIDATES]):
        with transaction.atomic():
            # Claims for one creator take turns, so that each sees the calls that others have begun.
            is_ours = _lock(User.objects.all(), creator) and _lock(_free_calls(), pk)
            if is_ours and (claimed := _take(pk)):
                return claimed
    return None


def _pending() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Delivery.Status.PENDING)


def _due() -> QuerySet[Delivery]:
    return _pending().filter(due_at__lte=timezone.now()).order_by("due_at", "pk")


def _free_calls() -> QuerySet[Delivery]:
    begun = _pending().filter(due_at__gt=timezone.now(), outcome=SENDING, webhook__isnull=False)
    counted = begun.values("webhook__creator").annotate(calls=Count("pk"))
    busy = counted.filter(calls__gte=CALLS_A_CREATOR).values("webhook__creator")
    due = _due().filter(webhook__isnull=False)
    return due.exclude(webhook__in=begun.values("webhook")).exclude(webhook__creator__in=busy)


def _lock(rows: QuerySet[Delivery] | QuerySet[User], pk: int) -> bool:
    """Locks a row if it is still among `rows`. It never waits, and so cannot deadlock."""
    return rows.select_for_update(skip_locked=True, no_key=True, of=["self"]).filter(pk=pk).exists()


def _take(pk: int) -> Delivery | None:
    row, now = Delivery.objects.filter(pk=pk), timezone.now()
    lost = "The worker stopped during the last attempt."
    if row.filter(attempt__gte=MAX_ATTEMPTS).update(status=Delivery.Status.FAILED, outcome=lost):
        return None
    row.update(attempt=F("attempt") + 1, due_at=now + LEASE, tried_at=now, outcome=SENDING)
    related = ("event__contest", "user", "webhook__account", "webhook__creator")
    return row.select_related(*related).get()


@transaction.atomic
def record_outcome(claimed: Delivery, outcome: DeliveryResult) -> bool:
    """Ends an attempt, and plans any next one. Returns False if the attempt had lost its lease."""
    now = timezone.now()
    asked = min(outcome.asked_pause, _LONGEST_ASKED_PAUSE)
    status, due_at = Delivery.Status.PENDING, now
    if outcome.is_sent:
        status = Delivery.Status.SENT
    elif outcome.is_final or claimed.attempt >= MAX_ATTEMPTS:
        status = Delivery.Status.FAILED
    else:
        due_at += max(PAUSES[claimed.attempt - 1], asked)
    held = _pending().filter(pk=claimed.pk, attempt=claimed.attempt)
    if not held.update(status=status, due_at=due_at, outcome=outcome.words[:300]):
        return False
    if claimed.webhook_id:
        # Its other calls go to the back of the line, so that a long backlog delays no other
        # webhook. A receiver that is failing also gets a rest.
        turn = now + (max(PAUSES[0], asked) if due_at > now else timedelta())
        others = _pending().filter(webhook=claimed.webhook_id, due_at__lt=turn)
        others = others.exclude(outcome=SENDING).select_for_update(skip_locked=True, no_key=True)
        Delivery.objects.filter(pk__in=others.values("pk")).update(due_at=turn)
    return True


def next_attempt_at(delivery: Delivery) -> datetime | None:
    """Returns when a delivery is due, unless it is over or is being sent."""
    is_waiting = delivery.status == Delivery.Status.PENDING and delivery.outcome != SENDING
    return delivery.due_at if is_waiting else None
