"""A bot's record, the queue, challenges, downloads and the manual."""

import io
import json
import re
import tarfile
import zipfile
from html import unescape
from types import SimpleNamespace

import pytest
from django.http import HttpResponse
from django.urls import reverse

from botfray import games
from botfray.replays.reader import Replay
from botfray_arena.models import LedgerEntry, Match
from botfray_arena.paging import PAGE_SIZE
from botfray_arena.workers import report_worker
from tests.rigs.arena import enter, finish, queue_rated, upload
from tests.rigs.commands import CHECKOUT
from tests.rigs.crawler import crawl


def test_record_counts_opponents_seats_faults_and_versions(visitor, match, alice, greedy):
    second = enter(alice)
    finish(queue_rated(greedy, second), faulty=[1])
    finish(queue_rated(second, greedy), ranks=(1, 1))
    record = visitor().get(f"/api/v1/bots/{second.bot_id}/record").json()
    assert record["opponents"] == {
        "house/greedy": {"won": 0, "drawn": 1, "lost": 1},
        "bob/rival": {"won": 1, "drawn": 0, "lost": 0},
    }
    assert record["seats"]["0"] == {"won": 1, "drawn": 1, "lost": 0}
    assert (record["matches"], record["faults"]) == (3, {"crash": 1})
    assert [point["version"] for point in record["ratings"]["classic"]] == [1, 2, 2]
    page = visitor().get("/bots/alice/mybot/").text
    assert re.findall(r'class="version-mark" x1="(.*?)%"', page) == ["0.0", "50.0"]


def test_bot_page_shows_the_active_version_behind_many_failed_ones(visitor, alice):
    enter(alice)
    for _ in range(5):
        finish(upload(alice).entries.get().trial, faulty=[0])
    assert re.findall(r'id="v(\d)"', visitor().get("/bots/alice/mybot/").text) == list("6541")


def test_queue_gives_my_place_behind_trials(visitor, alice, bob, greedy):
    mine, theirs = enter(alice), enter(bob)
    queue_rated(theirs, greedy)
    waiting = queue_rated(mine, greedy)
    upload(bob)
    report_worker("a-private-host-name", 3, "")
    queue = visitor(alice).get("/api/v1/queue").json()
    assert (queue["my_place"], queue["my_match"], queue["slots"]) == (3, waiting.pk, 3)
    assert (queue["waiting"]["trial"], queue["waiting"]["ladder"]) == (1, 2)
    page = visitor(alice).get("/queue/").text
    assert "3rd in line" in page
    assert "a-private-host-name" not in page


def test_challenge_plays_both_seats_unrated_within_a_quota(visitor, alice, bob, settings):
    settings.BOTFRAY_CHALLENGES_A_DAY = 4
    mine, _, theirs = enter(alice), enter(bob), enter(bob)

    def post(bot="alice/mybot", opponent="bob/mybot"):
        body = {"game": "tactigonium", "bot": bot, "opponent": opponent}
        return visitor(alice).post("/api/v1/challenges", body, "application/json")

    assert post(bot="bob/mybot").status_code == 403
    assert "not entered" in post(opponent="bob/mybot@1").json()["detail"]
    assert "There is no 'nobody'" in post(opponent="nobody").json()["detail"]
    assert [[player["name"] for player in each["players"]] for each in post().json()["items"]] == [
        ["alice/mybot@1", "bob/mybot@2"],
        ["bob/mybot@2", "alice/mybot@1"],
    ]
    form = reverse("challenge", args=[theirs.entries.get().pk])
    assert visitor(alice).post(form, {"own": mine.entries.get().pk}).status_code == 302
    assert post().status_code == 429
    challenges = list(Match.objects.filter(kind="challenge"))
    assert len(challenges) == 4
    finish(challenges[0])
    assert not LedgerEntry.objects.exists()


