"""Every route, as each kind of user. Every form, sent twice and sent late."""

import re

import pytest
import requests
import schemathesis
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import resolve
from schemathesis.specs.openapi import checks

from botfray import games
from botfray_arena.accounts.invitations import invite
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.comparisons import cancel_comparison, start_comparison
from botfray_arena.bots.drafts import start_draft
from botfray_arena.bots.practice import start_practice
from botfray_arena.bots.remote import open_gateway, register_remote
from botfray_arena.leagues.actions import disqualify_entrant
from botfray_arena.models import Match, Notice
from botfray_webui import urls
from botfray_webui.api.root import api
from botfray_webui.client.wheels import client_packages
from tests.rigs.accounts import log_in
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.forms import csrf_field
from tests.rigs.leagues import latest, make_league, queued, tick_leagues

ROLES = ("stranger", "user", "owner", "organiser", "staff")
ALL = set(ROLES)
USERS = ALL - {"stranger"}
OWNER = {"owner", "staff"}
ORGANISER = {"organiser", "staff"}
STAFF = {"staff"}

LEAGUE = {"name": "Cup", "game": "tactigonium", "format": "round_robin"}
LEAGUE["entrants"] = ["house/greedy", "house/random"]
LEAGUE_FORM = {"name": "Cup", "variant": "tactigonium:classic", "s0-format": "round_robin"}
LEAGUE_FORM["entrants"] = "house/greedy\nhouse/random"
MINE = {"bot": "alice/mybot"}
STRUCK = {"bot": "house/search"}

