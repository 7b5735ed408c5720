from datetime import timedelta

import pytest

from botfray.errors import BotfrayError
from botfray_arena.accounts.tokens import issue_token, revoke_token, user_of_token
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.entries import activate_entry, retire_entry
from botfray_arena.bots.house import enter_house_bots, house_version
from botfray_arena.bots.submission import submit_version
from botfray_arena.bots.trials import waiting_for
from botfray_arena.bots.versions import version_details
from botfray_arena.errors import NotAllowedError, QuotaError
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.matches.queueing import MatchSpec, queue_rotation
from botfray_arena.models import ApiToken, Entry, Match, Version
from tests.rigs.arena import at_once, enter, finish, queue_rated, upload


def statuses(bot):
    return {(e.version.number, e.variant): e.status for e in bot.entries.all()}


def test_token_is_stored_hashed_and_can_be_revoked_by_its_owner_alone(alice, bob):
    secret = issue_token(alice, "laptop")
    assert user_of_token(secret) == alice
    assert secret not in str(list(ApiToken.objects.values()))
    assert not revoke_token(bob, alice.tokens.get().pk)
    assert revoke_token(alice, alice.tokens.get().pk)
    assert user_of_token(secret) is None


def test_token_of_a_disabled_user_is_refused(alice):
    secret = issue_token(alice, "laptop")
    alice.is_active = False
    alice.save()
    assert user_of_token(secret) is None


@pytest.mark.parametrize("name", ["house", "HOUSE", "a/b", "", "x" * 31, "name\n"])
def test_unusable_user_name_is_refused(arena, name):
    with pytest.raises(BotfrayError):
        ensure_user(name)


def test_new_version_takes_over_only_when_it_passes(alice, bob):
    bot = enter(alice).bot
    broken = upload(alice)
    assert statuses(bot) == {(1, "classic"): "active", (2, "classic"): "trial"}
    finish(broken.entries.get().trial, faulty=[0], log="Traceback")
    assert statuses(bot) == {(1, "classic"): "active", (2, "classic"): "rejected"}
    assert version_details(alice, broken).entries[0].log == "Traceback of seat 0"
    assert version_details(bob, broken).entries[0].log == ""
    enter(alice)
    assert (statuses(bot)[1, "classic"], statuses(bot)[3, "classic"]) == ("retired", "active")


def test_losing_a_trial_is_no_failure_and_is_not_rated(alice):
    version = upload(alice)
    finish(version.entries.get().trial, ranks=(2, 1))
    assert version.entries.get().status == "active"
    assert not version.ratings.exists()


def test_later_upload_wins_when_trials_finish_out_of_order(alice):
    first, second = upload(alice), upload(alice)
    finish(second.entries.get().trial)
    finish(first.entries.get().trial)
    assert statuses(first.bot) == {(1, "classic"): "retired", (2, "classic"): "active"}


def test_each_variant_is_tried_apart_and_a_dropped_one_is_left(alice):
    both = upload(alice, variants=["classic", "full-army"])
    finish(both.entries.get(variant="classic").trial, faulty=[0])
    finish(both.entries.get(variant="full-army").trial)
    assert statuses(both.bot) == {(1, "classic"): "rejected", (1, "full-army"): "active"}
    enter(alice, variants=["classic"])
    assert statuses(both.bot)[1, "full-army"] == "retired"


def test_owner_can_go_back_to_a_version_that_passed(alice, bob):
    old, _, untried = enter(alice), enter(alice), upload(alice)
    for change in (activate_entry, retire_entry):
        with pytest.raises(NotAllowedError):
            change(bob, old.entries.get())
    with pytest.raises(BotfrayError, match="has not passed a trial"):
        activate_entry(alice, untried.entries.get())
    activate_entry(alice, old.entries.get())
    assert list(statuses(old.bot).values()).count("active") == 1
    assert old.entries.get().status == "active"


def test_bot_that_keeps_forfeiting_is_benched_and_its_owner_told(alice, settings):
    settings.BOTFRAY_FAULTS_TO_BENCH = 3
    version, greedy = enter(alice), house_version("tactigonium", "greedy")
    for faulty in ([0], [0], [], [0], [0], [0]):
        assert version.entries.get().status == "active"
        finish(queue_rated(version, greedy), ranks=(2, 1), faulty=faulty)
    assert version.entries.get().status == "benched"
    assert "3 matches in a row. The last time: The bot fell over." in alice.notices.get().text
    activate_entry(alice, version.entries.get())
    assert version.entries.get().faults_in_a_row == 0


def test_refused_upload_leaves_nothing(alice, settings, tmp_path):
    (tmp_path / "bot.zip").write_bytes(b"PK\x03\x04 and then nothing")
    with pytest.raises(BotfrayError, match="cut off or damaged"):
        submit_version(alice, tmp_path / "bot.zip", game="tactigonium")
    assert not alice.account.bots.exists()
    assert not settings.MEDIA_ROOT.exists()