def test_bulk_download_holds_every_replay_of_a_bot(visitor, match, alice, greedy):
    mine = enter(alice, "learner")
    played = [finish(queue_rated(mine, greedy)).pk for _ in range(PAGE_SIZE + 2)]
    queue_rated(mine, greedy)
    response = visitor().get("/api/v1/replays.tar?bot=alice/learner&kind=ladder")
    with tarfile.open(fileobj=io.BytesIO(response.getvalue())) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    assert set(files) == {f"{pk}.{kind}" for pk in played for kind in ("botfray", "json")}
    assert Replay(files[f"{played[0]}.botfray"]).players == ["alice/learner@1", "house/greedy@2"]
    assert json.loads(files[f"{played[0]}.json"])["ranks"] == [1, 2]
    assert visitor().get("/api/v1/replays.tar").status_code == 400


def test_pages_of_a_game_and_a_ladder_link_to_all_their_replays(visitor, alice, greedy):
    mine, elsewhere = enter(alice, "learner"), enter(alice, "other", game="tech")
    rated, trial = finish(queue_rated(mine, greedy)), mine.entries.get().trial
    assert elsewhere.entries.get().trial.has_replay
    pages = {"/games/tactigonium/": [rated, trial], "/ladders/tactigonium/classic/": [rated]}
    for page, matches in pages.items():
        (link,) = re.findall(r'href="(/api/v1/replays.tar.*?)"', visitor().get(page).text)
        with tarfile.open(fileobj=io.BytesIO(visitor().get(unescape(link)).getvalue())) as archive:
            assert archive.getnames()[::2] == [f"{each.pk}.botfray" for each in matches]


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_game_page_has_its_rules_and_ladders(visitor, game):
    page = visitor().get(f"/games/{game.id}/").text
    assert game.publisher in page
    assert all(f"/ladders/{game.id}/{variant.id}/" in page for variant in game.variants)


def test_every_link_in_the_manual_works_and_none_leaves_its_folder(visitor):
    client, seen, waiting = visitor(), set(), ["/docs/"]
    while waiting:
        response = client.get(address := waiting.pop(), follow=True)
        assert response.status_code == 200, address
        if not response.streaming:
            found = set(re.findall(r'(?:href|src)="(/docs/[^"#]*)', response.text)) - seen
            seen |= found
            waiting += found
    assert "/docs/bots.md" in seen
    assert client.get("/docs/../settings.py").status_code == 404
    assert client.get("/docs/%2e%2e/settings.py").status_code == 404


def test_protocol_and_data_packs_can_be_had_and_no_other_file_of_a_game(visitor):
    client = visitor()
    assert 'href="/docs/proto.zip"' in client.get("/docs/protocol.md").text
    archive = zipfile.ZipFile(io.BytesIO(client.get("/docs/proto.zip").getvalue()))
    protos = {path.relative_to(CHECKOUT).as_posix() for path in CHECKOUT.glob("proto/**/*.proto")}
    assert set(archive.namelist()) == protos
    for name in protos:
        served = client.get(f"/docs/{name}").getvalue()
        assert served == archive.read(name) == (CHECKOUT / name).read_bytes()
    pack = client.get("/docs/games/tag-raid/pack.toml")
    assert pack["Content-Type"] == "text/plain; charset=utf-8"
    assert pack.getvalue() == (games.get("tag-raid").folder / "pack.toml").read_bytes()
    for name in ("tech/game.py", "tech/../tag_raid/pack.toml", "tactigonium/pack.toml", "x/y"):
        assert client.get(f"/docs/games/{name}").status_code == 404


def test_crawler_finds_each_kind_of_broken_link_and_stays_on_the_site():
    links = '<a href="gone"><a href="/#nowhere"><a href=""><a href="//elsewhere.test/">'
    pages = {
        "/": HttpResponse(f'{links}<a id="top" href="#top"><script src="a.js"></script>'),
        "/a.js": HttpResponse('import { b } from "./b.js";', content_type="text/javascript"),
    }
    client = SimpleNamespace(get=lambda path: pages.get(path, HttpResponse(status=404)))
    assert crawl(client, ["/"])[1] == [
        ("/", "", "empty"),
        ("/", "/#nowhere", "no such anchor"),
        ("/", "/gone", "404"),
        ("/a.js", "/b.js", "404"),
    ]
