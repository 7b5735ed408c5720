import re
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from botfray_arena.models import Invitation, User
from tests.rigs.waiting import free_port

PASSWORD = {"password1": "a long pass phrase", "password2": "a long pass phrase"}


def signs_up(client, name, address="/accounts/signup/"):
    client.get(address)
    client.post("/accounts/signup/", {"username": name, **PASSWORD})
    return User.objects.filter(username=name).exists()


def logs_in(client, name, password):
    return client.post("/accounts/login/", {"login": name, "password": password}).status_code == 302


def resets_password(client, link):
    form = client.get(link)
    return form.status_code == 302 and client.post(form.url, PASSWORD).status_code == 302


def test_closed_sign_up_lets_nobody_in(visitor, settings):
    settings.BOTFRAY_SIGNUP = "closed"
    assert not signs_up(visitor(), "carol")
    assert "Sign-up is not open" in visitor().get("/accounts/signup/").text


def test_invitation_lets_in_as_many_as_it_was_made_for(visitor, settings, staff):
    settings.BOTFRAY_SIGNUP = "invitation"
    page = visitor(staff).post("/staff/", {"uses": 2, "days": 1}, follow=True).text
    link = re.search(r"<code>(http.*?)</code>", page)[1]
    assert not signs_up(visitor(), "uninvited")
    assert not signs_up(visitor(), "guesser", "/accounts/signup/?invitation=guess")
    assert [signs_up(visitor(), name, link) for name in ("a", "b", "c")] == [True, True, False]
    Invitation.objects.update(uses_left=5, expires_at=timezone.now() - timedelta(seconds=1))
    assert not signs_up(visitor(), "late", link)


def test_reset_link_from_staff_works_once(visitor, alice, staff):
    assert "Ask its staff" in visitor().get("/accounts/password/reset/").text
    link = visitor(staff).post("/api/v1/users/alice/reset-link").json()["url"]
    assert resets_password(visitor(), link)
    assert logs_in(visitor(), "alice", PASSWORD["password1"])
    assert not resets_password(visitor(), link)


@pytest.fixture
def mailbox(settings):
    class Mailbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(envelope)
            return "250 OK"

    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    settings.BOTFRAY_EMAIL_URL = f"smtp://127.0.0.1:{server.port}"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    server.start()
    yield box
    server.stop()


def test_reset_link_comes_by_mail(visitor, mailbox):
    old = dict.fromkeys(PASSWORD, "the one I forgot")
    visitor().post("/accounts/signup/", {"username": "carol", "email": "carol@example.org", **old})
    visitor().post("/accounts/password/reset/", {"email": "carol@example.org"})
    assert mailbox[0].rcpt_tos == ["carol@example.org"]
    assert resets_password(visitor(), re.search(r"http\S+/key/\S+", mailbox[0].content.decode())[0])
    assert logs_in(visitor(), "carol", PASSWORD["password1"])


def test_five_wrong_passwords_lock_that_login_alone(visitor, alice, bob):
    for user in (alice, bob):
        user.set_password("the right one")
        user.save()
    for _ in range(5):
        assert not logs_in(visitor(), "alice", "a guess")
    assert not logs_in(visitor(), "alice", "the right one")
    assert logs_in(visitor(), "bob", "the right one")
    assert visitor().post("/admin/login/").url.startswith("/accounts/login/")
