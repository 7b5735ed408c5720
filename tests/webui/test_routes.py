"""Every route, as each kind of user. Every form, sent twice and sent late."""

import colorsys
import inspect
import re
from dataclasses import astuple
from datetime import timedelta

import pytest
import requests
import schemathesis
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.cache import caches
from django.db import transaction
from django.test import Client
from django.urls import resolve
from django.utils import timezone
from schemathesis.specs.openapi import checks

from botfray import games
from botfray_arena.accounts.invitations import invite
from botfray_arena.accounts.teams import create_team, leave_team
from botfray_arena.accounts.tokens import issue_token
from botfray_arena.accounts.users import ensure_user
from botfray_arena.bots.challenges import challenge
from botfray_arena.bots.comparisons import cancel_comparison, start_comparison
from botfray_arena.bots.drafts import start_draft
from botfray_arena.bots.practice import start_practice
from botfray_arena.bots.remote import open_gateway, register_remote
from botfray_arena.contests.announcements import announce
from botfray_arena.contests.editing import edit_contest
from botfray_arena.contests.members import join
from botfray_arena.contests.roster_files import RosterRow
from botfray_arena.contests.rosters import plan_roster
from botfray_arena.contests.similarity import ask_for_report
from botfray_arena.events.mail_kinds import unsubscribe_key
from botfray_arena.human.starting import Person, start_match
from botfray_arena.ladders.fitting import refit
from botfray_arena.leagues.actions import disqualify_entrant
from botfray_arena.matches.queueing import ladder_spec, queue_match
from botfray_arena.models import Gateway, Match, Notice
from botfray_webui import urls
from botfray_webui.api.root import api
from botfray_webui.client.serving import _key
from botfray_webui.client.wheels import client_packages
from botfray_workers.similarity import compare_next
from tests.rigs.accounts import log_in
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.contests import add_to_team, contest_league, load_roster, make_contest, submit
from tests.rigs.crawler import crawl
from tests.rigs.forms import csrf_field
from tests.rigs.leagues import latest, make_league, play_out, queued, tick_leagues
from tests.rigs.routes import (
    ALL,
    API,
    INSIDE,
    ORGANISER,
    OWNER,
    PAGES,
    ROUTES,
    TEAM,
    USER_OF_ROLE,
    send,
    was_allowed,
)

CONFORMANCE = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


# Each of these needs a secret in its address, or is part of logging in.
OPEN_ON_A_CLOSED_SITE = [
    "/accounts/password/reset/",
    "/client/{key}/{wheel}",
    "/join/{code}/",
    "/notifications/unsubscribe/{unsubscribe}/",
]
# What differs between two readings of a page that has not changed: tokens, and how long ago.
PASSING = re.compile(r'value="\w{64}"|\bnow\b|(\d+|an?)\s\w+ ago')
SHARED_CODE = inspect.getsource(colorsys.rgb_to_hls)
# The private contest's names.
SECRETS = re.compile("hush|crimson|azure", re.IGNORECASE)


@pytest.fixture
def clients(visitor, staff):
    """A client for each role, which has logged in and bears a token."""
    make_contest(ensure_user("rita"), "ritas")
    users = {role: name and ensure_user(name) for role, name in USER_OF_ROLE.items()}
    return {
        role: log_in(visitor(user), user) if user else visitor() for role, user in users.items()
    }


