import json
import threading
import time

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.core.exceptions import PermissionDenied

from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray_arena.account_deletion import delete_account, erase_deleted_accounts
from botfray_arena.accounts.expiry import delete_expired_sessions
from botfray_arena.accounts.tokens import issue_token, user_of_token
from botfray_arena.attempts import results
from botfray_arena.bots.comparisons import start_comparison
from botfray_arena.bots.entries import activate_entry
from botfray_arena.errors import NotAllowedError
from botfray_arena.files import open_stored_bundle, read_journals, read_replay
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.leagues.actions import cancel_season, pause_league
from botfray_arena.leagues.corrections import void_match
from botfray_arena.models import Match, Season, User
from tests.rigs.accounts import PASSWORD, logs_in, signs_up, with_password
from tests.rigs.arena import at_once, claim, enter, finish, queue_rated, record, upload
from tests.rigs.leagues import latest, make_league, play_out, queued, tick_leagues

pytestmark = pytest.mark.usefixtures("no_duty_fails")


def erase():
    for _ in range(50):
        erase_deleted_accounts()
    return not User.objects.filter(awaits_erasure=True).exists()


def stored_files(settings):
    return {path.name: path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*.*")}


def test_deletion_leaves_the_results_and_no_trace_of_the_person(
    visitor, alice, bob, staff, greedy, settings
):
    own = upload(alice, "alices-own", source="print('private source')")
    finish(own.entries.get().trial)
    rival = enter(bob, "rival")
    match = finish(queue_rated(own, rival), log="private words")
    won = make_league(staff, [str(own.bot), "bob/rival"])
    play_out()
    cancel_season(alice, make_league(alice, ["house/greedy", "house/random"], name="Called off"))
    weekly = make_league(alice, ["bob/rival", "house/greedy"], schedule={"cron": "0 9 * * MON"})
    start_comparison(alice, own, greedy)
    upload(alice, "on-trial")
    visitor(staff).post(f"/admin/arena/user/{alice.pk}/password/", PASSWORD)
    with_password(alice)
    EmailAddress.objects.create(user=alice, email="alice@example.org").set_as_primary()
    token, ratings = (
        issue_token(alice, "laptop"),
        list(current_ladder(own.bot.game).ratings.values()),
    )
    client, elsewhere = visitor(alice), visitor(alice)

    assert client.post("/accounts/delete/", {"password": "a guess"}).status_code == 400
    assert user_of_token(token) == alice
    page = client.post("/accounts/delete/", {"password": "the right one"}, follow=True)
    assert "Your account is deleted" in page.text
    assert user_of_token(token) is None
    assert elsewhere.get("/bots/").status_code == 302
    assert not logs_in(visitor(), "alice", "the right one")
    assert erase()

    rows = [list(model.objects.values_list()) for model in apps.get_models()]
    assert "alice" not in json.dumps(rows, default=str)
    kept = stored_files(settings)
    assert f"{own.bundle}.zip" not in kept
    assert [name for name, content in kept.items() if b"alice" in content] == []
    assert [each.text for each in read_journals(match)] == ["", "private words of seat 1"]
    assert visitor(staff).get(f"/api/v1/versions/{own.pk}/source").status_code == 404

    shown = visitor().get(f"/api/v1/matches/{match.pk}").json()
    names = [player["name"] for player in shown["players"]]
    assert (shown["ranks"], names[0][:8], names[1]) == ([1, 2], "deleted-", "bob/rival@1")
    assert Replay(read_replay(match)).players == names
    assert list(current_ladder(own.bot.game).ratings.values()) == ratings
    assert str(latest(won).champion) == names[0]
    weekly.refresh_from_db()
    assert weekly.is_cancelled
    bot_page = "/bots/" + names[0].removesuffix("@1") + "/"
    for path in (bot_page, f"/matches/{match.pk}/", f"/leagues/{won.pk}/", "/"):
        assert visitor(staff).get(path).status_code == 200
    assert signs_up(visitor(), "alice")


def test_deleting_is_no_way_out_of_a_rated_match(alice, greedy):
    version = enter(alice)
    match = queue_rated(version, greedy)
    delete_account(alice)
    assert not erase()
    open_stored_bundle(version.bundle).close()
    match = finish(match, ranks=(2, 1), log="private words")
    assert match.ledger_entries.exists()
    assert erase()
    assert read_journals(match)[0].text == ""


def test_paused_league_keeps_the_files_for_a_week_at_most(clock, alice, staff):
    league = make_league(staff, [str(enter(alice).bot), "house/greedy"], rated=True)
    pause_league(staff, league)
    delete_account(alice)
    clock.wait(days=6)
    assert not erase()
    clock.wait(days=2)
    assert erase()


def test_files_that_somebody_else_uploaded_too_are_kept(alice, bob):
    gone, kept = enter(alice), enter(bob)
    assert gone.bundle == kept.bundle
    delete_account(alice)
    assert erase()
    with open_stored_bundle(kept.bundle) as file:
        assert file.read(2) == b"PK"


def test_erased_bot_is_never_seated_again(clock, alice, staff):
    version = enter(alice)
    league = make_league(staff, [str(version.bot), "house/greedy"], rated=True)
    [match] = play_out()
    delete_account(alice)
    assert erase()
    with pytest.raises(BotfrayError, match="has not passed a trial"):
        activate_entry(staff, version.entries.get())
    with pytest.raises(NotAllowedError, match="deleted"):
        upload(alice, "late")
    void_match(staff, league, match.pk)
    tick_leagues()
    clock.wait(hours=1)
    tick_leagues()
    assert (queued(), latest(league).status) == ([], Season.Status.FINISHED)
    assert not Match.objects.unfinished().exists()


def test_last_superuser_cannot_leave(visitor, staff):
    page = visitor(with_password(staff)).post("/accounts/delete/", {"password": "the right one"})
    assert (page.status_code, "only superuser" in page.text) == (400, True)


def test_expired_sessions_and_sent_forms_are_deleted(visitor, alice, clock):
    visitor(alice)
    cache.set_many({"day": 1}, 24 * 3600)
    cache.set_many({"year": 1}, 365 * 24 * 3600)

    def kept():
        delete_expired_sessions()
        return Session.objects.count(), set(cache.get_many(["day", "year"]))

    assert kept() == (1, {"day", "year"})
    clock.wait(days=15)
    assert kept() == (0, {"year"})


def test_password_change_that_was_under_way_does_not_undo_a_deletion(alice):
    stale = User.objects.get(pk=with_password(alice).pk)
    delete_account(alice)
    with pytest.raises(PermissionDenied):
        with_password(stale, "another")
    assert not User.objects.filter(username="alice").exists()


@pytest.mark.django_db(transaction=True)
def test_deletion_and_a_trials_result_at_once_do_not_deadlock(alice, monkeypatch):
    version, judge = upload(alice), results.judge_trial
    trial, holds_the_match = claim(version.entries.get().trial), threading.Event()

    def judge_slowly(match):
        holds_the_match.set()
        time.sleep(0.5)
        judge(match)

    def delete():
        holds_the_match.wait(60)
        delete_account(alice)

    monkeypatch.setattr(results, "judge_trial", judge_slowly)
    assert at_once([lambda: record(trial), delete]) == [True, None]
    assert version.entries.get().status == "deleted"
