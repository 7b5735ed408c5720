"""`botfray connect`, through the gateway of a real site."""

import json
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.cable import Cable
from tests.rigs.commands import output_of, refusal_of
from tests.rigs.manual import bare_client
from tests.rigs.remote import HOLDS, connected
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("remote")

GRACE = 12


@pytest.fixture(scope="module")
def site(make_stack):
    settings = {
        "BOTFRAY_REMOTE_GRACE_SECONDS": str(GRACE),
        # So that a loaded machine cannot run a held bot's clock down.
        "BOTFRAY_REMOTE_LAG_SECONDS": "120",
        "BOTFRAY_RETRY_SECONDS": "0.1",
        "BOTFRAY_TICK_SECONDS": "0.3",
        "BOTFRAY_LADDER_BACKLOG": "1",
    }
    with make_stack(environment=settings) as stack:
        stack.alice = stack.token("alice", "--staff")
        yield stack
    assert "Traceback" not in stack.output


@pytest.fixture
def cable(site):
    with Cable(int(site.get("gateway")["url"].rpartition(":")[2])) as cable:
        yield cable


@contextmanager
def held_in_its_trial(site, folder, *flags):
    write_bot(folder, bot_source(HOLDS))
    (folder / "hold").touch()
    with connected(site, folder, *flags) as process:
        try:
            wait_for((folder / "held").exists, "the third decision")
            yield process
        finally:
            (folder / "hold").unlink(missing_ok=True)


def matches(site, name, **filters):
    return site.get("matches", bot=f"alice/{name}", **filters)["items"]


def finished_trial(site, name):
    return wait_for(lambda: matches(site, name, kind="trial", status="finished"), "the trial")[0]


def make_overdue(site):
    """As if the gateway had started, and all that is queued had been tried, a day ago."""
    code = (
        "from botfray_arena.models import *; from django.utils import timezone as t; "
        "then = t.now() - t.timedelta(1); Gateway.objects.update(started_at=then); "
        "Match.objects.unfinished().update(created_at=then); "
        "Match.objects.filter(status='queued', attempt=0).update(attempt=1)"
    )
    output_of(site.server_command("manage", "shell", "-v", "0", "-c", code))


def latest_version(site, name):
    bot = next(each for each in site.get("bots")["items"] if each["name"] == f"alice/{name}")
    return site.get(f"bots/{bot['id']}/versions")["items"][0]


@pytest.mark.database
def test_remote_bot_is_rated_marked_and_paired_only_while_online(site, tmp_path):
    folder = write_bot(tmp_path / "gpu", bot_source("turn.note('mine')", "print('loading')"))
    with connected(site, folder, "--jobs", "2") as process:
        wait_for(lambda: (site.ladder_row("alice/gpu") or {}).get("matches", 0) >= 4, "a rating")
        assert latest_version(site, "gpu")["online"] is True
    assert process.returncode == 0
    for words in ("loading", "Online", "On the ladder", f"{site.url}/matches/"):
        assert words in process.said()
    assert (site.ladder_row("alice/gpu")["remote"], site.ladder_row("house/random")["remote"]) == (
        True,
        False,
    )
    assert ">remote<" in httpx.get(f"{site.url}/ladders/tactigonium/classic/").text

    wait_for(lambda: not latest_version(site, "gpu")["online"], "it to be offline")
    # It played all that it was paired for before it stopped.
    played = matches(site, "gpu")
    assert {match["status"] for match in played} == {"finished"}
    assert [match["faults"] for match in played] == [[]] * len(played)
    assert len({match["seed"] for match in played}) == len(played)
    for match in played:
        remote = [player["remote"] for player in match["players"]]
        assert sorted(remote) == [False, True]
        # Staff read the opponent's journal too, and some house bots write notes.
        journals = site.get(f"matches/{match['id']}/logs", site.alice)["items"]
        noted = [{text for _, text in journal["notes"]} for journal in journals]
        assert noted[remote.index(True)] == {"mine"}
        assert "mine" not in noted[remote.index(False)]
    with connected(site, folder) as process:
        wait_for(lambda: "Online" in process.said(), "it to be online")
    assert "alice/gpu@1" in process.said()


def test_remote_bot_gets_its_parameters(site, tmp_path):
    folder = write_bot(
        tmp_path / "tuned", bot_source("turn.note(str(sorted(turn.match.params.items())))")
    )
    (folder / "bot.toml").write_text("[params]\ndepth = 2\nc = 0.5\n")
    with connected(site, tmp_path / "tuned?depth=3"):
        trial = finished_trial(site, "tuned")
    journals = site.get(f"matches/{trial['id']}/logs", site.alice)["items"]
    notes = {text for journal in journals for _, text in journal["notes"]}
    assert notes == {"[('c', 0.5), ('depth', 3)]"}


@pytest.mark.parametrize("mishap", ["cut", "mute"])
def test_match_goes_on_after_a_dropped_connection(site, cable, tmp_path, mishap):
    gateway = f"grpc://127.0.0.1:{cable.port}"
    with held_in_its_trial(site, tmp_path / mishap, "--gateway", gateway) as process:
        began = matches(site, mishap, status="running")[0]
        getattr(cable, mishap)()
        # Its answer goes into the dead connection, and must be sent again.
        (tmp_path / mishap / "hold").unlink()
        trial = finished_trial(site, mishap)
    assert (trial["id"], trial["faults"]) == (began["id"], [])
    assert "Reconnected" in process.said()
    assert process.said().count(f"/matches/{trial['id']}/") == 1
    assert "Verified" in output_of(
        site.botfray(site.alice, "replay", "verify", f"{site.url}/matches/{trial['id']}/")
    )


