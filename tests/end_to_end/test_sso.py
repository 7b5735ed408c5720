"""Single sign-on as an operator sets it up, and as a student uses it in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.rigs.commands import CHECKOUT, output_of, refusal_of, run
from tests.rigs.providers import GitHub, OpenIdProvider
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import free_port

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")

OIDC = {"BOTFRAY_OIDC_CLIENT_ID": "id", "BOTFRAY_OIDC_CLIENT_SECRET": "secret"}
ROSTER = f"""
import sys; sys.path.append({str(CHECKOUT)!r})
from botfray_arena.accounts.users import ensure_user
from tests.rigs.contests import load_roster, make_contest
contest = make_contest(ensure_user("root", staff=True))
load_roster(contest.creator, contest, "email\\ncarol@uni.example\\n")
print(contest.members.get(email="carol@uni.example").code)
"""


@pytest.mark.parametrize(
    ("environment", "words"),
    [
        (OIDC, "BOTFRAY_OIDC_URL must be set too"),
        ({"BOTFRAY_GITHUB_CLIENT_ID": "id"}, "BOTFRAY_GITHUB_CLIENT_SECRET must be set too"),
        (OIDC | {"BOTFRAY_OIDC_URL": "http://localhost.example"}, "must start with https://"),
        ({"BOTFRAY_SSO_DOMAINS": "uni.example"}, "needs a provider"),
        ({"BOTFRAY_SSO_DOMAINS": "*.uni.example"}, "must be whole domains"),
    ],
)
def test_wrong_variables_get_one_line(environment, words, tmp_path):
    done = run("botfray-server", "user", "a", "--data", tmp_path, environment=environment)
    assert words in refusal_of(done)


def test_doctor_tries_the_provider_and_gives_the_address_to_register(tmp_path):
    def report():
        variables = OIDC | {"BOTFRAY_OIDC_URL": f"{provider.url}/", "PATH": ""}
        variables["BOTFRAY_PUBLIC_URL"] = "https://bots.example.org"
        done = run("botfray-server", "doctor", "--data", tmp_path, environment=variables)
        return done.stdout.splitlines()[-1]

    with OpenIdProvider() as provider:
        assert report().endswith("back to https://bots.example.org/accounts/sso/oidc/callback/.")
        provider.broken = "Some other site"
        assert report().endswith("is no OpenID provider. Correct BOTFRAY_OIDC_URL. ")


def test_student_follows_a_roster_link_through_the_provider_and_adds_github(make_stack, page):
    # The provider's page wants a style sheet from the internet.
    page.route("https://**/*", lambda route: route.fulfill(body="", content_type="text/css"))
    page.route("**/favicon.ico", lambda route: route.fulfill(body=""))
    emails = [
        {"email": "carol@home.example", "primary": True, "verified": True},
        {"email": "carol@uni.example", "primary": False, "verified": True},
    ]
    port = free_port()
    with OpenIdProvider() as provider, GitHub({"id": 7, "login": "octo"}, emails) as github:
        provider.knows("c", "carol@uni.example")
        client_id, secret = provider.register(f"http://127.0.0.1:{port}")
        variables = NO_LADDERS | {
            "BOTFRAY_REQUIRE_LOGIN": "true",
            "BOTFRAY_SSO_DOMAINS": "@Uni.example, staff.uni.example",
            "BOTFRAY_OIDC_NAME": "Example University",
            "BOTFRAY_OIDC_URL": provider.url,
            "BOTFRAY_OIDC_CLIENT_ID": client_id,
            "BOTFRAY_OIDC_CLIENT_SECRET": secret,
            "BOTFRAY_GITHUB_URL": github.url,
            "BOTFRAY_GITHUB_CLIENT_ID": github.client_id,
            "BOTFRAY_GITHUB_CLIENT_SECRET": github.secret,
        }
        site = make_stack(*ONE_SLOT, "--port", str(port), environment=variables)
        with site:
            code = output_of(site.server_command("manage", "shell", "-c", ROSTER)).split()[-1]
            url = f"http://127.0.0.1:{port}"
            page.goto(f"{url}/join/{code}/")
            page.get_by_role("main").get_by_role("link", name="Sign up").click()
            page.get_by_role("button", name="Sign up with Example University").click()
            page.get_by_placeholder("sub").fill("c")
            page.get_by_role("button", name="Authorize").click()
            expect(page.get_by_label("Username")).to_have_value("carol")
            page.get_by_role("button", name="Sign up").click()
            page.get_by_role("button", name="Join as carol").click()
            expect(page.locator("h1")).to_contain_text("Algorithms")

            page.goto(f"{url}/accounts/sso/")
            page.get_by_role("button", name="Connect GitHub").click()
            page.get_by_text("You can now log in with GitHub.").wait_for()
            page.context.clear_cookies()
            page.goto(f"{url}/bots/")
            page.get_by_role("button", name="Log in with GitHub").dblclick()
            page.get_by_role("heading", name="carol's bots").wait_for()

            emails[1]["verified"] = False
            github.user["email"] = "carol@uni.example"
            page.context.clear_cookies()
            page.goto(f"{url}/accounts/login/")
            # The tab would log the refusal as an error, so this goes round it.
            form = {"csrfmiddlewaretoken": page.input_value("[name=csrfmiddlewaretoken]")}
            leaving = page.request.post(f"{url}/accounts/sso/github/", form=form)
            refusal = page.request.get(leaving.headers["refresh"].removeprefix("0; url="))
            assert (refusal.status, "confirmed no such address" in refusal.text()) == (403, True)
