"""Confirming addresses and resetting passwords, with a mail server, a bad one, and none."""

import re
import socket

import pytest
from allauth.account.models import EmailAddress

from botfray_arena.models import User
from tests.rigs.accounts import PASSWORD, log_in, logs_in, resets_password, signs_up
from tests.rigs.waiting import free_port

CAROL = "carol@example.org"


def link_in(mail):
    return re.search(r"http\S+/accounts/\S+", mail.content.decode())[0]


def reset_mails(visitor, mailbox, address=CAROL, **options):
    mailbox.clear()
    answer = visitor().post("/accounts/password/reset/", {"email": address}, **options)
    assert answer.url == "/accounts/password/reset/done/"
    return mailbox


def accounts_named(mails):
    return [re.search(r'account "(\w+)"', mail.content.decode())[1] for mail in mails]


def change_email(client, action, address=CAROL):
    return client.post("/accounts/email/", {action: "", "email": address}, follow=True).text


def test_address_is_confirmed_and_password_reset_by_links_to_the_public_url(
    visitor, mailbox, settings
):
    settings.BOTFRAY_PUBLIC_URL = "https://bots.example.org"
    old = dict.fromkeys(PASSWORD, "the one I forgot")
    assert signs_up(visitor(), "carol", email=CAROL, **old)
    confirmation = mailbox[0]
    visitor().post(link_in(confirmation))
    assert EmailAddress.objects.get().verified
    [reset] = reset_mails(visitor, mailbox, CAROL.upper(), headers={"Host": "localhost:666"})
    for mail in (confirmation, reset):
        assert [each.lower() for each in mail.rcpt_tos] == [CAROL]
        assert link_in(mail).startswith("https://bots.example.org/")
        assert "[Botfray]" in mail.content.decode()
        assert not re.search("testserver|localhost:", mail.content.decode())
    assert resets_password(visitor(), link_in(reset))
    assert logs_in(visitor(), "carol", PASSWORD["password1"])


def test_unknown_address_gets_the_same_page_and_no_mail(visitor, mailbox):
    assert reset_mails(visitor, mailbox) == []


def test_address_from_before_the_site_had_mail_still_resets(visitor, request):
    assert signs_up(visitor(), "carol", email=CAROL)
    mailbox = request.getfixturevalue("mailbox")
    assert logs_in(visitor(), "carol", PASSWORD["password1"])
    assert accounts_named(reset_mails(visitor, mailbox)) == ["carol"]


def test_adding_somebody_elses_address_brings_them_no_reset_link(visitor, mailbox, bob):
    client = log_in(visitor(), bob)
    change_email(client, "action_add")
    assert "Confirm carol@example.org first" in change_email(client, "action_primary")
    assert reset_mails(visitor, mailbox) == []
    assert signs_up(visitor(), "carol", email=CAROL)
    assert signs_up(visitor(), "mallory", email=CAROL)
    assert accounts_named(reset_mails(visitor, mailbox)) == ["carol"]


def test_confirming_wins_an_address_from_whoever_gave_it_first(visitor, mailbox):
    assert signs_up(visitor(), "mallory", email=CAROL)
    assert signs_up(visitor(), "carol", email=CAROL)
    assert accounts_named(mailbox) == ["mallory", "carol"]
    visitor().post(link_in(mailbox[1]))
    assert accounts_named(reset_mails(visitor, mailbox)) == ["carol"]


def test_sign_up_does_not_show_whether_an_address_is_registered(visitor, mailbox):
    def page_after(name, address):
        form = {"username": name, "email": address, **PASSWORD}
        page = visitor().post("/accounts/signup/", form, follow=True)
        said = re.findall(r'<p class="banner.*', page.text)
        return [each.replace(address, "").replace(name, "") for each in said]

    fresh = page_after("carol", CAROL)
    assert any("is not confirmed yet" in each for each in fresh)
    assert page_after("mallory", CAROL) == fresh
    assert User.objects.filter(email=CAROL).count() == 2


def test_site_with_no_mail_never_says_that_it_sent_any(visitor, alice):
    client = log_in(visitor(), alice)
    for action in ("action_add", "action_send"):
        page = change_email(client, action)
        assert "This site sends no mail." in page
        assert not re.search("(?i)mail sent|sent a link", page)


def test_mailbox_cannot_be_flooded_and_the_page_says_why_no_link_went(visitor, mailbox, alice):
    client = log_in(visitor(), alice)
    pages = [change_email(client, action) for action in ["action_add"] + 5 * ["action_send"]]
    assert ["has had several links" in page for page in pages] == 5 * [False] + [True]
    assert len(mailbox) == 5


def test_browser_left_logged_in_needs_the_password_to_add_an_address(visitor, mailbox, bob, clock):
    client = log_in(visitor(), bob)
    clock.wait(minutes=6)
    asking = client.post("/accounts/email/", {"action_add": "", "email": CAROL}).url
    assert (asking.startswith("/accounts/reauthenticate/"), mailbox) == (True, [])
    assert "sent a link" in client.post(asking, {"password": "the right one"}, follow=True).text


@pytest.mark.parametrize("fault", ["refuses", "is down", "hangs"])
def test_bad_mail_server_is_named_and_loses_nothing(fault, visitor, mailbox, settings):
    working, client = settings.EMAIL_PORT, visitor()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mailbox.is_refusing = True
        if fault == "is down":
            settings.EMAIL_PORT = free_port()
        elif fault == "hangs":
            settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = silent.getsockname()[1], 0.1
        assert signs_up(client, "carol", email=CAROL)
        assert "could not send mail" in client.get("/bots/").text
        for address in [CAROL] if fault == "refuses" else [CAROL, "nobody@example.org"]:
            page = visitor().post("/accounts/password/reset/", {"email": address}, follow=True)
            assert (page.status_code, "could not send mail" in page.text) == (200, True)
    mailbox.is_refusing, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = False, working, 10
    assert "sent a link" in change_email(client, "action_send")


def test_no_transaction_is_open_while_accounts_hash_or_send(visitor, mailbox, slow_work):
    client = visitor()
    with slow_work.watched():
        assert signs_up(client, "carol", email=CAROL)
        change_email(client, "action_add", "second@example.org")
        change = {"oldpassword": PASSWORD["password1"], **PASSWORD}
        assert client.post("/accounts/password/change/", change).status_code == 302
        assert resets_password(visitor(), link_in(reset_mails(visitor, mailbox)[0]))
        assert logs_in(visitor(), "carol", PASSWORD["password1"])
    assert (slow_work.done, slow_work.in_transactions) == ({"hash", "mail"}, [])