def test_bot_that_stays_away_forfeits_and_hears_of_it(site, cable, tmp_path):
    gateway = f"grpc://127.0.0.1:{cable.port}"
    with held_in_its_trial(site, tmp_path / "away", "--gateway", gateway) as process:
        cable.is_unplugged = True
        cable.cut()
        (fault,) = finished_trial(site, "away")["faults"]
        cable.is_unplugged = False
        assert process.wait(90) == 1
    assert fault["detail"] == f"The bot was disconnected for more than {GRACE} s."
    assert "failed its trial" in process.said()


def test_match_is_played_again_when_the_gateway_dies(site, tmp_path):
    with held_in_its_trial(site, tmp_path / "patient") as process:
        site.role("gateway").kill()
        (tmp_path / "patient" / "hold").unlink()
        trial = finished_trial(site, "patient")
    assert trial["faults"] == []
    assert f"/matches/{trial['id']}/: ended early" in process.said()


def test_second_ctrl_c_forfeits_the_whole_pair(site, tmp_path):
    folder = write_bot(tmp_path / "quitter", bot_source(HOLDS))
    with connected(site, folder):
        finished_trial(site, "quitter")
    (folder / "hold").touch()
    with connected(site, folder) as process:
        wait_for((folder / "held").exists, "the first match of a pair")
        process.terminate()
        wait_for(lambda: "matches that are paired" in process.said(), "its warning")
        # The other slot may hold it for a moment, until it finds that the bot is busy.
        owed = wait_for(lambda: matches(site, "quitter", status="queued"), "the second match")
    make_overdue(site)

    def faults():
        found = [site.get(f"matches/{match['id']}") for match in owed]
        return all(each["faults"] for each in found) and [each["faults"] for each in found]

    assert {fault["kind"] for (fault,) in wait_for(faults, "the forfeits")} == {"no_show"}


def test_crash_is_a_fault_and_its_traceback_is_on_the_owners_screen(site, tmp_path):
    folder = write_bot(tmp_path / "fragile", bot_source("sys.exit('out of video memory')"))
    done = site.botfray(site.alice, "connect", folder, "--game", "tactigonium")
    assert (done.returncode, "out of video memory" in done.stderr) == (1, True)
    assert [fault["kind"] for fault in finished_trial(site, "fragile")["faults"]] == ["crash"]
    too_many = site.botfray(site.alice, "connect", folder, "--game", "tactigonium", "--jobs", "5")
    assert refusal_of(too_many, 2) == "This site takes --jobs up to 4."


def test_client_from_the_proto_files_alone_passes_its_trial(site, tmp_path):
    wanted = {"name": "bare", "game": "tactigonium"}
    version = site.request("POST", "bots/remote", site.alice, json=wanted).json()
    assert "offline" in version["waiting_for"]
    variables = {
        "BOTFRAY_ADDRESS": site.get("gateway")["url"].removeprefix("grpc://"),
        "BOTFRAY_SEAT_TOKEN": site.alice,
        "VERSION_ID": str(version["id"]),
    }
    subprocess.run(bare_client(tmp_path), cwd=tmp_path, env=variables, check=True, timeout=120)
    assert finished_trial(site, "bare")["faults"] == []


def test_stopping_while_the_opponent_starts_is_no_forfeit_at_first(site, tmp_path):
    sleeper = write_bot(tmp_path / "sleeper", bot_source(before="time.sleep(4)"))
    submit = ["submit", sleeper, "--game", "tactigonium", "--wait", "--json"]
    version = json.loads(output_of(site.botfray(site.alice, *submit)))["id"]
    site.request("PUT", f"versions/{version}/entries/classic", site.alice, json={"active": False})
    folder = write_bot(tmp_path / "leaver", bot_source())
    with connected(site, folder):
        finished_trial(site, "leaver")
        own = latest_version(site, "leaver")["id"]
        site.request("PUT", f"versions/{own}/entries/classic", site.alice, json={"active": False})
        wait_for(lambda: {m["status"] for m in matches(site, "leaver")} == {"finished"}, "calm")
        terms = {"game": "tactigonium", "bot": "alice/leaver@1", "opponent": "alice/sleeper@1"}
        site.request("POST", "challenges", site.alice, json=terms).raise_for_status()
        wait_for(lambda: matches(site, "leaver", kind="challenge", status="running"), "a match")
        time.sleep(1)  # for the worker to take the stream
    wait_for(lambda: not matches(site, "leaver", status="running"), "it to be handed back")
    assert matches(site, "leaver", fault="any") == []
    assert matches(site, "leaver", kind="challenge", status="queued")
    make_overdue(site)
    with connected(site, folder):
        wait_for(lambda: matches(site, "leaver", status="running"), "another start")
        time.sleep(1)
    (fault,) = wait_for(lambda: matches(site, "leaver", fault="any"), "a forfeit")[0]["faults"]
    assert fault["detail"] == "The bot left as the match was about to start."


def test_marks_of_a_remote_bot_reach_its_owners_viewer_and_nobody_elses(site, tmp_path):
    folder = write_bot(tmp_path / "marker", bot_source("turn.mark(12, 'mine', 'red')"))
    with connected(site, folder):
        match = finished_trial(site, "marker")["id"]
    logs = site.get(f"matches/{match}/logs", site.alice)["items"]
    marks = [mark for seat in logs for _, each in seat["marks"] for mark in each]
    assert marks[0] == {"place": "c3", "label": "mine", "colour": "red"}

    def holds_logs(token):
        page = ["--output", tmp_path / "page.html"]
        done = site.botfray(token, "replay", "view", f"{site.url}/matches/{match}/#step=3", *page)
        assert output_of(done)
        assert "No logs" not in done.stderr
        return "private logs" in done.stderr

    assert [holds_logs(each) for each in (site.alice, site.token("carol"), "")] == [
        True,
        False,
        False,
    ]
