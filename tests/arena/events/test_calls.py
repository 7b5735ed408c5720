"""Calls to webhooks, made to real listeners on loopback."""

import re
import socket
import ssl
import threading
from datetime import timedelta

import pytest
import standardwebhooks
from django.db import connection

from botfray_arena.events import calls
from botfray_arena.events.deliveries import MAX_ATTEMPTS, PAUSES
from botfray_arena.events.outbox import publish
from botfray_arena.events.sending import call_next_webhook
from botfray_arena.events.webhooks import add_webhook, send_test
from botfray_arena.models import Delivery, Event, User
from tests.rigs.arena import enter
from tests.rigs.certificates import Authority
from tests.rigs.receivers import LOOPBACK
from tests.rigs.waiting import wait_for

BUSY = b"HTTP/1.1 503 its own reason\r\n\r\nits own body"


def tell(user, text="News.", **options):
    return publish(Event.Kind.ANNOUNCEMENT, text, "/contests/a_b/", to=user, **options)


def test_call_passes_the_standards_own_check(alice, listen, settings):
    settings.BOTFRAY_PUBLIC_URL = "https://bots.example.org"
    receiver = listen()
    webhook = add_webhook(alice, alice.account, f"{receiver.url}?key=1")
    version = enter(alice)
    assert [call_next_webhook(), call_next_webhook()] == [True, False]
    [call] = receiver.calls
    assert (call.path, call.headers["Content-Type"]) == ("/hook?key=1", "application/json")
    assert standardwebhooks.Webhook(webhook.secret).verify(call.body, call.headers) == {
        "type": "trial.passed",
        "timestamp": Event.objects.get().created_at.isoformat(),
        "data": {
            "text": f"{version} passed its trial in tactigonium:classic.",
            "details": "",
            "url": f"https://bots.example.org{version.get_absolute_url()}",
            "account": "alice",
            "contest": None,
            "version": "alice/mybot@1",
            "version_id": version.pk,
            "variant": "classic",
        },
    }
    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.outcome) == ("sent", "It answered 204 No Content.")


def test_retries_keep_their_id_grow_further_apart_and_end(alice, listen, clock):
    receiver = listen(BUSY)
    add_webhook(alice, alice.account, receiver.url)
    tell(alice)
    Delivery.objects.update(due_at=clock.now)
    assert call_next_webhook()
    for pause in PAUSES:
        clock.wait(seconds=pause.total_seconds() - 1)
        assert not call_next_webhook()
        clock.wait(seconds=1)
        assert call_next_webhook()
    clock.wait(days=9)
    assert not call_next_webhook()
    assert len({(call.headers["webhook-id"], call.body) for call in receiver.calls}) == 1
    assert len({call.headers["webhook-timestamp"] for call in receiver.calls}) == MAX_ATTEMPTS
    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.outcome) == ("failed", "It answered 503 Service Unavailable.")


def test_test_is_tried_once(alice, listen):
    receiver = listen(BUSY)
    send_test(alice, add_webhook(alice, alice.account, receiver.url).pk)
    assert call_next_webhook()
    assert (receiver.calls[0].json["type"], Delivery.objects.get().status) == ("test", "failed")


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_during_a_call(alice, listen, monkeypatch):
    add_webhook(alice, alice.account, listen().url)
    tell(alice)
    post, seen = calls.post, []
    monkeypatch.setattr(
        calls, "post", lambda *given: seen.append(connection.in_atomic_block) or post(*given)
    )
    assert call_next_webhook()
    assert seen == [False]


def test_nothing_is_called_once_its_network_or_its_creator_is_not_allowed(alice, listen, settings):
    receiver = listen()
    add_webhook(alice, alice.account, receiver.url)
    tell(alice), tell(alice)
    User.objects.update(is_active=False)
    assert call_next_webhook()
    User.objects.update(is_active=True)
    settings.BOTFRAY_WEBHOOK_NETWORKS = []
    assert call_next_webhook()
    assert receiver.calls == []
    assert [each.status for each in Delivery.objects.all()] == ["failed"] * 2


def test_redirect_is_not_followed(listen):
    other = listen()
    receiver = listen(f"HTTP/1.1 307 Moved\r\nLocation: {other.url}\r\n\r\n".encode())
    outcome = calls.post(receiver.url, "{}", {})
    assert (outcome.is_sent, outcome.is_final, other.calls) == (False, True, [])


def test_proxy_in_the_environment_is_not_used(listen, monkeypatch):
    proxy, receiver = listen(), listen()
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://{LOOPBACK}:{proxy.port}")
    monkeypatch.setenv("no_proxy", "")
    assert calls.post(receiver.url, "{}", {}).is_sent
    assert (len(proxy.calls), len(receiver.calls)) == (0, 1)