# (method, path, who may, body). The owner has a bot in the organiser's league.
PAGES = [
    ("GET", "/", ALL),
    ("GET", "/ladders/", ALL),
    ("GET", "/ladders/tactigonium/classic/", ALL),
    ("GET", "/games/tactigonium/", ALL),
    ("GET", "/games/tactigonium/board.js", ALL),
    ("GET", "/docs/", ALL),
    ("GET", "/docs/bots.md", ALL),
    ("GET", "/queue/", ALL),
    ("GET", "/runtimes/", ALL),
    ("GET", "/matches/", ALL),
    ("GET", "/matches/{match}/", ALL),
    ("GET", "/matches/{match}/chunks/0", ALL),
    ("POST", "/matches/{failed}/retry", STAFF),
    ("GET", "/bots/", USERS),
    ("GET", "/bots/alice/mybot/", ALL),
    ("GET", "/bots/house/greedy/tactigonium/", ALL),
    ("GET", "/start/", ALL),
    ("POST", "/start/", USERS, {"game": "tech", "language": "python"}),
    ("GET", "/client/{wheel}", ALL),
    ("GET", "/drafts/{draft}/", {"owner"}),
    ("GET", "/drafts/{draft}/download", {"owner"}),
    ("POST", "/drafts/{draft}/submit", {"owner"}, {"revision": "{revision}"}),
    ("POST", "/versions/{version}/edit", {"owner"}),
    ("POST", "/drafts/{draft}/delete", {"owner"}),
    ("GET", "/matches/{practice}/", OWNER),
    ("GET", "/matches/{practice}/chunks/0", OWNER),
    ("POST", "/upload/", USERS, "a bot"),
    ("POST", "/entries/{entry}/", OWNER, {"action": "retire"}),
    ("GET", "/entries/{entry}/challenge", USERS),
    ("POST", "/entries/{entry}/challenge", {"owner"}, {"own": "{entry}"}),
    ("GET", "/challenges/{challenge}/", ALL),
    ("GET", "/entries/{entry}/compare", OWNER),
    ("GET", "/comparisons/{comparison}/", ALL),
    ("POST", "/comparisons/{comparison}/stop", OWNER),
    ("POST", "/tokens/", USERS, {"label": "new"}),
    ("POST", "/tokens/{token}/revoke", {"owner"}),
    ("POST", "/notices/{notice}/dismiss", {"owner"}),
    ("GET", "/accounts/password/reset/", ALL),
    ("GET", "/accounts/delete/", USERS),
    ("POST", "/accounts/email/", USERS, {"action_add": "", "email": "new@example.org"}),
    ("GET", "/staff/", STAFF),
    ("POST", "/staff/", STAFF, {"uses": 5, "days": 1}),
    ("POST", "/staff/", STAFF, {"name": "alice"}),
    ("GET", "/admin/", STAFF),
    ("GET", "/leagues/", ALL),
    ("GET", "/leagues/new/", USERS),
    ("POST", "/leagues/new/", USERS, LEAGUE_FORM),
    ("POST", "/leagues/new/", USERS, {"preview": "1", **LEAGUE_FORM}),
    ("GET", "/leagues/ties/{tie}/", ALL),
    ("GET", "/leagues/{league}/", ALL),
    ("GET", "/leagues/{league}/edit/", ORGANISER),
    ("POST", "/leagues/{league}/edit/", ORGANISER, LEAGUE_FORM),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "pause"}),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "disqualify", **MINE}),
    ("POST", "/leagues/{league}/act", ORGANISER | OWNER, {"action": "withdraw", **MINE}),
    ("POST", "/leagues/{league}/act", ORGANISER, {"action": "reinstate", "seen": "", **STRUCK}),
    ("GET", "/leagues/{league}/entrants/", ALL),
    ("GET", "/leagues/{league}/rules/", ALL),
    ("GET", "/leagues/{league}/log/", ALL),
    ("GET", "/leagues/{league}/seasons/", ALL),
    ("GET", "/leagues/{league}/seasons/1/", ALL),
    ("GET", "/leagues/{league}/seasons/1/rounds/", ALL),
    ("GET", "/leagues/{league}/seasons/1/rules/", ALL),
]
CHALLENGE = {"game": "tactigonium", "opponent": "house/greedy", **MINE}
COMPARISON = {"game": "tactigonium", "new": "alice/mybot", "old": "house/greedy"}
API = [
    ("GET", "me", USERS),
    ("GET", "tokens", USERS),
    ("POST", "tokens", USERS, {"label": "new"}),
    ("DELETE", "tokens/{token}", {"owner"}),
    ("GET", "notices", USERS),
    ("DELETE", "notices/{notice}", {"owner"}),
    ("GET", "invitations", STAFF),
    ("POST", "invitations", STAFF, {}),
    ("DELETE", "invitations/{invitation}", STAFF),
    ("POST", "users/alice/reset-link", STAFF),
    ("GET", "client", ALL),
    ("GET", "starters/tech/python", ALL),
    ("GET", "matches/{practice}", OWNER),
    ("GET", "matches/{practice}/replay", OWNER),
    ("GET", "matches/{practice}/logs", OWNER),
    ("GET", "games", ALL),
    ("GET", "ladders/overall", ALL),
    ("GET", "ladders/tactigonium/classic", ALL),
    ("GET", "bots", ALL),
    ("POST", "bots", USERS, "a bot"),
    ("POST", "bots/remote", USERS, {"name": "far", "game": "tactigonium"}),
    ("POST", "versions/{remote}/leaving", {"owner"}),
    ("GET", "gateway", ALL),
    ("GET", "runtimes", ALL),
    ("GET", "libraries", ALL),
    ("GET", "bots/{bot}", ALL),
    ("GET", "bots/{bot}/record", ALL),
    ("GET", "bots/{bot}/versions", ALL),
    ("GET", "versions/{version}", ALL),
    ("GET", "versions/{version}/source", OWNER),
    ("PUT", "versions/{version}/entries/classic", OWNER, {"active": False}),
    ("GET", "matches", ALL),
    ("GET", "matches/{match}", ALL),
    ("GET", "matches/{match}/replay", ALL),
    ("GET", "matches/{match}/logs", OWNER),
    ("POST", "matches/{match}/retry", STAFF),
    ("GET", "replays.tar?bot=alice/mybot", ALL),
    ("GET", "queue", ALL),
    ("POST", "challenges", OWNER, CHALLENGE),
    ("GET", "comparisons", USERS),
    ("POST", "comparisons", OWNER, COMPARISON),
    ("GET", "comparisons/{comparison}", ALL),
    ("POST", "comparisons/{comparison}/cancel", OWNER),
    ("GET", "leagues", ALL),
    ("POST", "leagues", USERS, LEAGUE),
    ("POST", "leagues/preview", USERS, LEAGUE),
    ("GET", "leagues/{league}", ALL),
    ("PUT", "leagues/{league}", ORGANISER, LEAGUE),
    ("PATCH", "leagues/{league}", ORGANISER, {"name": "Renamed"}),
    ("GET", "leagues/{league}/standings", ALL),
    ("GET", "leagues/{league}/standings.csv", ALL),
    ("GET", "leagues/{league}/results.csv", ALL),
    ("GET", "leagues/{league}/schedule.ics", ALL),
    ("GET", "leagues/{league}/pack", set()),  # this league has none
    ("GET", "leagues/{league}/seasons", ALL),
    ("GET", "leagues/{league}/ties", ALL),
    ("GET", "leagues/{league}/audit", ALL),
    ("POST", "leagues/{league}/enter", ORGANISER, {"bot": "alice/other"}),
    ("POST", "leagues/{league}/withdraw", ORGANISER | OWNER, MINE),
    ("POST", "leagues/{league}/disqualify", ORGANISER, MINE),
    ("POST", "leagues/{league}/void", ORGANISER, {"match": "{league_match}"}),
    ("POST", "leagues/{league}/void/preview", ORGANISER, {"match": "{league_match}"}),
    ("POST", "leagues/{league}/reinstate", ORGANISER, STRUCK),
    ("POST", "leagues/{league}/reinstate/preview", ORGANISER, STRUCK),
    ("POST", "leagues/{league}/pause", ORGANISER, {}),
]
# The editor's script sends these as JSON.
SCRIPTED = [
    ("POST", "/drafts/{draft}/restore", USERS, {"game": "tech", "name": "again", "files": {}}),
    ("POST", "/drafts/{draft}/save", {"owner"}, {"files": {}, "revision": "1", "follows": ["0"]}),
    ("POST", "/drafts/{draft}/try", {"owner"}, {"revision": "{revision}", "opponent": "random"}),
]
ROUTES = PAGES + SCRIPTED + [(method, f"/api/v1/{path}", *rest) for method, path, *rest in API]
CONFORMANCE = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def ids(alice, staff, greedy):
    version, _ = enter(alice), enter(alice, "other")
    league = make_league(staff, ["alice/mybot", "house/greedy", "house/random", "house/search"])
    disqualify_entrant(staff, league, "house/search")
    league.organiser = ensure_user("olga")
    league.save()
    tick_leagues()
    issue_token(alice, "old")
    open_gateway("127.0.0.1:0", "private words", 1, has_tls=False)
    comparison = start_comparison(alice, version, greedy)
    cancel_comparison(alice, comparison.pk)
    failed = queue_rated(version, greedy)
    Match.objects.filter(pk=failed.pk).update(status="failed")
    draft = start_draft(alice, "tactigonium", "python")
    alice.drafts.update(revision="0")
    return {
        "draft": draft.pk,
        "revision": "0",
        "practice": finish(start_practice(alice, draft.pk, "0", "random"), log="private words").pk,
        "wheel": client_packages(tuple(games.IDS))[0].file_name,
        "failed": failed.pk,
        "challenge": challenge(alice, version, greedy)[0].challenge_id,
        "comparison": comparison.pk,
        "bot": version.bot_id,
        "version": version.pk,
        "remote": register_remote(alice, "away", "tactigonium").pk,
        "entry": version.entries.get().pk,
        "match": finish(queue_rated(version, greedy), log="private words").pk,
        "token": alice.tokens.get().pk,
        "notice": Notice.objects.create(user=alice, text="Hello").pk,
        "invitation": invite(staff, uses=1, days=1).pk,
        "league": league.pk,
        "league_match": finish(queued()[0]).pk,
        "tie": latest(league).fixtures.first().tie_id,
    }


