from django.urls import reverse

from botfray_arena.bots.comparisons import advance_comparisons
from botfray_arena.models import Comparison
from tests.rigs.arena import enter, finish

REQUEST = {"game": "tactigonium", "new": "alice/mybot", "old": "house/greedy"}


def post(client, route, body=None):
    return client.post(f"/api/v1/{route}", body, content_type="application/json")


def test_bots_page_leads_to_a_comparison_with_the_version_before(visitor, alice, bob):
    old, new = enter(alice), enter(alice)
    client, form = visitor(alice), reverse("compare", args=[new.entries.get().pk])
    assert form in client.get(new.bot.get_absolute_url()).text
    assert f'value="{old.pk}" selected' in client.get(form).text
    assert visitor(bob).get(form).status_code == 403
    assert "must be above" in client.post(form, {"old": old.pk, "elo0": 5, "elo1": 5}).text
    address = client.post(form, {"old": old.pk, "elo0": 0, "elo1": 20}).url
    pair = Comparison.objects.get().pairs.first()
    finish(pair.first, (1, 2), faulty=[1])
    finish(pair.second, (1, 1))
    advance_comparisons()
    public = visitor().get(address).text
    assert "+191 Elo" in public
    assert "alice/mybot@1 forfeited 1 match." in public
    assert ">Stop<" not in public
    assert address in visitor().get(new.bot.get_absolute_url()).text
    assert "stopped with no verdict" in client.post(f"{address}stop", follow=True).text


def test_api_starts_lists_and_stops_a_comparison(visitor, alice, bob):
    enter(alice)
    client = visitor(alice)
    made = post(client, "comparisons", REQUEST | {"elo1": 50}).json()
    assert (made["status"], made["old"], made["low"]) == ("running", "house/greedy@2", None)
    route = f"comparisons/{made['id']}"
    assert visitor().get(f"/api/v1/{route}").json()["elo1"] == 50
    assert [each["id"] for each in client.get("/api/v1/comparisons").json()["items"]] == [
        made["id"]
    ]
    refusals = [
        post(client, "comparisons", REQUEST),
        post(client, "comparisons", REQUEST | {"max_pairs": -1}),
        post(visitor(), "comparisons", REQUEST),
        post(visitor(bob), f"{route}/cancel"),
        post(client, f"comparisons/{10**30}/cancel"),
    ]
    assert [each.status_code for each in refusals] == [429, 400, 401, 403, 404]
    assert post(client, f"{route}/cancel").json()["status"] == "cancelled"