@pytest.mark.parametrize(
    ("answer", "words", "is_final", "pause"),
    [
        (b"HTTP/1.1 410 x\r\n\r\n", "It answered 410 Gone.", True, 0),
        (b"HTTP/1.1 429 x\r\nRetry-After: 90\r\n\r\n", "429 Too Many Requests.", False, 90),
        (b"HTTP/1.1 599 x\r\nRetry-After: soon\r\n\r\n", "It answered 599.", False, 0),
        (b"a private greeting\r\n", "Its answer was not HTTP.", False, 0),
        (b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 200, "Its answer was not HTTP.", False, 0),
    ],
    ids=["gone", "limited", "unknown", "not-http", "too-many-headers"],
)
def test_failures_are_told_in_our_own_words(listen, answer, words, is_final, pause):
    outcome = calls.post(listen(answer).url, "{}", {})
    assert outcome.words.endswith(words)
    assert (outcome.is_sent, outcome.is_final) == (False, is_final)
    assert outcome.asked_pause == timedelta(seconds=pause)


def test_endless_body_is_not_read(listen):
    receiver = listen(b"HTTP/1.1 200 OK\r\n\r\n", drip=b"more")
    assert calls.post(receiver.url, "{}", {}).is_sent
    wait_for(lambda: receiver.ended, "the call to be hung up")


def test_dripping_receiver_is_cut_off_at_the_time_limit(listen, monkeypatch):
    monkeypatch.setattr(calls, "CALL_SECONDS", 0.5)
    receiver = listen(b"HTTP/1.1 200 OK\r\nSlow: ", drip=b"a")
    assert calls.post(receiver.url, "{}", {}).words == "It did not answer in time."
    wait_for(lambda: all(t.name != "talk" for t in threading.enumerate()), "its thread to end", 20)


def test_lookup_that_ends_after_the_time_limit_sends_nothing(listen, monkeypatch):
    receiver, late = listen(), threading.Event()
    monkeypatch.setattr(calls, "CALL_SECONDS", 0.05)
    monkeypatch.setattr(calls, "look_up", lambda host: late.wait() and [LOOPBACK])
    assert calls.post(receiver.url, "{}", {}).words == "It did not answer in time."
    late.set()
    wait_for(lambda: all(t.name != "talk" for t in threading.enumerate()), "its thread to end")
    assert receiver.calls == []


def test_name_is_looked_up_once_and_checked_against_the_certificate(listen, monkeypatch, tmp_path):
    authority = Authority(tmp_path)
    receiver = listen(tls=authority.issue("DNS:hooks.test"))
    resolve, asked = socket.getaddrinfo, []
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **options: asked.append(host) or resolve(LOOPBACK, *rest, **options),
    )
    url = f"https://hooks.test:{receiver.port}/"
    assert "certificate" in calls.post(url, "{}", {}).words
    assert asked == ["hooks.test", LOOPBACK]
    trusting = ssl.create_default_context(cafile=authority.certificate)
    monkeypatch.setattr(calls, "_tls", lambda: trusting)
    assert "certificate" in calls.post(url.replace("hooks", "other"), "{}", {}).words
    assert calls.post(url, "{}", {}).is_sent
    assert [call.headers["Host"] for call in receiver.calls] == [f"hooks.test:{receiver.port}"]


def sent_to_chat(user, listen, form, text, details=""):
    receiver = listen()
    add_webhook(user, user.account, receiver.url, form)
    tell(user, text, details=details)
    assert call_next_webhook()
    return receiver.calls[0].json


def test_users_text_cannot_ping_or_format_in_discord(alice, listen):
    text = "@everyone <@1> **a** [b](https://c.test) \\`d`"
    sent = sent_to_chat(alice, listen, "discord", text, "# e\n> ||f||")
    assert sent["allowed_mentions"] == {"parse": []}
    assert sent["content"].replace("\u200b", "^").splitlines() == [
        r"@^everyone \<@^1\> \*\*a\*\* \[b\](https\://c\.test) \\\`d\`",
        r"\# e",
        r"\> \|\|f\|\|",
        "<http://localhost:8000/contests/a_b/>",
    ]


def test_users_text_cannot_ping_or_format_in_slack(alice, listen):
    sent = sent_to_chat(alice, listen, "slack", "<!channel> @here & <https://c.test|*b*>")
    assert sent["mrkdwn"] is False
    assert sent["text"].splitlines() == [
        "&lt;!channel&gt; @\u200bhere &amp; &lt;https://c.test|*b*&gt;",
        "http://localhost:8000/contests/a_b/",
    ]


@pytest.mark.parametrize(
    ("form", "field", "most", "escaped"),
    [("discord", "content", 2000, r"\\<"), ("slack", "text", 4000, "&lt;")],
)
def test_long_text_is_cut_between_escapes_and_keeps_its_link(
    alice, listen, form, field, most, escaped
):
    words = sent_to_chat(alice, listen, form, "<🎲" * 3000)[field]
    assert most - 5 < len(words.encode("utf-16-le")) // 2 <= most
    assert re.fullmatch(f"({escaped}|🎲)+…\n<?http://localhost:8000/contests/a_b/>?", words)