@pytest.fixture
def private(alice, greedy):
    """Olga's private contest, with one of each thing in it. It returns their ids."""
    olga, tom, fay, mia = map(ensure_user, ["olga", "tom", "fay", "mia"])
    contest = make_contest(
        olga, "hush", name="Hush 101", joining="link", closes_at="2198-01-01 12:00"
    )
    for user in (alice, tom, fay, mia):
        join(user, contest, contest.code)
    edit_contest(olga, contest, {"joining": "roster"})
    load_roster(olga, contest, "email\ninvited@example.org")
    announce(olga, contest, "Hush now.")
    team = create_team(alice, "Crimson", contest)
    for user in (tom, fay):
        add_to_team(team, user)
    other, version = submit(fay, contest, name="other"), submit(alice, contest, source=SHARED_CODE)
    leave_team(fay, team)
    create_team(mia, "Azure", contest)
    copy = submit(mia, contest, source=SHARED_CODE)
    ask_for_report(olga, contest)
    compare_next()
    contest_league(contest, name="Hush cup", format="single_elimination")
    secret = contest_league(contest, name="Hush final", reveal_rounds=True)
    play_out()
    house = ["house/greedy", "house/random", "house/search"]
    league = contest_league(contest, name="Hush sprint", entrants=house)
    disqualify_entrant(olga, league, "house/search")
    comparison = start_comparison(alice, version, greedy)
    cancel_comparison(alice, comparison.pk)
    spec = ladder_spec("ladder", "tactigonium", "classic", contest, ladder=contest.ladders.get())
    match, failed, running = (queue_match(spec, [version, greedy]) for _ in range(3))
    refit(finish(match, log="private words").ladder)
    Match.objects.filter(pk=failed.pk).update(status="failed")
    Match.objects.filter(pk=running.pk).update(status="running")
    rows = [RosterRow(2, "new@example.org")]
    return {
        "name": str(version.bot),
        "other": str(other.bot),
        "bot": version.bot_id,
        "version": version.pk,
        "entry": version.entries.get().pk,
        "match": match.pk,
        "failed": failed.pk,
        "challenge": challenge(alice, version, greedy)[0].challenge_id,
        "comparison": comparison.pk,
        "league": league.pk,
        "league_match": finish(queued()[0]).pk,
        "tie": latest(league).fixtures.first().tie_id,
        "contest": contest.slug,
        "secret_league": secret.pk,
        "unused": make_contest(olga, "hush-2").slug,
        "team": team.name,
        "original": version.pk,
        "copy": copy.pk,
        "webhook": team.webhooks.create(creator=alice, url="https://hooks.test/b", secret="s").pk,
        "member": mia.contest_members.get().pk,
        "code": contest.members.get(user=None).code,
        "rows": signing.dumps([astuple(row) for row in rows], salt=contest.slug),
        "plan": plan_roster(olga, contest, rows).digest,
    }


@pytest.fixture
def ids(alice, staff, greedy, private):
    """The ids of one of each thing on the open site, and of those that only a contest has."""
    version, _ = enter(alice), enter(alice, "other")
    league = make_league(staff, ["alice/mybot", "house/greedy", "house/random", "house/search"])
    disqualify_entrant(staff, league, "house/search")
    league.organiser = ensure_user("olga")
    league.save()
    tick_leagues()
    issue_token(alice, "old")
    open_gateway("127.0.0.1:0", "private words", 1, has_tls=False)
    Gateway.objects.update(online_until=timezone.now() + timedelta(days=1))
    comparison = start_comparison(alice, version, greedy)
    cancel_comparison(alice, comparison.pk)
    failed = queue_rated(version, greedy)
    Match.objects.filter(pk=failed.pk).update(status="failed")
    draft = start_draft(alice, "tactigonium", "python")
    alice.drafts.update(revision="0")
    return private | {
        "name": "alice/mybot",
        "other": "alice/other",
        "key": _key(),
        "unsubscribe": unsubscribe_key(alice, "benched"),
        "seat": start_match(Person(alice), version.entries.get()).pk,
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
        "league_match": finish(queued()[-1]).pk,
        "tie": latest(league).fixtures.first().tie_id,
    }


def attempt(client, ids, *route):
    """Sends a request, undoes what it did, and returns the answer with its text."""
    client.cookies.pop("messages", None)
    with transaction.atomic():
        response = send(client, ids, *route)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    return response, text


def mistakes(clients, ids, routes, readers):
    """Returns each request whose outcome is not the table's. Only `readers` may see a bot's log."""
    wrong = []
    for role, client in clients.items():
        for method, path, allowed, *body in routes:
            response, text = attempt(client, ids, method, path, *body)
            if was_allowed(response) != (role in allowed):
                wrong.append((role, method, path, response.status_code))
            assert role in readers or "private words" not in text, (role, path)
    return wrong


