"""A report on similar code, from an organiser's request to a worker's record of it."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
from django.db import connection

from botfray.errors import BotfrayError
from botfray_arena import files
from botfray_arena.contests import similarity
from botfray_arena.contests.similarity import ask_for_report, claim_report, read_report
from botfray_arena.errors import NotAllowedError, StorageDownError
from botfray_arena.models import SimilarityReport
from botfray_workers import similarity as worker
from botfray_workers.similarity import compare_next
from tests.rigs.class_bots import SAMPLES, encoded, sample, small_class, upload
from tests.rigs.contests import make_contest

pytestmark = pytest.mark.django_db


@pytest.fixture
def course(staff):
    contest, versions = small_class(staff)
    ask_for_report(staff, contest)
    return contest, versions


def outcome(contest):
    findings = read_report(contest.creator, contest)
    teams = [[side.version.bot.owner.title for side in pair.sides] for pair in findings.pairs]
    return findings.report.status, teams, " ".join(map(str, findings.notes))


def upload_again(contest, version, files):
    upload(version.uploader, contest, encoded(files))
    ask_for_report(contest.creator, contest)


def test_a_worker_finds_the_copy_and_stores_no_source_or_name(course, monkeypatch):
    contest, _ = course
    depth, depths = len(connection.atomic_blocks), set()

    def watched(real, *arguments):
        depths.add(len(connection.atomic_blocks))
        return real(*arguments)

    for name in ("open_stored_bundle", "_run_child"):
        monkeypatch.setattr(worker, name, partial(watched, getattr(worker, name)))
    assert [compare_next(), compare_next()] == [True, False]
    note = "Too little beyond the starter to compare: gold."
    assert outcome(contest) == ("finished", [["red", "blue"]], note)
    assert depths == {depth}
    stored = json.dumps(list(SimilarityReport.objects.values_list("pairs", "notes")))
    assert [word for word in ("red", "gold", "mybot", "playout") if word in stored] == []


def test_only_organisers_ask_and_read(course):
    contest, versions = course
    member = versions["red"].uploader
    for verb in (ask_for_report, read_report, lambda *both: similarity.read_pair(*both, 1, 2)):
        with pytest.raises(NotAllowedError):
            verb(member, contest)


def test_there_must_be_two_uploads(staff):
    with pytest.raises(BotfrayError, match="nothing to compare"):
        ask_for_report(staff, make_contest(staff))


def test_asking_twice_does_not_disturb_the_attempt(course, staff):
    claimed = claim_report()
    assert ask_for_report(staff, course[0]).pk == claimed.pk
    assert claim_report() is None
    assert similarity.record_report(claimed, [], [])
    assert not similarity.fail_report(claimed, "error")


def test_asking_after_a_new_upload_fences_off_the_attempt(course):
    contest, versions = course
    old = claim_report()
    upload_again(contest, versions["gold"], sample("paths"))
    new = claim_report()
    assert not similarity.renew_lease(old)
    assert not similarity.record_report(old, [], [])
    assert similarity.record_report(new, [], [])


def test_a_lapsed_lease_is_taken_over_but_not_for_ever(clock, course, staff, settings):
    contest, _ = course
    lease, first = settings.BOTFRAY_LEASE_SECONDS, claim_report()
    clock.wait(seconds=lease - 1)
    assert similarity.renew_lease(first)
    clock.wait(seconds=lease - 1)
    assert claim_report() is None
    for attempt in (2, 3):
        clock.wait(seconds=lease + 1)
        assert claim_report().attempt == attempt
        assert not similarity.record_report(first, [], [])
    clock.wait(seconds=lease + 1)
    assert claim_report() is None
    assert outcome(contest) == ("failed", [], "The comparison was interrupted 3 times.")
    ask_for_report(staff, contest)
    assert claim_report().attempt == 1
    assert not similarity.record_report(first, [], [])


def test_what_is_left_out_is_noted(course):
    contest, versions = course
    library = {"vendor/lib/tree.py": SAMPLES["tree"][1], "data.py": "x = 1\n" * 60_000}
    upload_again(contest, versions["green"], sample("minimax") | library)
    upload_again(contest, versions["gold"], {"bot.sh": "#!/bin/sh\nexit\n"})
    files.delete_bundle(versions["blue"].bundle)
    compare_next()
    status, teams, notes = outcome(contest)
    assert (status, teams) == ("finished", [])
    assert "no longer stored: blue." in notes
    assert "generated files were left out: green (1 file)." in notes
    assert "300 kB and 300 files of source: green (1 file)." in notes
    assert "no source in a language that can be read: gold." in notes


def test_a_file_that_stalls_the_lexer_costs_only_its_own_team(course, monkeypatch):
    contest, versions = course
    monkeypatch.setattr(worker, "CPU_SECONDS_A_TEAM", 1)
    # The lexer takes time as at least the square of this file's length.
    upload_again(contest, versions["gold"], sample("paths") | {"Slow.java": "a " * 140_000})
    compare_next()
    note = "Not compared, since the source took too long to read: gold."
    assert outcome(contest) == ("finished", [["red", "blue"]], note)


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("MEMORY_MB", 1, "memory"), ("CPU_SECONDS", 1, "time"), ("WALL_SECONDS", 0, "time")],
)
def test_a_limit_fails_the_report_at_once(course, monkeypatch, limit, value, words):
    contest, versions = course
    upload_again(contest, versions["gold"], sample("paths") | {"Slow.java": "a " * 140_000})
    monkeypatch.setattr(worker, limit, value)
    assert [compare_next(), compare_next()] == [True, False]
    assert outcome(contest) == ("failed", [], f"The comparison reached its limit of {words}.")


def test_an_error_fails_the_report_and_is_logged(course, monkeypatch, caplog):
    monkeypatch.setattr(worker, "given_code", lambda game: [("unknown.kind", "")])
    assert compare_next()
    assert outcome(course[0])[0] == "failed"
    assert "ClassNotFound" in caplog.text


def test_an_outage_of_the_storage_is_tried_again(clock, course, monkeypatch):
    def down(digest):
        raise StorageDownError("Down.")

    with monkeypatch.context() as patch:
        patch.setattr(worker, "open_stored_bundle", down)
        assert [compare_next(), compare_next()] == [True, False]
    clock.wait(hours=1)
    assert compare_next()
    assert outcome(course[0])[:2] == ("finished", [["red", "blue"]])


@pytest.mark.parametrize("mishap", ["lease lost", "child stopped"])
def test_an_interrupted_attempt_records_nothing(course, monkeypatch, settings, mishap):
    settings.BOTFRAY_LEASE_SECONDS, children, start = 0, [], subprocess.Popen

    def start_and_interrupt(*arguments, **options):
        children.append(start(*arguments, **options))
        if mishap == "lease lost":
            claim_report()
        else:
            os.kill(children[0].pid, signal.SIGTERM)
        return children[0]

    monkeypatch.setattr(subprocess, "Popen", start_and_interrupt)
    assert compare_next()
    assert outcome(course[0])[0] == "running"
    assert not psutil.pid_exists(children[0].pid)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("similarity", "copydetect"), ("code_matching.__main__", "matplotlib")],
)
def test_heavy_libraries_stay_unloaded(module, unwanted, tmp_path):
    script = (
        "import sys, django; django.setup()\n"
        f"import botfray_webui.urls, botfray_workers.{module}\n"
        f"assert {unwanted!r} not in sys.modules"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings", "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
