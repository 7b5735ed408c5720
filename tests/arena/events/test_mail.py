"""Mail about events, sent to a real server on loopback."""

import re
import socket

import pytest
from allauth.account.models import EmailAddress
from django.test import Client

from botfray_arena.events import mail
from botfray_arena.events.mail_kinds import switch_mail
from botfray_arena.events.outbox import publish
from botfray_arena.events.sending import send_next_mail
from botfray_arena.models import Delivery, Event, SiteSettings
from tests.rigs.contests import load_roster, make_contest
from tests.rigs.receivers import LOOPBACK, confirm_address
from tests.rigs.waiting import free_port


@pytest.fixture
def tell(alice, inbox):
    confirm_address(alice)
    return lambda text="News.", **more: publish(Event.Kind.BENCHED, text, "/x/", to=alice, **more)


def test_mail_is_plain_text_with_links_that_work(tell, inbox, settings, alice):
    settings.BOTFRAY_PUBLIC_URL = site = "https://bots.example.org"
    SiteSettings.objects.create(name="Café Cup")
    tell("Your bot was benched.", details="It <b>crashed</b>.")
    assert [send_next_mail(), send_next_mail()] == [True, False]
    [sent] = inbox
    assert (sent.receivers, sent.get_content_type()) == (["alice@example.org"], "text/plain")
    assert sent["Subject"] == "[Café Cup] Your bot was benched."
    assert "It <b>crashed</b>." in sent.get_content()
    page, choices, stop = re.findall(r"https://\S+", sent.get_content())
    # Mail programs do not decode this header, so it is compared as it was sent.
    assert (page, dict(sent.raw_items())["List-Unsubscribe"].strip()) == (f"{site}/x/", f"<{stop}>")

    settings.BOTFRAY_REQUIRE_LOGIN = True
    program = Client(enforce_csrf_checks=True)
    assert program.get(choices).url.startswith("/accounts/login/")
    assert program.post(stop, dict([sent["List-Unsubscribe-Post"].split("=")])).status_code == 200
    tell()
    assert not send_next_mail()
    alice.refresh_from_db()
    assert "invitation" in alice.mail_kinds


def test_users_text_stays_text_in_the_subject(tell, inbox):
    tell("a\r\nBcc: b@example.org\u2028\u202e=?utf-8?q?c=0Ad?= " + "e " * 200)
    assert send_next_mail()
    [sent] = inbox
    assert (sent.receivers, sent["Bcc"]) == (["alice@example.org"], None)
    subject = sent["Subject"].strip()  # A long header starts on a line of its own.
    assert subject.startswith("[Botfray] a Bcc: b@example.org = ?utf-8?q?c=0Ad?= e e")
    assert len(subject) == 160


def test_roster_invitation_goes_to_an_address_with_no_user(alice, inbox):
    contest = make_contest(alice)
    load_roster(alice, contest, "email\nnew@example.org\n")
    assert send_next_mail()
    [sent] = inbox
    assert (sent.receivers, sent["List-Unsubscribe"]) == (["new@example.org"], None)
    assert f"http://localhost:8000{contest.members.get().join_path}" in sent.get_content()


@pytest.mark.parametrize("change", ["kind", "address"])
def test_waiting_mail_is_dropped_if_its_user_changes_their_mind(tell, inbox, alice, change):
    tell()
    if change == "kind":
        switch_mail(alice, {"benched": False})
    else:
        EmailAddress.objects.update(email="other@example.org")
    assert send_next_mail()
    assert (inbox, Delivery.objects.get().status) == ([], "failed")


@pytest.mark.parametrize(("answer", "status"), [("451 Later", "pending"), ("554 No", "failed")])
def test_refused_mail_is_tried_again_unless_refused_for_good(tell, inbox, caplog, answer, status):
    inbox.answer = answer
    tell()
    assert send_next_mail()
    assert Delivery.objects.get().status == status
    assert answer[:3] in caplog.text


def test_mail_waits_for_a_server_that_is_down(tell, inbox, settings):
    tell()
    settings.EMAIL_PORT = free_port()
    assert [send_next_mail(), send_next_mail()] == [True, False]
    settings.EMAIL_PORT = inbox.port
    Delivery.objects.update(due_at=Event.objects.get().created_at)
    assert send_next_mail()
    assert (len(inbox), Delivery.objects.get().status) == (1, "sent")


def test_silent_server_is_given_up_on_at_the_time_limit(tell, settings, monkeypatch):
    monkeypatch.setattr(mail, "MAIL_SECONDS", 0.1)
    tell()
    with socket.create_server((LOOPBACK, 0)) as silent:
        settings.EMAIL_PORT = silent.getsockname()[1]
        assert send_next_mail()
    assert Delivery.objects.get().outcome == "The mail server did not answer in time."


def test_worker_with_no_mail_server_leaves_mail_to_others(tell, settings):
    tell()
    settings.BOTFRAY_EMAIL_URL = ""
    assert not send_next_mail()
    assert Delivery.objects.get().attempt == 0