def send(client, ids, method, path, body=None, **fields):
    if body == "a bot":
        body = {"file": SimpleUploadedFile("new.py", b"pass"), "game": "tactigonium"}
        return client.post(path, body | fields)
    filled = {k: v.format(**ids) if isinstance(v, str) else v for k, v in (body or {}).items()}
    is_json = "/api/" in path or any(path == route[1] for route in SCRIPTED)
    as_json = {"content_type": "application/json"} if is_json and method != "GET" else {}
    return getattr(client, method.lower())(path.format(**ids), filled | fields, **as_json)


def was_allowed(response):
    assert response.status_code < 500
    said = [message.level_tag for message in response.wsgi_request._messages]
    is_sent_to_log_in = "login" in response.get("Location", "")
    return response.status_code < 400 and not (is_sent_to_log_in or "error" in said)


@pytest.mark.parametrize("role", ROLES)
def test_each_route_admits_exactly_those_it_should(role, ids, visitor, alice, bob, staff):
    users = dict(zip(ROLES, [None, bob, alice, ensure_user("olga"), staff], strict=True))
    client, wrong = visitor(users[role]), []
    if users[role]:
        log_in(client, users[role])
    for method, path, allowed, *body in ROUTES:
        client.cookies.pop("messages", None)
        with transaction.atomic():
            response = send(client, ids, method, path, *body)
            transaction.set_rollback(True)
        if was_allowed(response) != (role in allowed):
            wrong.append((method, path, response.status_code))
        if role not in OWNER and not response.streaming:
            assert b"private words" not in response.content, path
    assert wrong == []


