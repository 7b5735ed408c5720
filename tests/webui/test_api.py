import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from botfray import games
from botfray.replays.reader import Replay
from botfray_arena.attempts.claims import claim_match
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.bots import bot_source

API = "/api/v1/"


def test_games_are_listed(visitor):
    listing = visitor().get(f"{API}games").json()
    assert ([game["id"] for game in listing["items"]], listing["next"]) == (games.IDS, None)


def test_one_file_is_enough_to_upload(visitor, alice):
    def post(client, **fields):
        file = SimpleUploadedFile("Clever One.py", bot_source().encode())
        return client.post(f"{API}bots", {"file": file, **fields})

    assert post(visitor(), game="tactigonium").status_code == 401
    refused = post(visitor(alice))
    assert (refused.status_code, refused.json()["detail"][:16]) == (400, "No game is named")
    created = post(visitor(alice), game="Tactigonium")
    assert (created.status_code, created.json()["name"]) == (201, "alice/clever-one@1")
    assert [bot["name"] for bot in visitor().get(f"{API}bots?owner=alice").json()["items"]] == [
        "alice/clever-one"
    ]


def test_session_alone_cannot_write_through_the_api(client, alice):
    client.force_login(alice)
    route = f"{API}versions/{enter(alice).pk}/entries/classic"
    assert client.put(route, {"active": False}, "application/json").status_code == 401


def test_finished_match_has_ranks_faults_and_a_replay(visitor, match):
    found = visitor().get(f"{API}matches/{match.pk}").json()
    assert [player["name"] for player in found["players"]] == ["alice/mybot@1", "bob/rival@1"]
    assert (found["status"], found["ranks"], found["faults"]) == ("finished", [1, 2], [])
    replay = Replay(visitor().get(f"{API}matches/{match.pk}/replay").getvalue())
    assert str(replay.seed) == found["seed"]


def test_seed_stays_secret_while_a_match_is_open(visitor, alice, staff, greedy):
    match = queue_rated(enter(alice), greedy)
    claim_match("worker")
    for path in (
        f"{API}matches",
        f"/matches/{match.pk}/",
        f"/admin/arena/match/{match.pk}/change/",
    ):
        response = visitor(staff).get(path)
        assert response.status_code == 200
        assert match.seed not in response.text
    assert visitor().get(f"{API}matches/{match.pk}/replay").status_code == 404


def test_each_owner_reads_only_their_own_log(visitor, match, alice, bob, staff):
    def seats(user):
        logs = visitor(user).get(f"{API}matches/{match.pk}/logs").json()["items"]
        return [log["seat"] for log in logs]

    assert (seats(alice), seats(bob), seats(staff)) == ([0], [1], [0, 1])
    assert visitor().get(f"{API}matches/{match.pk}/logs").status_code == 403


def test_cursor_walks_every_match_once_while_new_ones_arrive(visitor, alice, greedy):
    mine = enter(alice)
    wanted = [queue_rated(mine, greedy).pk for _ in range(7)]
    seen, cursor = [], ""
    while cursor is not None:
        page = visitor().get(f"{API}matches?kind=ladder&limit=3&cursor={cursor}").json()
        seen, cursor = seen + [match["id"] for match in page["items"]], page["next"]
        queue_rated(mine, greedy)
    assert seen == wanted[::-1]


def test_filters_find_the_right_matches(visitor, match, alice, greedy):
    crashed = finish(queue_rated(greedy, enter(alice)), faulty=[1])
    cases = {
        "bot=alice/mybot": [crashed, match],
        "bot=alice/mybot@2": [crashed],
        "bot=mybot&version=1": [match],
        "bot=alice/mybot&result=loss": [crashed],
        "bot=alice/mybot&opponent=bob/rival": [match],
        "bot=bob/rival&opponent=bob/rival": [],
        "owner=BOB": [match],
        "owner=nobody": [],
        "fault=crash": [crashed],
        "bot=house/greedy&fault=any": [],
        "variant=full-army": [],
        "status=queued": [],
        "since=2000-01-01&game=tactigonium": [crashed, match],
        "until=2000-01-01": [],
        "bot=' OR 1=1 --": [],
    }
    for query, expected in cases.items():
        found = visitor().get(f"{API}matches?kind=ladder&{query}").json()["items"]
        assert [each["id"] for each in found] == [each.pk for each in expected], query
        page = visitor().get(f"/matches/?kind=ladder&{query}")
        assert page.context["page"].items == expected, query


def test_match_list_has_an_input_for_each_filter_of_the_api(visitor, match):
    route = visitor().get(f"{API}openapi.json").json()["paths"][f"{API}matches"]["get"]
    # The page reads `result` as `outcome`, and shows it in that input.
    others = ("cursor", "limit", "result")
    filters = [each["name"] for each in route["parameters"] if each["name"] not in others]
    page = visitor().get("/matches/", dict.fromkeys(filters, "") | {"result": "win"})
    assert re.findall(r'<(?:input|select)[^>]* name="(\w+)"', page.text) == filters
    assert '<option value="win" selected>' in page.text
    assert match in page.context["page"].items


@pytest.mark.parametrize(
    ("query", "on_the_page", "in_the_api"),
    [
        ("game=chess", "Unknown game 'chess'. Choose", "Unknown game 'chess'. Choose"),
        ("version=x", "Its version: It must be a whole", "version: Input should be a valid int"),
        ("since=soon", "From: It must be a date", "since: Input should be a valid date"),
        (f"league={10**30}", "League id: It must be less", "league: Input should be less"),
    ],
)
def test_bad_filter_is_refused_by_its_label_or_parameter(visitor, query, on_the_page, in_the_api):
    page, answer = visitor().get(f"/matches/?{query}"), visitor().get(f"{API}matches?{query}")
    assert (page.status_code, answer.status_code) == (400, 400)
    assert page.context["problem"].startswith(on_the_page)
    assert answer.json()["detail"].startswith(in_the_api)
    assert query.partition("=")[0] in answer.json()["detail"]


@pytest.mark.parametrize(
    ("route", "status"),
    [
        ("matches?game=chess", 400),
        ("matches?cursor=x", 400),
        ("matches?limit=9999", 400),
        ("matches?bot=%00", 400),
        (f"matches/{10**30}", 404),
        ("ladders/chess/blitz", 404),
        ("me", 401),
        ("no/such/route", 404),
        ("challenges", 405),
    ],
)
def test_errors_have_one_shape(visitor, route, status):
    response = visitor().get(API + route)
    assert response.status_code == status
    assert isinstance(response.json()["detail"], str)


@pytest.mark.parametrize(("label", "status"), [("a\0", 400), ("\ud800", 400), ("\\u0000 😀", 201)])
def test_text_that_no_database_can_hold_is_refused(visitor, alice, label, status):
    response = visitor(alice).post(f"{API}tokens", {"label": label}, "application/json")
    assert response.status_code == status


def test_id_too_large_for_the_database_is_not_found(visitor, alice):
    route = f"/api/v1/versions/{10**30}/entries/classic"
    assert visitor(alice).put(route, {"active": True}, "application/json").status_code == 404