def test_each_route_admits_exactly_those_it_should(ids, clients):
    assert mistakes(clients, ids, ROUTES, OWNER) == []


def who_may_in_contest(path, allowed):
    """Returns who may use a route of the table on the private contest's things."""
    if path.endswith("/enter"):
        return set()  # Teams are entered by themselves.
    if "replays.tar" in path:
        return ALL  # A search for a bot that the user does not know of finds nothing.
    if path.endswith("/retry"):
        return ORGANISER
    if allowed == {"owner"}:
        return TEAM
    if "owner" in allowed and "outsider" not in allowed:
        return TEAM | ORGANISER
    return allowed & INSIDE


def routes_about(things):
    """Returns the routes of the table whose path or body names one of these things."""
    return [route for route in ROUTES if any(f"{{{each}}}" in str(route) for each in things)]


def test_each_route_admits_exactly_those_it_should_in_a_private_contest(ids, private, clients):
    about = routes_about([key for key in private if private[key] != ids[key]])
    routes = [(how, path, who_may_in_contest(path, who), *body) for how, path, who, *body in about]
    assert len(routes) > 60
    assert mistakes(clients, ids | private, routes, TEAM | ORGANISER) == []


SEARCHES = [
    f"{route}?{query}"
    for route in ("/matches/", "/api/v1/matches", "/api/v1/replays.tar")
    for query in ("contest={contest}", "bot={name}", "bot={bot}", "league={league}")
] + [
    "/matches/?owner={team}",
    "/api/v1/matches?opponent={name}",
    "/api/v1/bots?owner={team}",
    "/api/v1/bots?contest={contest}",
    "/api/v1/leagues?contest={contest}",
]


def test_a_private_contest_answers_an_outsider_as_one_that_does_not_exist(ids, private, clients):
    unknown = {"contest": "zzzz", "unused": "zzzz-2", "team": "zzzz.qqqqqqq"}
    unknown |= {"name": "zzzz.qqqqqqq/mybot", "other": "zzzz.qqqqqqq/other"}
    unknown |= {key: 10**6 + value for key, value in private.items() if isinstance(value, int)}

    def answer(role, things, *route):
        response, text = attempt(clients[role], ids | things, *route)
        text = re.sub(r'value="\w{64}"|\d+', "", f"{text} {response.get('Location')}")
        return response.status_code, text.replace("zzzz", "hush").replace("qqqqqqq", "crimson")

    routes = [(method, path, *body) for method, path, _, *body in routes_about(unknown)]
    for route in [
        *routes,
        ("POST", "/api/v1/bots", "a bot for the team"),
        *(("GET", each) for each in SEARCHES),
    ]:
        for role in ALL - INSIDE:
            assert answer(role, private, *route) == answer(role, unknown, *route), (role, route)


def test_a_private_contest_changes_no_list_or_count_that_an_outsider_reads(
    request, clients, alice, greedy
):
    played = finish(queue_rated(enter(alice), greedy))
    pages = ["/", "/ladders/", "/ladders/tactigonium/classic/", "/games/tactigonium/", "/queue/"]
    pages += [
        "/contests/",
        "/matches/",
        "/leagues/",
        "/bots/house/greedy/tactigonium/",
        "/bots/alice/mybot/",
    ]
    api = ["ladders/overall", "ladders/tactigonium/classic", "bots", "matches", "queue", "leagues"]
    api += [f"bots/{greedy.bot_id}/record", "replays.tar?bot=house/greedy", "matches?status=failed"]
    paths = pages + [f"/api/v1/{each}" for each in [*api, "contests"]]

    def answers():
        return {
            (role, path): PASSING.sub("", attempt(clients[role], {}, "GET", path)[1])
            for role in ALL - INSIDE
            for path in paths
        }

    before = answers()
    request.getfixturevalue("private")
    for key, text in answers().items():
        assert text.splitlines() == before[key].splitlines(), key
    assert f"#{played.pk}" in before["stranger", "/matches/"]
    assert SECRETS.search(clients["member"].get("/api/v1/matches").text)


