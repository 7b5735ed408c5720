"""The pages and the API of mail settings and webhooks. No worker runs, so nothing is sent."""

import re

import pytest
from django.test import Client

from botfray_arena.accounts.teams import create_team, leave_team
from botfray_arena.events.deliveries import DeliveryResult, claim_call, record_outcome
from botfray_arena.events.mail_kinds import switch_mail, unsubscribe_key
from botfray_arena.events.outbox import publish
from botfray_arena.events.webhooks import TESTS_AN_HOUR, WEBHOOKS_AN_ACCOUNT, add_webhook
from botfray_arena.models import Delivery, Event, Webhook
from botfray_arena.models.accounts import usual_mail_kinds
from tests.rigs.contests import add_to_team, enrol, make_contest
from tests.rigs.pages import words_of
from tests.rigs.receivers import confirm_address

URL = "https://hooks.test/a-key"
FORM = {"url": URL, "form": "standard", "kinds": Event.Kind.values}
JSON = "application/json"


def kinds_of(user):
    user.refresh_from_db()
    return set(user.mail_kinds)


def test_page_says_why_no_mail_would_come(visitor, alice, settings):
    client = visitor(alice)
    assert "This site sends no mail" in client.get("/notifications/").text
    settings.BOTFRAY_EMAIL_URL = "smtp://127.0.0.1"
    address = confirm_address(alice, verified=False)
    assert "until you have a confirmed address" in client.get("/notifications/").text
    address.set_verified()
    assert "It goes to alice@example.org" in client.get("/notifications/").text


def test_old_page_changes_only_what_was_changed_on_it(visitor, alice):
    client = visitor(alice)
    shown = re.findall(r'name="shown" value="(.*?)"', client.get("/notifications/").text)
    assert shown == usual_mail_kinds()
    switch_mail(alice, {"deadline": False})
    ticked = {*shown, "round"} - {"champion"}
    assert client.post("/notifications/", {"shown": shown, "kinds": ticked}).status_code == 302
    assert kinds_of(alice) == ticked - {"deadline"}


def test_api_switches_the_kinds_that_it_is_given(visitor, alice):
    client, route = visitor(alice), "/api/v1/notifications"
    changed = client.patch(route, {"mail": {"round": True, "benched": False}}, JSON).json()
    assert changed == client.get(route).json()
    assert (changed["site_sends_mail"], changed["address"]) == (False, None)
    wanted = {*usual_mail_kinds(), "round"} - {"benched"}
    assert {kind for kind, is_on in changed["mail"].items() if is_on} == kinds_of(alice) == wanted
    assert "no kind of event 'x'" in client.patch(route, {"mail": {"x": True}}, JSON).text


def test_unsubscribe_link_asks_first_and_acts_for_its_own_user(visitor, alice, bob):
    link, client = f"/notifications/unsubscribe/{unsubscribe_key(alice, 'benched')}/", visitor(bob)
    assert "This kind of mail is on" in words_of(client.get(link))
    assert "benched" in kinds_of(alice)
    for _ in range(2):
        assert "This kind of mail is off" in words_of(client.post(link, follow=True))
    assert kinds_of(alice) == set(usual_mail_kinds()) - {"benched"}
    assert Client().post(link.replace(f"/{alice.pk}-", f"/{bob.pk}-")).status_code == 404
    assert "All mail about events is off" in client.post(link, {"all": ""}, follow=True).text
    assert (kinds_of(alice), kinds_of(bob)) == (set(), set(usual_mail_kinds()))


def test_webhook_is_added_tested_and_deleted_on_its_pages(visitor, alice):
    client = visitor(alice)
    assert "/webhooks/alice/" in client.get("/bots/").text
    page = client.post("/webhooks/alice/", FORM).url
    webhook = Webhook.objects.get()
    assert webhook.kinds == []
    assert webhook.secret in client.get(page).text
    assert "a-key" not in client.get("/webhooks/alice/").text
    assert "It waits for a worker" in client.post(f"{page}test", follow=True).text
    record_outcome(claim_call(), DeliveryResult("It answered 503."))
    assert re.search("It answered 503.*The next is due", words_of(client.get(page)))
    assert "is deleted" in client.post(f"{page}delete", follow=True).text
    for action in ("delete", "test"):
        assert "may have been deleted" in client.post(page + action, follow=True).text
    assert client.get(page).status_code == 404


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"url": "http://10.0.0.1/"}, "private or local"),
        ({"url": "hooks.test"}, "looks like"),
        ({"url": f" {URL} "}, "that address already"),
        ({"kinds": []}, "at least one"),
    ],
)
def test_form_says_what_is_wrong(visitor, alice, change, words):
    add_webhook(alice, alice.account, URL)
    answer = visitor(alice).post("/webhooks/alice/", FORM | change)
    assert (answer.status_code, words in answer.text, Webhook.objects.count()) == (400, True, 1)


