"""The pages that django-allauth serves are worded as the rest of the site is."""

import re

import pytest
from allauth.account import urls as allauth_urls
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.utils import timezone

from botfray_webui.accounts.forms import SignupForm
from tests.rigs.accounts import PASSWORD, log_in
from tests.rigs.pages import words_of

OTHER_WORDS = re.compile(r"sign(ed)?[ -]?(in|out)\b|signup|verif|primary|successfully", re.I)


def assert_in_our_words(page):
    assert not OTHER_WORDS.search(words_of(page)), page.request["PATH_INFO"]
    theirs = [each.name for each in page.templates if "/allauth/templates/" in each.origin.name]
    assert [name for name in theirs if name.endswith(".html")] == []


def test_every_page_is_the_sites_own(visitor, alice, bob, staff, mailbox):
    address = EmailAddress.objects.create(user=alice, email="alice@example.org")
    reset = visitor(staff).post("/api/v1/users/bob/reset-link").json()["url"]
    patterns = [str(each.pattern) for each in allauth_urls.urlpatterns]
    paths = [f"/accounts/{each}" for each in patterns if not each.startswith("^")]
    paths += [f"/accounts/confirm-email/{key}/" for key in (EmailConfirmationHMAC(address).key, 1)]
    paths += [reset, "/accounts/password/reset/key/1-x/"]
    titles = set()
    without_password = visitor(staff)
    session = without_password.session
    session["logged_in_at"] = timezone.now().timestamp()
    session.save()
    for client in (visitor(), log_in(visitor(), alice), without_password):
        for path in paths:
            page = client.get(path, follow=True)
            assert_in_our_words(page)
            titles.add(re.search("<h1>(.*?)</h1>", page.text)[1])
    assert {"Log in", "Sign up", "Log out", "Set a password", "Choose a new password"} <= titles


def test_each_step_is_answered_in_the_sites_words(visitor, mailbox):
    client, first, second = visitor(), {"email": "a@example.org"}, {"email": "b@example.org"}
    for path, form, said in [
        ("signup/", {"username": "carol", **first, **PASSWORD}, "You are logged in as carol."),
        ("email/", {"action_add": "", **first}, "Your account has that address already."),
        ("email/", {"action_add": "", **second}, "We have sent a link to b@example.org."),
        ("email/", {"action_remove": "", **first}, "a@example.org is your main address."),
        ("email/", {"action_remove": "", **second}, "You have removed b@example.org."),
        ("password/change/", {"oldpassword": "no", **PASSWORD}, "That is not your password."),
        ("logout/", {}, "You are logged out."),
        ("login/", {"login": "carol", "password": "no"}, "The username or the password is wrong."),
    ]:
        page = client.post(f"/accounts/{path}", form, follow=True)
        assert said in words_of(page)
        assert_in_our_words(page)


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("username", "ALICE", "Somebody has that name."),
        ("username", "admin", "The site keeps that name"),
        ("username", "a b", "1 to 30 letters"),
        ("email", "nobody", "valid email address"),
        ("password1", "password", "too common"),
        ("password2", "something else", "the same password"),
    ],
)
def test_sign_up_error_stands_between_its_fields_label_and_box(visitor, alice, field, typed, said):
    page = visitor().post("/accounts/signup/", {"username": "carol", **PASSWORD, field: typed})
    group = re.search(rf'<label for="id_{field}">.*?<input[^>]* name="(\w+)"', page.text, re.S)
    assert (group[1], said in group[0]) == (field, True)


def test_password_help_gives_the_length_that_is_required(arena):
    shortest = int(re.search(r"\d+", SignupForm().fields["password1"].help_text)[0])
    for length in (shortest - 1, shortest):
        password = "zq7-kx9!vw3_jj"[:length]
        form = SignupForm({"username": "carol", "password1": password, "password2": password})
        assert form.is_valid() == (length == shortest)


def test_logging_in_leads_on_to_the_page_that_was_wanted(visitor):
    page = visitor().get("/upload/", follow=True)
    assert 'name="next" value="/upload/"' in page.text
    assert 'href="/accounts/signup/?next=%2Fupload%2F"' in page.text
