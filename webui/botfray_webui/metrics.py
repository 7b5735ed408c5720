"""/metrics, for Prometheus. Each figure is the whole site's, whichever process answers."""

from collections.abc import Iterator
from secrets import compare_digest

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric as Family
from prometheus_client.registry import Collector

from botfray.referee.faults import FaultKind
from botfray_arena.accounts.tokens import user_of_token
from botfray_arena.matches.tallies import BUCKET_SECONDS, Requeue
from botfray_arena.matches.waking import worker_slots
from botfray_arena.models import Match, Metric, Tally


def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_read(request.headers.get("Authorization", "").removeprefix("Bearer ").strip()):
        advice = "Send `Authorization: Bearer` with BOTFRAY_METRICS_TOKEN or a staff API token.\n"
        return HttpResponse(advice, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Site()), CONTENT_TYPE_LATEST)


def _may_read(token: str) -> bool:
    if not token:
        return False
    if compare_digest(token.encode(), settings.BOTFRAY_METRICS_TOKEN.encode()):
        return True
    user = user_of_token(token)
    return user is not None and user.is_staff


class _Site(Collector):
    def collect(self) -> Iterator[Family]:
        yield from _queue()
        tallies = list(Tally.objects.all())
        yield _histogram(Metric.WAIT, "From queueing to the attempt that finished.", tallies)
        yield _histogram(Metric.DURATION, "Of the attempt that finished.", tallies)
        yield _counter(Metric.FAULT, "Forfeits.", "kind", list(FaultKind), tallies)
        yield _counter(Metric.REQUEUE, "Attempts with no result.", "cause", list(Requeue), tallies)


def _queue() -> Iterator[Family]:
    now = timezone.now()
    lines = Match.objects.ready().values_list("kind").annotate(Count("pk"), Min("created_at"))
    found = {kind: (count, oldest) for kind, count, oldest in lines}
    backlog = GaugeMetricFamily("botfray_backlog", "Matches ready to play.", labels=["kind"])
    age = GaugeMetricFamily("botfray_backlog_age_seconds", "Of the oldest.", labels=["kind"])
    for kind in Match.Kind.values:
        count, oldest = found.get(kind, (0, now))
        backlog.add_metric([kind], count)
        age.add_metric([kind], (now - oldest).total_seconds())
    yield from (backlog, age)
    for status in (Match.Status.RUNNING, Match.Status.FAILED):
        count = Match.objects.filter(status=status).count()
        yield GaugeMetricFamily(f"botfray_matches_{status}", f"Matches that are {status}.", count)
    yield GaugeMetricFamily("botfray_worker_slots", "Of the workers online.", worker_slots())


def _histogram(metric: Metric, meaning: str, tallies: list[Tally]) -> Family:
    family = HistogramMetricFamily(f"botfray_match_{metric}_seconds", meaning, labels=["kind"])
    for kind in Match.Kind.values:
        own = [each for each in tallies if (each.metric, each.label) == (metric, kind)]
        buckets = [
            (str(bound), sum(each.count for each in own if each.up_to <= bound))
            for bound in BUCKET_SECONDS
        ]
        everything = ("+Inf", sum(each.count for each in own))
        family.add_metric([kind], [*buckets, everything], sum(each.seconds for each in own))
    return family


def _counter(
    metric: Metric, meaning: str, label: str, values: list[str], tallies: list[Tally]
) -> Family:
    family = CounterMetricFamily(f"botfray_{metric}s", meaning, labels=[label])
    counts = {each.label: each.count for each in tallies if each.metric == metric}
    for value in values:
        family.add_metric([value], counts.get(value, 0))
    return family