@pytest.mark.parametrize("quota", ["UPLOADS_A_DAY", "BOTS_AN_OWNER", "ACTIVE_BOTS"])
@pytest.mark.django_db(transaction=True)
def test_quota_holds_against_uploads_made_at_once(alice, bob, settings, quota):
    setattr(settings, f"BOTFRAY_{quota}", 2)

    def attempt(name):
        try:
            return upload(alice, name)
        except QuotaError:
            return None

    at_once([lambda name=name: attempt(name) for name in "abcdef"])
    assert (
        Version.objects.filter(bot__owner=alice.account).count() == alice.account.bots.count() == 2
    )
    assert upload(bob)


@pytest.mark.django_db(transaction=True)
def test_versions_uploaded_at_once_get_a_number_each(alice):
    versions = at_once([lambda: upload(alice)] * 5)
    assert sorted(version.number for version in versions) == [1, 2, 3, 4, 5]
    assert len({version.bundle for version in versions}) == 1


def test_entering_the_house_bots_again_changes_nothing(arena):
    before = list(Entry.objects.order_by("pk").values())
    enter_house_bots()
    assert list(Entry.objects.order_by("pk").values()) == before


def retire_and_return(owner, version):
    retire_entry(owner, version.entries.get())
    activate_entry(owner, version.entries.get())


def get_benched(owner, version):
    while version.entries.get().status == "active":
        finish(queue_rated(version, house_version("tactigonium", "random")), faulty=[0])


ESCAPES = {
    "retiring": lambda owner, version: retire_entry(owner, version.entries.get()),
    "retiring and returning": retire_and_return,
    "uploading": lambda owner, version: enter(owner),
    "dropping the variant": lambda owner, version: enter(owner, variants=["full-army"]),
    "going back": lambda owner, version: activate_entry(owner, version.bot.entries.earliest("pk")),
    "getting benched": get_benched,
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_queued_pair_is_played_and_rated_whatever_its_owner_does(alice, escape):
    _, version, ladder = enter(alice), enter(alice), current_ladder("tactigonium")
    spec = MatchSpec(Match.Kind.LADDER, ladder.game, ladder.variant, ladder=ladder)
    pair = queue_rotation(spec, [version, house_version("tactigonium", "greedy")])
    ESCAPES[escape](alice, version)
    assert list(Match.objects.filter(status="queued").order_by("pk")) == pair
    assert [finish(match).ledger_entries.count() for match in pair] == [1, 1]


def test_retiring_does_not_escape_the_bench(alice):
    version = enter(alice)
    finish(queue_rated(version, house_version("tactigonium", "greedy")), ranks=(2, 1), faulty=[0])
    retire_and_return(alice, version)
    assert version.entries.get().faults_in_a_row == 1


def test_trial_that_no_worker_can_take_says_so(alice):
    version = upload(alice)
    assert waiting_for(version) == ""
    version.created_at -= timedelta(minutes=2)
    assert "No worker is online" in waiting_for(version)


def test_waiting_upload_does_not_undo_a_retirement(alice):
    first, waiting = enter(alice), upload(alice)
    assert "mybot@2 is on trial, and stays off" in retire_entry(alice, first.entries.get())
    finish(waiting.entries.get().trial)
    assert statuses(first.bot) == {(1, "classic"): "retired", (2, "classic"): "retired"}
    assert enter(alice).entries.get().status == "active"


def test_waiting_upload_does_not_undo_going_back_to_an_earlier_version(alice):
    first, _, waiting = enter(alice), enter(alice), upload(alice)
    activate_entry(alice, first.entries.get())
    finish(waiting.entries.get().trial)
    assert [status for _, status in sorted(statuses(first.bot).items())] == [
        "active",
        "retired",
        "retired",
    ]


def test_retiring_a_replaced_version_says_which_one_is_on_the_ladder(alice):
    stale, second = enter(alice).entries.get(), enter(alice)
    assert "alice/mybot@2 is on it now" in retire_entry(alice, stale)
    assert second.entries.get().status == "active"


def test_retiring_a_version_that_was_benched_meanwhile_holds_a_waiting_upload_too(alice):
    stale, waiting = enter(alice).entries.get(), upload(alice)
    Entry.objects.filter(pk=stale.pk).update(status="benched")
    retire_entry(alice, stale)
    finish(waiting.entries.get().trial)
    assert waiting.entries.get().status == "retired"


def test_waiting_upload_for_another_variant_leaves_a_later_choice_alone(alice):
    first, _, waiting = enter(alice), enter(alice), upload(alice, variants=["full-army"])
    activate_entry(alice, first.entries.get())
    finish(waiting.entries.get().trial)
    assert (first.entries.get().status, waiting.entries.get().status) == ("active", "active")
