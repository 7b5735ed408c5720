"""Single sign-on, against a real OpenID provider on loopback."""

import json
from urllib.parse import parse_qs

import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.sessions.models import Session
from django.test import Client

from botfray_arena.accounts.invitations import invite
from botfray_arena.models import Account, SiteSettings, User
from botfray_webui.accounts.adapter import AccountAdapter
from tests.rigs.accounts import PASSWORD, log_in, logs_in
from tests.rigs.contests import load_roster, make_contest
from tests.rigs.forms import csrf_field
from tests.rigs.pages import words_of
from tests.rigs.providers import OpenIdProvider, answer_of_provider, choose, come_as, press
from tests.rigs.waiting import free_port

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


@pytest.fixture(scope="module")
def server():
    with OpenIdProvider() as provider:
        yield provider


def app_of(settings):
    return settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APP"]


def use(provider, settings):
    client_id, secret = provider.register("http://testserver")
    app = {"provider_id": "oidc", "name": "Uni", "client_id": client_id, "secret": secret}
    app["settings"] = {"server_url": provider.url}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APP": app}}


@pytest.fixture
def provider(server, settings, arena):
    """The provider, which knows Carol and Dave. The site hides its pages from strangers."""
    settings.BOTFRAY_REQUIRE_LOGIN = True
    server.broken = None
    server.knows("c", "Carol.Ng@uni.example", name="Carol Ng")
    server.knows("d", "dave@uni.example")
    use(server, settings)
    return server


@pytest.fixture
def carol(provider):
    """The browser of Carol, who has just signed up through the provider."""
    client = Client()
    choose(client, come_as(client, "c"), "carol")
    return client


def who(client):
    user = User.objects.filter(pk=client.session.get("_auth_user_id")).first()
    return user and user.username


def path_of(page):
    return page.request["PATH_INFO"]


def grow_old(client):
    session = client.session
    session["logged_in_at"] -= 301
    session.save()


def test_newcomer_chooses_a_name_and_later_logs_straight_in(provider):
    client = Client(enforce_csrf_checks=True)
    page = come_as(client, "c", "/accounts/signup/?next=/upload/")
    assert 'value="carol-ng"' in page.text
    assert path_of(choose(client, page, "carol")) == "/upload/"
    user = User.objects.get(username="carol")
    assert (user.has_usable_password(), user.first_name) == (False, "")
    addresses = user.emailaddress_set.values_list("email", "verified", "primary")
    assert list(addresses) == [("carol.ng@uni.example", True, True)]
    again = Client()
    assert (path_of(come_as(again, "c", "/tokens/")), who(again)) == ("/tokens/", "carol")
    assert again.session.get_expire_at_browser_close()


def test_next_cannot_lead_to_another_site(carol):
    client = Client()
    leaving = client.post("/accounts/sso/oidc/", {"next": "https://elsewhere.example/"})
    assert client.get(answer_of_provider(leaving, sub="c")).url == "/bots/"


def test_site_with_no_provider_offers_none(arena):
    client = Client()
    assert "/sso/" not in client.get("/accounts/login/").text
    for name in ("oidc", "github"):
        assert client.post(f"/accounts/sso/{name}/").status_code == 404
        assert client.get(f"/accounts/sso/{name}/callback/").status_code == 404


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("ALICE", "Somebody has that name."),
        ("Reds", "Somebody has that name."),
        ("Admin", "The site keeps that name"),
        ("a.b", "A user name has"),
    ],
)
def test_name_obeys_the_same_rules_in_both_kinds_of_sign_up(provider, alice, name, said):
    Account.objects.create(name="reds", kind=Account.Kind.TEAM)
    assert said in words_of(Client().post("/accounts/signup/", {"username": name, **PASSWORD}))
    client = Client()
    page = choose(client, come_as(client, "c"), name)
    assert said in words_of(page)
    choose(client, page, "carol")
    assert who(client) == "carol"