def test_a_closed_site_shows_a_stranger_nothing_but_the_way_in(ids, visitor, alice, settings):
    settings.BOTFRAY_REQUIRE_LOGIN = True
    stranger = visitor()
    opened = [
        path
        for method, path, _, *body in ROUTES
        if was_allowed(attempt(stranger, ids, method, path, *body)[0])
    ]
    assert sorted(opened) == OPEN_ON_A_CLOSED_SITE
    assert not SECRETS.search(stranger.get(f"/join/{ids['code']}/").text)
    for path in ("/accounts/login/", "/healthz", "/readyz", "/static/botfray/site.css"):
        assert stranger.get(path).status_code == 200
    refusal = stranger.get("/api/v1/matches", headers={"User-Agent": "botfray/0.0.1"})
    assert (refusal.status_code, ids["key"] in str(refusal.headers)) == (401, False)
    assert stranger.get(f"/client/wrong/{ids['wheel']}").status_code == 404
    script = Client(headers={"Authorization": f"Bearer {issue_token(alice, 'script')}"})
    assert stranger.get(script.get("/api/v1/client").json()["url"]).status_code == 200


@pytest.mark.parametrize("role", ["stranger", "owner", "staff"])
def test_each_api_route_answers_as_the_openapi_document_says(role, ids, visitor, alice, staff):
    """Generated requests seldom name a thing that exists, so these cover the successes."""
    client = visitor({"stranger": None, "owner": alice, "staff": staff}[role])
    schema = schemathesis.openapi.from_dict(client.get("/api/v1/openapi.json").json())
    # The stream of a live match is not in the document.
    for method, path, _, *body in (route for route in API if not route[1].endswith("/live")):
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


def test_openapi_document_asks_for_a_token_only_where_a_stranger_is_refused():
    paths = api.get_openapi_schema()["paths"]
    assert paths["/api/v1/contests"]["get"]["security"] == [{"Bearer": []}, {}]
    assert paths["/api/v1/contests"]["post"]["security"] == [{"Bearer": []}]


@pytest.mark.parametrize("role", ["stranger", "owner", "organiser", "staff"])
@pytest.mark.one_database
def test_every_link_of_every_page_leads_somewhere(role, ids, clients, staff):
    make_contest(staff, "open", visibility="public", joining="open")
    for kind in ("swiss", "double_elimination"):
        make_league(staff, ["alice/mybot", "house/greedy", "house/random"], name=kind, format=kind)
    play_out()

    pages = [path.format(**ids) for how, path, who, *_ in PAGES if how == "GET" and role in who]
    reached, broken = crawl(clients[role], pages)
    assert not broken, "\n".join(map(str, broken))
    assert reached >= {
        "/docs/games/tech/pack.toml",
        "/docs/images/bracket.png",
        "/docs/proto/botfray/v1/tag_raid.proto",
        "/static/viewer/elements.js",
    }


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


@pytest.mark.one_database
def test_each_form_sent_after_the_session_ended_leads_back_to_its_page(ids, alice, staff):
    for client, route, token in forms_with_senders(alice, staff):
        Session.objects.all().delete()
        before = stored()
        answer = send(client, ids, *route, **token)
        assert answer.url == "/accounts/login/?next=http%3A//testserver/bots/", route
        assert "nothing was done" in client.get(answer.url).text, route
        assert stored() == before, route
        # A browser that sends no referrer comes back to the form's own address.
        log_in(client, alice if "/webhooks/" in route[1] else staff)
        assert client.get(route[1].format(**ids), follow=True).status_code == 200, route


@pytest.mark.one_database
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
        (method, re.sub(r"\{\w+\}", "1", path.replace("{name}", "a/b").partition("?")[0]))
        for method, path, *_ in ROUTES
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
