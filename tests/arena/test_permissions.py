"""Arena itself refuses what a user may not see or do, whichever page or route asks."""

import pytest

from botfray_arena.accounts.invitations import list_invitations
from botfray_arena.accounts.staff import staff_backlog, user_to_reset
from botfray_arena.bots.comparisons import comparable_versions
from botfray_arena.bots.versions import open_source_zip, version_details
from botfray_arena.errors import NotAllowedError, NotFoundError
from botfray_arena.events.notices import dismiss_notice
from botfray_arena.matches.privacy import error_for, require_journals
from botfray_arena.matches.queueing import cancel_ladder_matches
from botfray_arena.models import Build, Match, Notice
from botfray_arena.workers import online_workers, report_worker
from tests.rigs.arena import enter, queue_rated, upload


@pytest.mark.parametrize(
    "action",
    [
        list_invitations,
        staff_backlog,
        lambda user: user_to_reset(user, "alice"),
        lambda user: cancel_ladder_matches(user, Match.objects.all()),
    ],
)
def test_only_staff_may(action, alice, staff):
    action(staff)
    with pytest.raises(NotAllowedError, match="Only staff can"):
        action(alice)


@pytest.mark.parametrize(
    "read",
    [
        lambda user, entry: open_source_zip(user, entry.version).close(),
        lambda user, entry: require_journals(user, entry.trial),
        comparable_versions,
    ],
)
def test_only_the_owner_and_staff_may(read, alice, bob, staff):
    entry = enter(alice).entries.get()
    read(alice, entry)
    read(staff, entry)
    with pytest.raises(NotAllowedError):
        read(bob, entry)


def test_version_details_keep_the_build_log_and_repairs_from_others(alice, bob):
    version = upload(alice)
    version.mended = ["Renamed a file."]
    Build.objects.create(version=version, attempt=1, status="failed", log="A line of source")
    own, others = version_details(alice, version), version_details(bob, version)
    assert (own.build_log, own.mended) == ("A line of source", ["Renamed a file."])
    assert (others.build_log, others.mended, others.build_status) == ("", [], "failed")


def test_only_staff_learn_of_the_servers(alice, staff):
    report_worker("host-7", 2, "")
    assert [online_workers(user)[0].name for user in (alice, staff)] == ["Worker 1", "host-7"]
    aborted = Match(error="host-7 fell silent.")
    assert [error_for(user, aborted) for user in (alice, staff)] == ["", aborted.error]


def test_staff_cancel_ladder_matches_and_no_others(alice, bob, staff):
    rated = queue_rated(enter(alice), enter(bob))
    upload(alice)
    assert cancel_ladder_matches(staff, Match.objects.all()) == 1
    assert Match.objects.get(status="cancelled") == rated


def test_notice_is_dismissed_only_by_its_user(alice, bob):
    notice = Notice.objects.create(user=alice, text="Hello")
    with pytest.raises(NotFoundError):
        dismiss_notice(bob, notice.pk)
    assert [dismiss_notice(alice, notice.pk) for _ in range(2)] == [True, False]
