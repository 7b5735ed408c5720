"""What each release stored still opens, and what was written for it still runs."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from django.conf import settings

from botfray import games
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.releases.keep import GRADES
from tests.rigs.bots import RANDOM, local_player, play
from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.stack import ONE_SLOT
from tests.rigs.waiting import wait_for

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
REPLAYS = [replay for release in RELEASES for replay in sorted(release.glob("*.botfray"))]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
every_replay = pytest.mark.parametrize("file", REPLAYS, ids=lambda f: f"{f.parent.name}-{f.stem}")


def still_says(answer, kept):
    """An answer may gain keys, and must keep all else."""
    if isinstance(kept, dict):
        return {key: still_says(answer[key], value) for key, value in kept.items()}
    if isinstance(kept, list):
        return [still_says(*pair) for pair in zip(answer, kept, strict=True)]
    return answer


def kept_items(site, route, kept):
    """What the route now says of the things that it listed at the release."""
    if not route.startswith("ladders/"):
        # An upgrade may add house bots, which come after all that was there.
        last = max(item.get("id", 0) for item in kept)
        return [it for it in site.request("GET", route).json()["items"] if it.get("id", 0) <= last]
    # New rules close the kept site's first epoch, and a past epoch lists retired bots too.
    listed = {row["bot"] for row in kept}
    return [row for row in site.get(route, epoch=1)["items"] if row["bot"] in listed]


@every_release
def test_wire_contract_has_no_breaking_change(release, tmp_path):
    against = ["breaking", "--against", release / "contract.binpb"]
    assert output_of(run("buf", *against, cwd=CHECKOUT)) == ""
    # The check can fail.
    shutil.copy(CHECKOUT / "buf.yaml", tmp_path)
    contract = shutil.copytree(CHECKOUT / "proto", tmp_path / "proto") / "botfray/v1/bot.proto"
    contract.write_text(contract.read_text().replace(" turn_id = ", " renamed = "))
    assert "changed name" in run("buf", *against, cwd=tmp_path).stdout


@every_replay
def test_replay_opens_and_verifies(file, tmp_path):
    replay = Replay(file.read_bytes())
    assert verify(replay).decisions > 10
    output_of(botfray("replay", "view", file, "--output", tmp_path / "match.html"))
    assert "greedy" in (tmp_path / "match.html").read_text()


@every_replay
def test_bot_plays_each_game_of_its_release(file, tmp_path):
    bot = local_player(tmp_path, (file.parent / "bot/bot.py").read_text())
    seats = games.get(file.stem).variant().seats[0]
    result = play(bot, *[RANDOM] * (seats - 1), game=file.stem)
    assert (result.faults, result.journals[0].text.count("\n")) == ([], 2)


@every_release
def test_data_pack_plays(release):
    state = games.new("tech", "duel", seed=1, pack=release / "tech-pack.toml")
    while not state.outcome:
        seat = state.to_act()[0]
        state.apply(seat, state.legal_actions(seat)[0])
    assert min(state.outcome.ranks) == 1


@every_release
@pytest.mark.database
def test_site_opens_whole_and_its_bot_plays_on(release, make_stack):
    """On SQLite from the data folder as it was left, and on PostgreSQL from its backup."""
    site = make_stack(*ONE_SLOT, is_empty=True)
    if settings.ON_POSTGRES:
        output_of(site.server_command("restore", release / "backup.tar.gz"))
    else:
        with tarfile.open(release / "backup.tar.gz") as backup:
            # By hand, since `extractall` has no filter before Python 3.11.4, and later wants one.
            for each in backup:
                if each.isfile() and each.name.startswith("files/"):
                    (site.data / each.name).parent.mkdir(parents=True, exist_ok=True)
                    (site.data / each.name).write_bytes(backup.extractfile(each).read())
        database = gzip.decompress((release / "botfray.sqlite3.gz").read_bytes())
        (site.data / "botfray.sqlite3").write_bytes(database)
    with site:
        kept = json.loads((release / "site.json").read_text().replace("SITE", site.url))
        for route, items in kept["answers"].items():
            assert still_says(kept_items(site, route, items), items) == items
        # The first release had no contests, teams or webhooks.
        for route, items in kept.get("own_answers", {}).items():
            assert still_says(site.get(route, kept["token"])["items"], items) == items
        if "grades" in kept:
            assert site.request("GET", GRADES, kept["token"]).text == kept["grades"]
            assert site.request("GET", "contests/algo").status_code == 404
        matches = kept["answers"]["matches?status=finished"]
        for match in matches:
            replay = Replay(site.request("GET", f"matches/{match['id']}/replay").content)
            assert list(replay.ending.outcome.ranks) == match["ranks"]
        assert site.get(f"matches/{matches[-1]['id']}/logs", kept["token"])["items"][0]["notes"]
        site.request("PUT", kept["entry"], kept["token"], json={"active": True}).raise_for_status()

        def newest():
            return site.get("matches", bot="author/veteran", status="finished")["items"][0]

        wait_for(lambda: newest()["id"] > matches[0]["id"], "a new match")
        assert newest()["faults"] == []