def test_name_that_is_taken_at_the_last_moment_can_be_chosen_again(provider, alice, monkeypatch):
    monkeypatch.setattr(AccountAdapter, "clean_username", lambda self, name: name)
    client = Client()
    page = choose(client, come_as(client, "c"), "alice")
    assert "Somebody has just taken the name alice." in words_of(page)
    choose(client, page, "carol")
    assert who(client) == "carol"


@pytest.mark.parametrize(
    ("email", "verified"),
    [
        ("carol@uni.example", False),
        ("carol@uni.example", "false"),
        ("carol@uni.example", None),
        ("carol@cs.uni.example", True),
        ("carol@notuni.example", True),
        ("carol@uni.example.org", True),
        ('"carol@uni.example"@else.example', True),
        ("", True),
    ],
)
def test_domain_limit_holds_at_every_login(carol, provider, settings, alice, email, verified):
    settings.BOTFRAY_SSO_DOMAINS = ["uni.example"]
    assert come_as(Client(), "c").status_code == 200
    for person in "cd":
        provider.knows(person, email, verified)
        client = Client()
        page = come_as(client, person)
        assert (page.status_code, who(client)) == (403, None)
        assert "only logins with an address at uni.example" in words_of(page)
    assert come_as(log_in(Client(), alice), "d", "/accounts/sso/").status_code == 403
    assert SocialAccount.objects.count() == 1


@pytest.mark.parametrize("verified", [True, False])
def test_matching_address_gives_nobody_an_existing_account(provider, alice, verified):
    EmailAddress.objects.create(user=alice, email="alice@uni.example", verified=True, primary=True)
    provider.knows("c", "alice@uni.example", verified)
    client = Client()
    page = come_as(client, "c")
    assert who(client) is None
    assert ("An account here has alice@uni.example" in words_of(page)) == verified
    choose(client, page, "carol")
    assert (who(client), User.objects.get(username="carol").email) == ("carol", "")
    assert EmailAddress.objects.get().user == alice


def test_unconfirmed_claim_does_not_keep_an_address_from_its_owner(provider, alice):
    EmailAddress.objects.create(user=alice, email="dave@uni.example", primary=True)
    client = Client()
    choose(client, come_as(client, "d"), "dave")
    assert EmailAddress.objects.get(verified=True).user.username == who(client) == "dave"


def test_same_id_at_another_server_is_somebody_else(carol, settings):
    with OpenIdProvider() as other:
        use(other, settings)
        client = Client()
        assert (path_of(come_as(client, "c")), who(client)) == ("/accounts/sso/signup/", None)
    assert "no longer offered" in carol.get("/accounts/sso/").text


@pytest.mark.parametrize(
    ("mode", "domains", "is_invited", "gets_in"),
    [
        ("invitation", [], False, False),
        ("invitation", [], True, True),
        ("invitation", ["uni.example"], False, True),
        ("invitation", ["else.example"], True, False),
        ("closed", ["uni.example"], True, False),
    ],
)
def test_who_may_sign_up(provider, settings, staff, mode, domains, is_invited, gets_in):
    settings.BOTFRAY_SIGNUP, settings.BOTFRAY_SSO_DOMAINS = mode, domains
    invitation, client = invite(staff, uses=1, days=1), Client()
    page = client.get("/accounts/signup/", {"invitation": invitation.code} if is_invited else {})
    if gets_in or mode == "closed":
        assert ("Sign up with Uni" in words_of(page)) == gets_in
    come_as(client, "c")
    client.post("/accounts/sso/signup/", {"username": "carol"})
    assert User.objects.filter(username="carol").exists() == gets_in
    invitation.refresh_from_db()
    assert invitation.uses_left == (0 if gets_in and is_invited else 1)


def test_sign_up_that_closes_while_a_name_is_chosen_makes_no_account(provider):
    client = Client()
    page = come_as(client, "c")
    SiteSettings.objects.create(signup="closed")
    assert "Sign-up is not open" in words_of(choose(client, page, "carol"))
    assert not SocialAccount.objects.exists()


