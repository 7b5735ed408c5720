import pytest

from botfray_arena.attempts.builds import claim_build, record_build
from botfray_arena.attempts.claims import abort_attempt, claim_match
from botfray_arena.models import Build
from tests.rigs.arena import at_once, claim, enter, upload

VARIANTS = ["classic", "full-army"]


def trials_of(version):
    return [claim(entry.trial) for entry in version.entries.all()]


@pytest.mark.django_db(transaction=True)
def test_trials_that_begin_together_build_once(alice):
    version = upload(alice, variants=VARIANTS)
    trials = trials_of(version)
    claims = at_once([lambda trial=trial: claim_build(version, trial) for trial in trials])
    builder = next(trial for trial, build in zip(trials, claims, strict=True) if build)
    assert claims.count(None) == 1
    assert record_build(version, builder, log="", problem="", product="abc")
    assert [claim_build(version, trial).product for trial in trials] == ["abc", "abc"]


def test_build_passes_on_when_its_attempt_dies(alice):
    version = upload(alice, variants=VARIANTS)
    first, second = trials_of(version)
    claim_build(version, first)
    abort_attempt(first, "The worker fell silent.")
    assert claim_build(version, second).status == Build.Status.RUNNING
    assert not record_build(version, first, log="", problem="The build failed.", product="")
    assert {entry.status for entry in version.entries.all()} == {"trial"}


def test_failed_build_leaves_the_earlier_version_active(alice):
    earlier, version = enter(alice), upload(alice)
    (trial,) = trials_of(version)
    claim_build(version, trial)
    record_build(version, trial, log="error", problem="The build failed.", product="")
    assert (earlier.entries.get().status, version.entries.get().status) == ("active", "rejected")


def test_worker_leaves_a_runtime_that_it_lacks_to_another(alice):
    trial = upload(alice).entries.get().trial
    assert claim_match("lacking", missing_runtimes=["python"]) is None
    assert claim_match("equipped", missing_runtimes=["java"]) == trial
