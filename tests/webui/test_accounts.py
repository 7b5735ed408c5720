import re
import threading
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import Argon2PasswordHasher, PBKDF2PasswordHasher
from django.core.cache import cache
from django.utils import timezone

from botfray_arena.accounts.tokens import issue_token, user_of_token
from botfray_arena.models import Match, SignupInvitation, User
from botfray_webui import settings as real_settings
from botfray_webui.accounts.adapter import AccountAdapter
from botfray_webui.accounts.passwords import PasswordHasher
from tests.rigs.accounts import PASSWORD, logs_in, resets_password, signs_up, with_password
from tests.rigs.arena import enter, queue_rated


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
    SignupInvitation.objects.update(uses_left=5, expires_at=timezone.now() - timedelta(seconds=1))
    assert not signs_up(visitor(), "late", link)


def test_reset_link_from_staff_works_once(visitor, alice, staff):
    assert "Ask the site's staff" in visitor().get("/accounts/password/reset/").text
    link = visitor(staff).post("/api/v1/users/alice/reset-link").json()["url"]
    assert resets_password(visitor(), link)
    assert logs_in(visitor(), "alice", PASSWORD["password1"])
    assert not resets_password(visitor(), link)


def test_five_wrong_passwords_lock_that_login_alone(visitor, alice, bob):
    for user in (alice, bob):
        user.set_password("the right one")
        user.save()
    for _ in range(5):
        assert not logs_in(visitor(), "alice", "a guess")
    assert not logs_in(visitor(), "alice", "the right one")
    assert logs_in(visitor(), "bob", "the right one")
    assert visitor().post("/admin/login/").url.startswith("/accounts/login/")


def lock_login(visitor, name):
    for port in range(8001, 8006):
        guess = {"login": name, "password": "a guess"}
        visitor().post("/accounts/login/", guess, headers={"Host": f"localhost:{port}"})


def test_login_lock_holds_whatever_the_host_header_and_a_flood_of_other_names(visitor, alice):
    lock_login(visitor, with_password(alice).username.upper())
    cache.set_many({f"other-{n}": n for n in range(400)})
    assert not logs_in(visitor(), "alice", "the right one")


def test_reset_lifts_the_login_lock_and_revokes_tokens(visitor, alice, bob, staff):
    own, others = issue_token(alice, "stolen"), issue_token(bob, "innocent")
    lock_login(visitor, "alice")
    page = visitor(staff).post("/staff/", {"name": "alice"}, follow=True)
    link = re.search(r'id="reset-link">(.*?)<', page.text)[1]
    assert resets_password(visitor(), link)
    assert logs_in(visitor(), "alice", PASSWORD["password1"])
    assert (user_of_token(own), user_of_token(others)) == (None, bob)


@pytest.mark.parametrize("by", ["the user", "the admin", "the operator"])
def test_new_password_revokes_tokens(by, visitor, alice, staff):
    token = issue_token(alice, "stolen")
    with_password(alice)
    assert user_of_token(token) == alice, "A first password revokes nothing."
    if by == "the user":
        form = {"oldpassword": "the right one", **PASSWORD}
        visitor(alice).post("/accounts/password/change/", form)
    elif by == "the admin":
        visitor(staff).post(f"/admin/arena/user/{alice.pk}/password/", PASSWORD)
    else:
        with_password(alice, PASSWORD["password1"])
    assert logs_in(visitor(), "alice", PASSWORD["password1"])
    assert user_of_token(token) is None


@pytest.mark.parametrize("method", ["encode", "verify"])
def test_a_class_logs_in_on_a_few_threads_since_each_keeps_a_hashs_memory(method, monkeypatch):
    used = []
    monkeypatch.setattr(
        Argon2PasswordHasher, method, lambda *_: used.append(threading.current_thread())
    )
    hashing = getattr(PasswordHasher(), method)
    requests = [threading.Thread(target=hashing, args=("a", "b")) for _ in range(20)]
    for request in requests:
        request.start()
    for request in requests:
        request.join()
    assert len(used) == 20
    assert len(set(used)) <= 4


def test_password_from_the_first_release_still_works_and_is_hashed_anew(visitor, alice, settings):
    settings.PASSWORD_HASHERS = real_settings.PASSWORD_HASHERS
    alice.password = PBKDF2PasswordHasher().encode("the right one", "salt", iterations=1000)
    alice.save()
    token = issue_token(alice, "laptop")
    assert [logs_in(visitor(), "alice", each) for each in ("a guess", "the right one")] == [
        False,
        True,
    ]
    assert User.objects.get(pk=alice.pk).password.startswith("argon2$argon2id$v=19$m=19456,t=2")
    assert logs_in(visitor(), "alice", "the right one")
    assert user_of_token(token) == alice


def test_loser_of_a_race_for_a_name_is_told_and_keeps_the_invitation(
    visitor, settings, staff, monkeypatch
):
    settings.BOTFRAY_SIGNUP = "invitation"
    link = visitor(staff).post("/api/v1/invitations", {}, "application/json").json()["url"]
    client = visitor()
    with monkeypatch.context() as patch:
        patch.setattr(AccountAdapter, "clean_username", lambda self, name: name)
        signs_up(client, "ROOT", link)
    assert "just taken the name ROOT" in client.get("/accounts/signup/").text
    assert signs_up(client, "carol")


def test_staff_status_alone_shows_failed_matches_and_retries_them(visitor, alice, bob, greedy):
    bob.is_staff = True
    bob.save()
    match, client = queue_rated(enter(alice), greedy), visitor(bob)
    Match.objects.filter(pk=match.pk).update(status="failed")
    links = re.findall(r'href="(/admin/[^"]*)"', client.get("/staff/").text)
    assert [client.get(link).status_code for link in links] == [200, 200, 200]
    assert client.get("/admin/arena/user/").status_code == 403
    assert "<button>Retry" not in visitor(alice).get(match.get_absolute_url()).text
    assert "<button>Retry" in client.get(match.get_absolute_url()).text
    assert "is queued again" in client.post(f"/matches/{match.pk}/retry", follow=True).text
    assert "Nothing was done" in client.post(f"/matches/{match.pk}/retry", follow=True).text