@pytest.mark.parametrize("link", ["login/?", "signup/?invitation={code}&"])
def test_roster_link_admits_its_holder_and_leads_back_to_it(provider, settings, staff, link):
    contest = make_contest(staff)
    load_roster(staff, contest, "email\ncarol.ng@uni.example\n")
    place = contest.members.get(email="carol.ng@uni.example")
    settings.BOTFRAY_SIGNUP, client, join = "invitation", Client(), f"/join/{place.code}/"
    page = come_as(client, "c", f"/accounts/{link.format(code=place.code)}next={join}")
    page = choose(client, page, "carol")
    assert (path_of(page), "as carol" in words_of(page)) == (join, True)
    second = come_as(Client(), "d", f"/accounts/login/?next={join}")
    assert "Sign-up is not open" in words_of(second)


def test_no_token_is_stored_even_in_a_session(provider):
    def stored():
        sessions = [each.get_decoded() for each in Session.objects.all()]
        return json.dumps([sessions, list(SocialAccount.objects.values("extra_data"))])

    client = Client()
    page = come_as(client, "c")
    while_choosing = stored()
    choose(client, page, "carol")
    come_as(Client(), "c")
    assert "carol.ng@uni.example" in while_choosing
    for text in (while_choosing, stored()):
        assert not any(each in text for each in ('token"', "eyJ", "Carol Ng"))
    assert not SocialToken.objects.exists()


@pytest.mark.parametrize("answer", [("No", 500), "<html>", {}, ["a"]])
@pytest.mark.parametrize("is_halfway", [False, True])
def test_provider_that_answers_wrongly_gives_a_clear_page(provider, answer, is_halfway, caplog):
    client = Client()
    login = client.get("/accounts/login/")
    back = answer_of_provider(press(client, login), sub="c")
    provider.broken = answer
    page = client.get(back) if is_halfway else press(client, login)
    assert (page.status_code, "Uni could not be reached" in words_of(page)) == (502, True)
    assert f"Could not log in through {provider.url}" in caplog.text
    provider.broken = None
    assert path_of(come_as(client, "c", page)) == "/accounts/sso/signup/"


def test_provider_that_is_down_or_refuses_the_secret_gives_a_clear_page(provider, settings, caplog):
    app_of(settings)["secret"] = "wrong"
    assert come_as(Client(), "c").status_code == 502
    assert "invalid_client" in caplog.text
    app_of(settings)["settings"]["server_url"] = f"http://127.0.0.1:{free_port()}"
    client = Client()
    page = press(client, client.get("/accounts/login/?next=/upload/"))
    assert (page.status_code, 'name="next" value="/upload/"' in page.text) == (502, True)


def test_login_that_is_cancelled_can_be_tried_again(carol):
    client = Client()
    leaving = press(client, client.get("/accounts/login/?next=/upload/"))
    back = answer_of_provider(leaving, action="deny")
    assert "cancelled or refused at Uni" in words_of(Client().get(back))
    # This provider leaves out the state, which most send back.
    page = client.get(f"{back}&state={parse_qs(leaving['Refresh'])['state'][0]}")
    assert "cancelled or refused at Uni" in words_of(page)
    assert path_of(come_as(client, "c", page)) == "/upload/"


def test_button_works_twice_but_an_answer_only_once_and_in_its_own_browser(carol):
    client, other = Client(), Client()
    login = client.get("/accounts/login/")
    first, second = (answer_of_provider(press(client, login), sub="c") for _ in range(2))
    assert first != second
    assert (other.get(second).status_code, who(other)) == (400, None)
    assert (client.get(second).url, who(client)) == ("/bots/", "carol")
    assert "was used already" in words_of(client.get(second))
    assert (press(client, login).url, who(client)) == ("/bots/", "carol")


def test_name_that_is_sent_twice_makes_one_account(provider):
    client = Client(enforce_csrf_checks=True)
    page = come_as(client, "c")
    for name in ("carol", "carol", "other"):
        assert path_of(choose(client, page, name)) == "/bots/"
    assert [each.user.username for each in SocialAccount.objects.all()] == ["carol"]


