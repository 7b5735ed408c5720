"""What keeps the site answering: limits on rates and on concurrency, and streamed files."""

import asyncio
import os
import threading
import warnings

import pytest
from allauth.account import app_settings
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponse
from django.test import Client, RequestFactory
from django.urls import get_resolver

from botfray_arena import files
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.models import Version
from botfray_webui.middleware import concurrency, rate_limits
from botfray_webui.middleware.streaming import BLOCK_BYTES
from tests.rigs.accounts import logs_in, signs_up, with_password
from tests.rigs.arena import at_once
from tests.rigs.waiting import wait_for


def test_every_limited_route_exists():
    site = get_resolver()
    names = {*site.reverse_dict, *(f"api:{n}" for n in site.namespace_dict["api"][1].reverse_dict)}
    assert {*rate_limits.READS, *rate_limits.WRITES} - names == set()


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"),
    ],
)
def test_costly_route_is_limited_for_one_address_alone(first, same, other, match, monkeypatch):
    monkeypatch.setattr(rate_limits.DOWNLOADS, "most", 2)

    def get(address, path="/api/v1/replays.tar?bot=alice/mybot"):
        return Client(REMOTE_ADDR=address).get(path)

    assert [get(each).status_code for each in (first, first, same, other)] == [200, 200, 429, 200]
    refused = get(first)
    assert refused["Retry-After"] == "60"
    assert "limit of 2 bulk downloads a minute" in refused.json()["detail"]
    assert get(first, "/api/v1/matches").status_code == 200


def test_no_limit_on_an_address_is_too_low_for_a_class(arena):
    request = RequestFactory().get("/")
    for limit in {*rate_limits.READS.values(), rate_limits.SIGN_UPS, rate_limits.LOGINS}:
        for _ in range(3 * 120):
            limit.count(request)
        assert not limit.is_reached(request), limit
    for action in ("signup", "login", "login_failed"):
        assert "/ip" not in (app_settings.RATE_LIMITS[action] or "")


def test_form_past_its_limit_costs_no_query(arena, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(rate_limits.FORMS, "most", 0)
    with django_assert_num_queries(0):
        assert Client().post("/nowhere/", {"csrfmiddlewaretoken": "a"}).status_code == 429


def test_guessing_across_many_names_is_limited_by_address(visitor, alice, monkeypatch):
    monkeypatch.setattr(rate_limits.FAILED_LOGINS, "most", 3)
    with_password(alice)
    for name in "abc":
        logs_in(visitor(), name, "a guess")
    assert not logs_in(visitor(), "alice", "the right one")
    assert logs_in(Client(REMOTE_ADDR="192.0.2.2"), "alice", "the right one")


@pytest.mark.django_db(transaction=True)
def test_people_who_sign_up_and_log_in_together_all_get_in(arena):
    def join(name):
        return lambda: signs_up(Client(), name) and logs_in(Client(), name, "a long pass phrase")

    assert at_once([join(f"student{n}") for n in range(16)]) == [True] * 16


@pytest.mark.parametrize(("slow_seconds", "admitted"), [(600, 4), (0.01, 6)])
def test_requests_wait_in_line_but_not_behind_slow_ones(slow_seconds, admitted, monkeypatch):
    monkeypatch.setattr(concurrency, "SLOW_SECONDS", slow_seconds)
    inside, finish = [], threading.Event()

    def view(request):
        if "Botfray-Refresh" not in request.headers:
            inside.append(request)
            finish.wait()
        return HttpResponse()

    site, requests = concurrency.limit_concurrency(view), RequestFactory()
    threads = [threading.Thread(target=site, args=[requests.get("/")]) for _ in range(6)]
    refresh = requests.get("/", headers={"Botfray-Refresh": "1"})
    try:
        for number, thread in enumerate(threads):
            thread.start()
            wait_for(lambda n=number: len(inside) >= min(n + 1, admitted), "a request to get in")
        threads[-1].join(0.3)
        assert len(inside) == admitted
        if admitted < len(threads):
            assert site(refresh).status_code == 204
    finally:
        finish.set()
        for thread in threads:
            thread.join()
    assert (len(inside), site(refresh).status_code) == (6, 200)


def blocks_sent(path, token):
    """Requests through Django's ASGI handler, which warns if it must read a whole response."""
    path, _, query = path.partition("?")
    headers = [(b"host", b"localhost"), (b"authorization", f"Bearer {token}".encode())]
    scope = {"type": "http", "method": "GET", "path": path, "headers": headers}
    sent = []

    async def run():
        incoming = asyncio.Queue()
        incoming.put_nowait({"type": "http.request"})

        async def send(message):
            sent.append(message)

        await ASGIHandler()(scope | {"query_string": query.encode()}, incoming.get, send)

    with warnings.catch_warnings():
        warnings.filterwarnings("error", "StreamingHttpResponse")
        asyncio.run(run())
    assert sent[0]["status"] == 200, path
    return [message["body"] for message in sent if message.get("body")]


@pytest.mark.django_db(transaction=True)
def test_every_file_is_streamed(match, alice, tmp_path):
    content, token = os.urandom(3 * BLOCK_BYTES), issue_token(alice, "test")
    (tmp_path / "large").write_bytes(content)
    Version.objects.filter(bot__owner=alice.account).update(
        bundle=files.store_bundle(tmp_path / "large")
    )
    files.store_replay(match, content)
    version = match.sides[0].version_id
    for route in (f"versions/{version}/source", f"matches/{match.pk}/replay", "replays.tar"):
        blocks = blocks_sent(f"/api/v1/{route}?bot=alice/mybot", token)
        assert content in b"".join(blocks)
        assert max(map(len, blocks)) <= BLOCK_BYTES
    for path in ("/static/botfray/site.css", "/docs/images/match.png"):
        assert blocks_sent(path, token)