@pytest.mark.parametrize("role", ["stranger", "owner", "staff"])
def test_each_api_route_answers_as_the_openapi_document_says(role, ids, visitor, alice, staff):
    """Generated requests seldom name a thing that exists, so these cover the successes."""
    client = visitor({"stranger": None, "owner": alice, "staff": staff}[role])
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/openapi.json").json())
    for method, path, _, *body in API:
        with transaction.atomic():
            answer = send(client, ids, method, f"/api/v1/{path}", *body)
            headers = {name: [value] for name, value in answer.headers.items()}
            request = requests.Request(method, answer.wsgi_request.build_absolute_uri()).prepare()
            response = schemathesis.Response(
                answer.status_code, headers, answer.getvalue(), request, elapsed=0, verify=False
            )
            transaction.set_rollback(True)
        template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", answer.resolver_match.route)
        operation = schema[f"/{template}"][method]
        case = operation.Case(path_parameters=answer.resolver_match.kwargs)
        case.validate_response(response, checks=CONFORMANCE)


def forms_with_senders(alice, staff):
    """Each form of the table, with a browser that may send it and its page's token."""
    for method, path, allowed, *body in PAGES:
        if method == "POST" and "preview" not in (body[0] if body else ()):
            with transaction.atomic():
                headers = {"Referer": "http://testserver/bots/", "Origin": "http://testserver"}
                client = Client(enforce_csrf_checks=True, headers=headers)
                log_in(client, alice if "owner" in allowed else staff)
                yield client, ("POST", path, *body), csrf_field(client.get("/bots/"))
                transaction.set_rollback(True)


def stored():
    models = [*apps.get_app_config("arena").get_models(), apps.get_model("account.EmailAddress")]
    return {each.__name__: list(each.objects.order_by("pk").values_list()) for each in models}


def test_each_form_takes_effect_once_however_often_it_is_sent(ids, alice, staff):
    for client, route, token in forms_with_senders(alice, staff):
        first = send(client, ids, *route, **token)
        after_one = stored()
        double_click = send(client, ids, *route, **token)
        caches["memory"].clear()  # as if the seconds of a double click had passed
        from_history = send(client, ids, *route, **token)
        assert stored() == after_one, route
        # The first step of a correction only shows what it would do.
        if "seen" not in (route[2] if route[2:] else ()):
            assert first.url == double_click.url == from_history.url, route
            assert "sent before" in client.get(first.url).text, route


def test_each_form_sent_after_the_session_ended_leads_back_to_its_page(ids, alice, staff):
    for client, route, token in forms_with_senders(alice, staff):
        Session.objects.all().delete()
        before = stored()
        answer = send(client, ids, *route, **token)
        assert answer.url == "/accounts/login/?next=http%3A//testserver/bots/", route
        assert "nothing was done" in client.get(answer.url).text, route
        assert stored() == before, route
        # A browser that sends no referrer comes back to the form's own address.
        log_in(client, staff)
        assert client.get(route[1].format(**ids), follow=True).status_code == 200, route


def test_each_form_from_before_a_login_says_so_and_can_be_sent_again(ids, alice, staff):
    for client, route, token in forms_with_senders(alice, staff):
        client.cookies["csrftoken"] = "a" * 32
        before = stored()
        page = send(client, ids, *route, **token)
        assert (page.status_code, "out of date" in page.text, stored()) == (403, True, before)
        assert ("Send it again" in page.text) == ("a bot" not in route), route
        assert was_allowed(send(client, ids, *route, **csrf_field(page))), route


def test_no_route_parses_hashes_stores_or_sends_in_a_transaction(ids, visitor, staff, slow_work):
    client = visitor(staff)
    for method, path, _, *body in ROUTES:
        with transaction.atomic(), slow_work.watched():
            send(client, ids, method, path, *body)
            transaction.set_rollback(True)
    assert {"league", "archive", "storage"} <= slow_work.done
    assert slow_work.in_transactions == []


def test_table_leaves_no_route_out():
    tried = {
        (method, re.sub(r"\{\w+\}", "1", path.partition("?")[0])) for method, path, *_ in ROUTES
    }
    missing = [
        (method.upper(), template)
        for template, operations in api.get_openapi_schema()["paths"].items()
        for method in operations
        if not any(
            used == method.upper() and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
            for used, path in tried
        )
    ]
    pages = {resolve(path).route for _, path in tried}
    for pattern in urls.urlpatterns:
        # The admin and django-allauth guard their own routes.
        if str(pattern.pattern) not in ("admin/", "accounts/", "api/v1/"):
            inner = [str(each.pattern) for each in getattr(pattern, "url_patterns", ())] or [""]
            missing += [
                route for each in inner if (route := f"{pattern.pattern}{each}") not in pages
            ]
    assert missing == []
