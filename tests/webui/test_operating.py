"""Probes, metrics, outages and retention."""

from datetime import timedelta

import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from botfray_arena.attempts import claims
from botfray_arena.matches.metrics import add_up_measurements
from botfray_arena.matches.retention import delete_old_files
from botfray_arena.models import Match
from tests.rigs.arena import claim, finish, queue_rated


def test_probes_answer_plain_http_at_any_address(arena, settings):
    settings.SECURE_SSL_REDIRECT = True
    pod = Client(headers={"Host": "10.1.2.3:8000"})
    assert [pod.get(path).status_code for path in ("/healthz", "/readyz", "/")] == [200, 200, 400]
    MigrationRecorder.Migration.objects.filter(app="arena").delete()
    assert (pod.get("/healthz").status_code, pod.get("/readyz").status_code) == (200, 503)


def test_metrics_are_for_staff_and_the_scraper(visitor, alice, staff, settings):
    def status(token):
        return Client().get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    users = (None, alice, staff)
    assert [visitor(each).get("/metrics").status_code for each in users] == [401, 401, 200]
    assert status("") == 401
    settings.BOTFRAY_METRICS_TOKEN = "sesame"
    assert [status("sésame"), status("sesame")] == [401, 200]


def test_metrics_count_each_thing_once(visitor, staff, greedy):
    late = queue_rated(greedy, greedy)
    Match.objects.update(created_at=timezone.now() - timedelta(seconds=100))
    claims.hand_back(claim(late))
    finish(late, faulty=[1])
    add_up_measurements()
    finish(queue_rated(greedy, greedy))
    queue_rated(greedy, greedy)
    add_up_measurements()
    add_up_measurements()
    text = visitor(staff).get("/metrics").content.decode()
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    found = {
        (each.name.removeprefix("botfray_"), *each.labels.values()): each.value for each in samples
    }
    assert found["backlog", "ladder"] == 1
    assert found["faults_total", "crash"] == found["requeues_total", "handed_back"] == 1
    assert found["faults_total", "timeout"] == found["matches_running",] == 0
    assert [found["match_wait_seconds_bucket", "ladder", le] for le in ("60.0", "300.0")] == [1, 2]
    assert found["match_duration_seconds_count", "ladder"] == 2


def test_storage_that_is_down_gives_503_and_a_lost_file_404(match, visitor, settings, tmp_path):
    paths = (f"/api/v1/matches/{match.pk}/replay", f"/matches/{match.pk}/")
    settings.MEDIA_ROOT = tmp_path / "nowhere"
    assert [visitor().get(path).status_code for path in paths] == [404, 404]
    settings.MEDIA_ROOT = tmp_path / "a file"
    settings.MEDIA_ROOT.touch()
    assert [visitor().get(path).status_code for path in paths] == [503, 503]
    assert visitor().get("/ladders/").status_code == 200


@pytest.mark.parametrize(
    ("kind", "days", "replay", "logs"),
    [
        ("ladder", 5, 200, 200),
        ("ladder", 20, 200, 404),
        ("ladder", 40, 404, 404),
        ("league", 40, 200, 404),
    ],
)
def test_old_files_go_and_results_stay(match, visitor, alice, settings, kind, days, replay, logs):
    def stored():
        return len(list(settings.MEDIA_ROOT.glob(f"matches/*/{match.pk}-*")))

    Match.objects.filter(pk=match.pk).update(
        kind=kind, finished_at=timezone.now() - timedelta(days)
    )
    delete_old_files()
    assert stored() == 2
    settings.BOTFRAY_KEEP_LOGS_DAYS, settings.BOTFRAY_KEEP_REPLAYS_DAYS = 10, 30
    delete_old_files()
    owner, route = visitor(alice), f"/api/v1/matches/{match.pk}"
    assert [owner.get(f"{route}/{each}").status_code for each in ("replay", "logs")] == [
        replay,
        logs,
    ]
    assert stored() == [replay, logs].count(200)
    assert owner.get(route).json()["ranks"] == [1, 2]
    assert (b"no longer kept" in owner.get(f"/matches/{match.pk}/").content) == (replay == 404)
