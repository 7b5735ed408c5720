"""Forms that are sent twice or late, in the cases that test_routes.py does not cover."""

import asyncio
import base64
import re
import threading
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from botfray_arena.models import Match, Notice, User, Version
from botfray_webui.asgi import application
from botfray_webui.middleware import resent_forms
from botfray_webui.pages import accounts
from tests.rigs.accounts import PASSWORD
from tests.rigs.arena import at_once, enter, upload

TOKEN = {"csrfmiddlewaretoken": "a" * 32}


def browser_of(user=None, **options):
    client = Client(enforce_csrf_checks=True, **options)
    client.cookies["csrftoken"] = "a" * 32
    if user:
        client.force_login(user)
    return client


@pytest.mark.django_db(transaction=True)
def test_clicks_that_arrive_together_make_one_challenge(alice, greedy):
    form = {"own": enter(alice).entries.get().pk, **TOKEN}
    path = f"/entries/{greedy.entries.get(variant='classic').pk}/challenge"
    clients = [browser_of(alice) for _ in range(3)]
    answers = at_once([lambda client=client: client.post(path, form) for client in clients])
    assert len({answer.url for answer in answers}) == 1
    assert Match.objects.filter(kind="challenge").count() == 2


@pytest.mark.django_db(transaction=True)
def test_form_is_seen_through_when_its_browser_hangs_up(alice, monkeypatch):
    client, issue, in_view = browser_of(alice), accounts.issue_token, threading.Event()

    def slowly(*arguments):
        in_view.set()
        threading.Event().wait(0.3)
        return issue(*arguments)

    async def click_and_hang_up():
        body = [{"type": "http.request", "body": urlencode({"label": "Mine", **TOKEN}).encode()}]

        async def receive():
            if body:
                return body.pop()
            await asyncio.to_thread(in_view.wait, 60)
            return {"type": "http.disconnect"}

        cookies = "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())
        headers = [(b"host", b"localhost"), (b"cookie", cookies.encode())]
        headers += [(b"content-type", b"application/x-www-form-urlencoded")]
        scope = {"type": "http", "method": "POST", "path": "/tokens/", "headers": headers}
        await application(scope, receive, asyncio.Queue().put)

    monkeypatch.setattr(accounts, "issue_token", slowly)
    monkeypatch.setattr(resent_forms, "_PATIENCE_SECONDS", 2)
    asyncio.run(click_and_hang_up())
    second = client.post("/tokens/", {"label": "Mine", **TOKEN}, follow=True)
    assert (second.status_code, 'id="secret"' in second.text) == (200, True)
    assert alice.tokens.count() == 1


def test_double_click_on_sign_up_logs_in_though_the_first_answer_is_dropped(arena):
    form, second = {"username": "carol", **PASSWORD, **TOKEN}, browser_of()
    browser_of().post("/accounts/signup/", form)
    assert "carol's bots" in second.post("/accounts/signup/", form, follow=True).text
    assert User.objects.filter(username="carol").count() == 1


def test_second_click_on_sign_up_after_its_answer_is_no_error(arena):
    form, client = {"username": "carol", **PASSWORD, **TOKEN}, browser_of()
    client.post("/accounts/signup/", form)
    assert "carol's bots" in client.post("/accounts/signup/", form, follow=True).text


def test_new_token_never_reaches_the_database(alice):
    client = browser_of(alice)
    page = client.post("/tokens/", {"label": "Mine", **TOKEN}, follow=True)
    secret = re.search(r'id="secret">(.*?)<', page.text)[1]
    with connection.cursor() as cursor:
        cursor.execute("SELECT value FROM cache")
        [(stored,)] = cursor.fetchall()
    assert secret.encode() not in base64.b64decode(stored)
    assert secret not in str(dict(client.session))


def test_unread_error_does_not_let_the_next_form_through_twice(alice):
    client, on_trial = browser_of(alice), upload(alice).entries.get()
    client.post(f"/entries/{on_trial.pk}/", {"action": "activate", **TOKEN})
    for _ in range(2):
        client.post("/tokens/", {"label": "Mine", **TOKEN})
    assert alice.tokens.count() == 1


def test_double_click_shows_the_one_new_token(alice):
    client = browser_of(alice)
    # The second click may come so late that the first one's page is on its way.
    client.post("/tokens/", {"label": "Mine", **TOKEN}, follow=True)
    page = client.post("/tokens/", {"label": "Mine", **TOKEN}, follow=True)
    assert re.search(r'id="secret">(.*?)<', page.text)[1].startswith(alice.tokens.get().hint)


def test_changed_file_is_another_form(alice):
    client = browser_of(alice)
    for source in (b"a = 1", b"a = 1", b"a = 2"):
        file = SimpleUploadedFile("bot.py", source)
        client.post("/upload/", {"file": file, "game": "tactigonium", **TOKEN})
    assert Version.objects.filter(bot__owner=alice.account).count() == 2


def test_refused_form_can_be_sent_again(alice, settings):
    entry = enter(alice).entries.get()
    client, path = browser_of(alice), f"/entries/{entry.pk}/"
    client.post(path, {"action": "retire", **TOKEN})
    for settings.BOTFRAY_ACTIVE_BOTS, status in ((0, "retired"), (1, "active")):
        client.post(path, {"action": "activate", **TOKEN}, follow=True)
        entry.refresh_from_db()
        assert entry.status == status


def test_buttons_of_what_has_gone_meanwhile_still_lead_to_a_page(visitor, alice):
    client, stale = visitor(alice), enter(alice).entries.get()
    notice, token = Notice.objects.create(user=alice, text="Hello"), alice.tokens.get()
    for path in [f"/notices/{notice.pk}/dismiss", f"/tokens/{token.pk}/revoke"] * 2:
        assert client.post(path, follow=True).status_code == 200
    enter(alice)
    page = client.post(f"/entries/{stale.pk}/", {"action": "retire"}, follow=True)
    assert "alice/mybot@2 is on it now" in page.text


def test_dismiss_all_from_a_stale_page_keeps_what_it_did_not_show(visitor, alice, bob):
    client, others = visitor(alice), Notice.objects.create(user=bob, text="Not hers")
    Notice.objects.bulk_create(Notice(user=alice, text=f"Seen {n}") for n in range(3))
    [path] = re.findall(r'action="(\S+/dismiss-all)"', client.get("/").text)
    later = Notice.objects.create(user=alice, text="News")
    for _ in range(2):
        assert "Dismiss all" not in client.post(path, follow=True).text
    assert set(Notice.objects.all()) == {others, later}


@pytest.mark.parametrize("headers", [{"Origin": "https://elsewhere.example.org"}, {}])
def test_form_from_another_site_is_not_offered_again(headers, alice):
    headers |= {"Referer": "https://elsewhere.example.org/"}
    page = browser_of(alice, headers=headers).post("/tokens/", {"label": "Theirs"})
    assert page.status_code == 403
    assert not re.search("Theirs|elsewhere", page.text)


def test_password_is_never_put_into_a_page(arena):
    client = browser_of(headers={"Origin": "http://testserver"})
    page = client.post("/accounts/login/", {"login": "alice", "password": "hunter2"})
    assert (page.status_code, "hunter2" in page.text) == (403, False)


def test_preview_of_a_logged_out_organiser_is_not_the_login_page(visitor):
    page = visitor().post("/leagues/new/", {"preview": "1"}, headers={"HX-Request": "true"})
    assert ("You were logged out" in page.text, "<html" in page.text) == (True, False)
