"""Counts what happens to matches, in the database, so that any process can serve /metrics."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from secrets import compare_digest

from django.conf import settings
from django.db import transaction
from django.db.models import F

from botfray.referee.faults import Fault
from botfray_arena.accounts.tokens import user_of_token
from botfray_arena.models import HistogramBucket, Match, Measurement, Metric

BUCKET_SECONDS = (0.5, 1.0, 2.0, 5.0, 15.0, 60.0, 300.0, 1800.0, 7200.0)
# JSON, and so a backup, has no infinity.
_LAST_BUCKET = 1e12
_A_TICK = 5_000


class Requeue(StrEnum):
    """Why an attempt ended without a result."""

    ABORTED = "aborted"
    LEASE_EXPIRED = "lease_expired"
    HANDED_BACK = "handed_back"


def measure_result(match: Match, finished_at: datetime, faults: Sequence[Fault]) -> None:
    started_at = match.started_at or finished_at
    spans = {Metric.WAIT: started_at - match.created_at, Metric.DURATION: finished_at - started_at}
    Measurement.objects.bulk_create(
        [
            # Two machines' clocks may differ.
            Measurement(metric=metric, label=match.kind, seconds=max(0, span.total_seconds()))
            for metric, span in spans.items()
        ]
        + [Measurement(metric=Metric.FAULT, label=fault.kind.value) for fault in faults]
    )


def measure_requeue(cause: Requeue) -> None:
    Measurement.objects.create(metric=Metric.REQUEUE, label=cause)


def add_up_measurements() -> None:
    """Moves measurements into the running totals of their histogram buckets."""
    rows = list(Measurement.objects.order_by("pk")[:_A_TICK])
    if not rows:
        return
    buckets = defaultdict(list)
    for row in rows:
        up_to = next((bound for bound in BUCKET_SECONDS if row.seconds <= bound), _LAST_BUCKET)
        buckets[row.metric, row.label, up_to].append(row.seconds)
    with transaction.atomic():
        taken, _ = Measurement.objects.filter(pk__in=[row.pk for row in rows]).delete()
        if taken < len(rows):  # another tick was quicker
            transaction.set_rollback(True)
            return
        for (metric, label, up_to), spans in sorted(buckets.items()):
            bucket, _ = HistogramBucket.objects.get_or_create(
                metric=metric, label=label, up_to=up_to
            )
            HistogramBucket.objects.filter(pk=bucket.pk).update(
                count=F("count") + len(spans), seconds=F("seconds") + sum(spans)
            )


def may_read_metrics(token: str) -> bool:
    """Returns whether this is BOTFRAY_METRICS_TOKEN or the API token of a member of staff."""
    if not token:
        return False
    if compare_digest(token.encode(), settings.BOTFRAY_METRICS_TOKEN.encode()):
        return True
    user = user_of_token(token)
    return user is not None and user.is_staff
