"""Serves the health probes, and /metrics for Prometheus.

Each metric is the whole site's, whichever process answers.
"""

from collections.abc import Iterator
from functools import cache

from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric as Family
from prometheus_client.registry import Collector

from botfray.referee.faults import FaultKind
from botfray_arena.matches.metrics import BUCKET_SECONDS, Requeue, may_read_metrics
from botfray_arena.models import HistogramBucket, Ladder, Match, Metric
from botfray_arena.workers import worker_slots
from botfray_webui.middleware import Handler


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    """Answers 200 once the database is up and prepared. The broker and the storage may be down."""
    try:
        is_migrated = _migrations() <= MigrationRecorder(connection).applied_migrations().keys()
        problem = "" if is_migrated and Ladder.objects.exists() else "not prepared"
    except DatabaseError:
        problem = "no database"
    return HttpResponse(f"{problem or 'ok'}\n", "text/plain", status=503 if problem else 200)


@cache
def _migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


def metrics(request: HttpRequest) -> HttpResponse:
    if not may_read_metrics(
        request.headers.get("Authorization", "").removeprefix("Bearer ").strip()
    ):
        advice = "Send `Authorization: Bearer` with BOTFRAY_METRICS_TOKEN or a staff API token.\n"
        return HttpResponse(advice, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_SiteCollector()), CONTENT_TYPE_LATEST)


class _SiteCollector(Collector):
    def collect(self) -> Iterator[Family]:
        yield from _queue()
        totals = list(HistogramBucket.objects.all())
        yield _histogram(Metric.WAIT, "From queueing to the attempt that finished.", totals)
        yield _histogram(Metric.DURATION, "Duration of the attempt that finished.", totals)
        yield _counter(Metric.FAULT, "Forfeits.", "kind", list(FaultKind), totals)
        yield _counter(Metric.REQUEUE, "Attempts with no result.", "cause", list(Requeue), totals)


def _queue() -> Iterator[Family]:
    now = timezone.now()
    queues = Match.objects.ready().values_list("kind").annotate(Count("pk"), Min("created_at"))
    found = {kind: (count, oldest) for kind, count, oldest in queues}
    backlog = GaugeMetricFamily("botfray_backlog", "Matches ready to play.", labels=["kind"])
    age = GaugeMetricFamily(
        "botfray_backlog_age_seconds", "Age of the oldest ready match.", labels=["kind"]
    )
    for kind in map(str, Match.SLOT_KINDS):
        count, oldest = found.get(kind, (0, now))
        backlog.add_metric([kind], count)
        age.add_metric([kind], (now - oldest).total_seconds())
    yield from (backlog, age)
    for status in (Match.Status.RUNNING, Match.Status.FAILED):
        count = Match.objects.filter(status=status).count()
        yield GaugeMetricFamily(f"botfray_matches_{status}", f"Matches that are {status}.", count)
    yield GaugeMetricFamily("botfray_worker_slots", "Slots of the workers online.", worker_slots())


def _histogram(metric: Metric, meaning: str, totals: list[HistogramBucket]) -> Family:
    family = HistogramMetricFamily(f"botfray_match_{metric}_seconds", meaning, labels=["kind"])
    for kind in map(str, Match.SLOT_KINDS):
        own = [each for each in totals if (each.metric, each.label) == (metric, kind)]
        buckets = [
            (str(bound), sum(each.count for each in own if each.up_to <= bound))
            for bound in BUCKET_SECONDS
        ]
        everything = ("+Inf", sum(each.count for each in own))
        family.add_metric([kind], [*buckets, everything], sum(each.seconds for each in own))
    return family


def _counter(
    metric: Metric, meaning: str, label: str, values: list[str], totals: list[HistogramBucket]
) -> Family:
    family = CounterMetricFamily(f"botfray_{metric}s", meaning, labels=[label])
    counts = {each.label: each.count for each in totals if each.metric == metric}
    for value in values:
        family.add_metric([value], counts.get(value, 0))
    return family


PROBES: dict[str, Handler] = {"/healthz": alive, "/readyz": ready, "/metrics": metrics}


def answer_probes(get_response: Handler) -> Handler:
    """Middleware that serves the routes of PROBES before Django checks the host or the scheme.

    Probes come by plain HTTP to a pod's own address, which Django would refuse.
    """
    return lambda request: PROBES.get(request.path, get_response)(request)
