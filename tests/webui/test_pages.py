import asyncio
import re
import zipfile
from io import BytesIO

from django.apps import apps
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from botfray_arena.accounts.tokens import user_of_token
from botfray_arena.ladders.fitting import refit
from botfray_arena.models import Match, User
from botfray_webui.middleware import guards
from tests.rigs.arena import enter, finish, queue_rated


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_match_page_shows_the_elo_change_and_only_my_log_as_text(visitor, match, alice):
    public, own = (visitor(user).get(match.get_absolute_url()).text for user in (None, alice))
    assert "alice/mybot wins" in public
    assert "+32" in public
    assert "private words" not in public
    assert "&lt;script&gt;private words of seat 0" in own
    assert "<script>private" not in own
    assert "words of seat 1" not in own


def test_pages_name_the_anchor_and_show_what_pooling_did(visitor, alice, greedy):
    def ladder_page():
        return visitor().get("/ladders/tactigonium/classic/").text

    assert "is 1500" not in ladder_page()
    for ranks in [(1, 2), (2, 1)]:
        version = enter(alice)
        refit(finish(queue_rated(version, greedy), ranks=ranks).ladder)
    assert f"{greedy} is 1500" in ladder_page()
    own_elo = version.ratings.get().own_elo
    assert f"{own_elo:.0f} before pooling" in visitor().get(version.bot.get_absolute_url()).text


def test_source_is_for_its_owner_and_staff(visitor, alice, bob, staff):
    address = reverse("api:source", args=[enter(alice).pk])
    statuses = [visitor(user).get(address).status_code for user in (None, bob, alice, staff)]
    assert statuses == [403, 403, 200, 200]
    archive = zipfile.ZipFile(BytesIO(visitor(alice).get(address).getvalue()))
    assert archive.namelist() == ["bot.py", "bot.toml"]


def test_refused_upload_says_why_on_the_form(visitor, alice):
    file = SimpleUploadedFile("<b>notes.txt", b"hello")
    response = visitor(alice).post("/upload/", {"file": file})
    assert response.status_code == 400
    assert "&lt;b&gt;notes.txt is not a zip" in response.text


def test_token_is_shown_once_and_revoked_on_the_site(visitor, alice):
    client = visitor(alice)
    page = client.post("/tokens/", {"label": "Mine"}, follow=True)
    secret = re.search(r'id="secret">(.*?)<', page.text)[1]
    assert user_of_token(secret) == alice
    assert secret not in client.get("/tokens/").text
    client.post(reverse("revoke-token", args=[alice.tokens.get(label="Mine").pk]))
    assert user_of_token(secret) is None


def test_sign_up_refuses_reserved_and_look_alike_names(visitor, alice):
    for name in ("house", "Admin", "ALICE", "\u0430lice", "a/b", "carol"):
        password = {"password1": "a long pass phrase", "password2": "a long pass phrase"}
        visitor().post("/accounts/signup/", {"username": name, **password})
    assert set(User.objects.values_list("username", flat=True)) == {"house", "alice", "carol"}


def test_pages_make_no_more_queries_for_more_rows(visitor, match, alice, bob, greedy):
    client = visitor(alice)
    paths = ["/", "/ladders/", "/ladders/tactigonium/classic/", "/matches/", "/bots/"]
    paths += ["/bots/alice/mybot/", "/api/v1/matches", "/api/v1/bots", "/featured"]

    def counts():
        found = []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            found.append(len(queries))
        return found

    counts()  # A token's first use is noted, which is one more query.
    before = counts()
    for name in "abc":
        finish(queue_rated(enter(alice), enter(bob, name)))
    assert counts() == before


def test_admin_shows_every_model_and_retries_a_failed_match(visitor, match, alice, staff, greedy):
    client = visitor(staff)
    for model in filter(admin.site.is_registered, apps.get_app_config("arena").get_models()):
        listing = f"/admin/arena/{model._meta.model_name}/"
        assert client.get(listing).status_code == 200
        if row := model.objects.first():
            assert client.get(f"{listing}{row.pk}/change/").status_code == 200
    assert visitor(alice).get("/admin/arena/match/").status_code == 302
    failed = Match.objects.filter(pk=queue_rated(enter(alice), greedy).pk)
    failed.update(status="failed")
    client.post("/admin/arena/match/", {"action": "retry", "_selected_action": failed.get().pk})
    assert failed.get().status == "queued"


def test_body_of_undeclared_length_is_cut_off_at_the_limit():
    fed, sent = [], []

    async def receive():
        fed.append(1)
        return {"type": "http.request", "body": bytes(2**20), "more_body": len(fed) < 50}

    async def send(message):
        sent.append(message)

    async def reads_it_all(scope, receive, send):
        while (await receive()).get("more_body"):
            pass

    asyncio.run(guards.limit_bodies(reads_it_all)({"path": "/tokens/"}, receive, send))
    assert (len(fed), sent[0]["status"]) == (3, 413)