def test_name_that_comes_too_late_makes_no_account(provider, settings, clock):
    clients = slow, overtaken, quick, orphaned = [Client() for _ in range(4)]
    pages = [come_as(client, person) for client, person in zip(clients, "dccd", strict=True)]
    choose(quick, pages[2], "carol")
    assert "was used already" in words_of(choose(overtaken, pages[1], "carol2"))
    clock.wait(minutes=16)
    assert "took too long" in words_of(choose(slow, pages[0], "dave"))
    settings.SOCIALACCOUNT_PROVIDERS = {}
    for client in (orphaned, Client()):
        assert "out of date" in words_of(choose(client, pages[3], "dave"))
    assert SocialAccount.objects.count() == 1


def test_closed_account_stays_closed(carol):
    User.objects.filter(username="carol").update(is_active=False)
    client = Client()
    assert "This account is closed" in words_of(come_as(client, "c"))
    assert who(client) is None


def test_user_connects_a_login_after_giving_their_password_and_disconnects_it(carol, alice):
    client = log_in(Client(), alice)
    grow_old(client)
    asked = press(client, client.get("/accounts/sso/")).url
    page = client.post(asked, {"password": "the right one"}, follow=True)
    assert "You can now log in with Uni." in words_of(come_as(client, "d", page))
    assert "connected to your account already" in words_of(come_as(client, "d", "/accounts/sso/"))
    assert "belongs to another account" in words_of(come_as(client, "c", "/accounts/sso/"))
    come_as(other := Client(), "d")
    assert who(other) == who(client) == "alice"
    carols, own = SocialAccount.objects.order_by("pk")
    for connection in (carols, own, own):
        assert client.post("/accounts/sso/", {"disconnect": connection.pk}).url == "/accounts/sso/"
    assert list(SocialAccount.objects.all()) == [carols]


def test_last_way_in_goes_only_once_there_is_a_password(carol):
    form = {"disconnect": SocialAccount.objects.get().pk}
    assert "your only way to log in" in words_of(carol.post("/accounts/sso/", form, follow=True))
    grow_old(carol)
    assert carol.post("/accounts/sso/", form).url.startswith("/accounts/reauthenticate/")
    assert path_of(come_as(carol, "c", "/accounts/password/change/")) == "/accounts/password/set/"
    carol.post("/accounts/password/set/", PASSWORD)
    assert SocialAccount.objects.exists()
    carol.post("/accounts/sso/", form)
    assert not SocialAccount.objects.exists()
    assert logs_in(Client(), "carol", PASSWORD["password1"])


def test_user_with_no_password_adds_an_address_after_a_check(carol):
    grow_old(carol)
    form = {"action_add": "", "email": "c@example.org"} | csrf_field(carol.get("/accounts/email/"))
    asked = carol.post("/accounts/email/", form, follow=True)
    assert path_of(come_as(carol, "c", asked)) == "/accounts/email/"
    assert "c@example.org" in words_of(carol.post("/accounts/email/", form, follow=True))


def test_user_with_no_password_deletes_their_account_after_a_check(carol):
    grow_old(carol)
    asked = carol.post("/accounts/delete/", {"username": "carol"}, follow=True)
    assert "prompt=login" in press(carol, asked)["Refresh"]
    refused = come_as(carol, "d", asked)
    assert (refused.status_code, who(carol)) == (403, "carol")
    assert carol.get("/accounts/delete/").status_code == 302
    assert path_of(come_as(carol, "c", refused)) == "/accounts/delete/"
    assert carol.post("/accounts/delete/", {"username": "dave"}).status_code == 400
    assert carol.post("/accounts/delete/", {"username": "carol"}).url == "/"
    assert not SocialAccount.objects.exists()
    assert not User.objects.filter(username="carol").exists()
    assert path_of(come_as(Client(), "c")) == "/accounts/sso/signup/"


def test_user_whose_provider_is_gone_can_still_delete_their_account(carol, settings):
    grow_old(carol)
    settings.SOCIALACCOUNT_PROVIDERS = {}
    assert carol.post("/accounts/delete/", {"username": "carol"}).url == "/"
    assert not SocialAccount.objects.exists()