def test_api_adds_a_teams_webhook_for_some_kinds_and_lists_its_calls(visitor, alice, bob):
    team = create_team(alice, "Red")
    add_to_team(team, bob)
    body = {"url": URL, "owner": "red", "form": "slack", "kinds": ["champion"]}
    added = visitor(alice).post("/api/v1/webhooks", body, JSON).json()
    assert added.items() >= (body | {"creator": "alice"}).items()
    client, route = visitor(bob), f"/api/v1/webhooks/{added['id']}"
    assert client.get("/api/v1/webhooks").json()["items"] == [added] == [client.get(route).json()]
    for kind in (Event.Kind.ROUND, Event.Kind.CHAMPION):
        publish(kind, "News.", "/", to=team)
    assert client.post(f"{route}/test").status_code == 202
    log = client.get(f"{route}/deliveries").json()["items"]
    assert [each["type"] for each in log] == ["test", "champion"]
    assert [client.delete(route).status_code for _ in range(2)] == [204, 404]


def test_only_members_reach_a_webhook(visitor, alice, bob, staff):
    contest = make_contest(alice)
    ann, rival = enrol(contest, red=["ann"], blue=["rival"])
    team = contest.teams.get(members=ann)
    pk = add_webhook(ann, team, URL).pk
    page, route = f"/webhooks/{team}/", f"/api/v1/webhooks/{pk}"
    assert page in visitor(ann).get(team.get_absolute_url()).text
    # Only somebody who cannot see the private contest is told that there is no such team.
    for user, status in [(rival, 403), (alice, 403), (staff, 403), (bob, 404)]:
        client = visitor(user)
        of_team = [
            client.get(page),
            client.post(page, FORM),
            client.post(f"{page}{pk}/test"),
            client.post(f"{page}{pk}/delete"),
            client.post("/api/v1/webhooks", {"url": URL, "owner": team.name}, JSON),
        ]
        assert {each.status_code for each in of_team} == {status}
        of_webhook = [
            client.get(f"{page}{pk}/"),
            client.get(f"/webhooks/{user}/{pk}/"),
            client.get(route),
            client.get(f"{route}/deliveries"),
            client.post(f"{route}/test"),
            client.delete(route),
        ]
        assert {each.status_code for each in of_webhook} == {404}
        for action in ("test", "delete"):
            assert client.post(f"/webhooks/{user}/{pk}/{action}").url == f"/webhooks/{user}/"
        assert client.get("/api/v1/webhooks").json()["items"] == []
    assert (Webhook.objects.count(), Delivery.objects.count()) == (1, 0)


def test_organisers_have_webhooks_too(visitor, alice):
    contest = make_contest(alice)
    assert "/webhooks/algo.organisers/" in visitor(alice).get("/notifications/").text
    visitor(alice).post("/webhooks/algo.organisers/", FORM)
    publish(Event.Kind.DEADLINE, "Soon.", "/", to=contest)
    assert Delivery.objects.get().webhook.account == contest.organisers


def test_webhook_goes_when_its_creator_leaves(alice, bob):
    team = create_team(alice, "Red")
    add_to_team(team, bob)
    kept = add_webhook(alice, team, URL)
    add_webhook(bob, team, f"{URL}2")
    leave_team(bob, team)
    assert list(Webhook.objects.all()) == [kept]


def test_webhooks_and_tests_are_limited(visitor, alice, clock):
    client = visitor(alice)
    added = [
        client.post("/api/v1/webhooks", {"url": f"{URL}{number}"}, JSON)
        for number in range(WEBHOOKS_AN_ACCOUNT + 1)
    ]
    assert [each.status_code for each in added] == [201] * WEBHOOKS_AN_ACCOUNT + [429]
    first, second = (f"/api/v1/webhooks/{each.json()['id']}" for each in added[:2])
    assert {client.post(f"{first}/test").status_code for _ in range(TESTS_AN_HOUR)} == {202}
    Event.objects.update(created_at=clock.now)
    client.delete(first)
    assert client.post(f"{second}/test").status_code == 429
    page = f"/webhooks/alice/{added[1].json()['id']}/test"
    assert "which is the limit" in client.post(page, follow=True).text
    clock.wait(hours=1)
    assert client.post(f"{second}/test").status_code == 202
