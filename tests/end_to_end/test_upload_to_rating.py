"""The main job, on the real stack: HTTP, a prefork worker, beat, a broker and the sandbox."""

import json
import re
import shutil

import pytest

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import PROGRAMS, botfray, output_of, refusal_of, run
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import wait_for


def rated_row(site, bot):
    def probe():
        row = site.ladder_row(bot)
        return row and row["matches"] >= 2 and row["low"] is not None and row

    return wait_for(probe, f"{bot} to be rated")


@pytest.mark.parametrize(
    "broker", [pytest.param("redis", marks=pytest.mark.database), "filesystem"]
)
def test_upload_is_tried_in_the_sandbox_rated_and_kept_over_a_restart(make_stack, tmp_path, broker):
    folder = tmp_path / "mybot"
    output_of(botfray("new", folder, "--game", "tactigonium"))
    source = (folder / "bot.py").read_text()
    write_bot(folder, f"import socket\nprint('I run on', socket.gethostname())\n{source}")
    with make_stack(*ONE_SLOT, "--broker", broker) as site:
        assert (site.role("redis-server") is not None) == (broker == "redis")
        token = site.token("alice")
        assert "On the ladder" in output_of(site.botfray(token, "submit", folder, "--wait"))
        row = rated_row(site, "alice/mybot")
        assert row["low"] < row["elo"] < row["high"]

        match = site.get("matches", bot="alice/mybot", status="finished", kind="ladder")["items"][0]
        assert (match["faults"], match["rated"]) == ([], True)
        assert all(player["elo_change"] is not None for player in match["players"])
        logs = site.get(f"matches/{match['id']}/logs", token)["items"]
        assert [log["log"] for log in logs] == ["I run on sandbox\n"]
        page = f"{site.url}/matches/{match['id']}/"
        assert "Verified" in output_of(botfray("replay", "verify", page))

        write_bot(folder, bot_source(act="{}['a key of my own']"))
        failed = site.botfray(token, "submit", folder, "--wait")
        assert failed.returncode == 1
        assert "KeyError: 'a key of my own'" in failed.stdout
        assert site.ladder_row("alice/mybot")["version"] == 1
        login = re.search("Admin login: .*", site.output)[0]
    assert "Traceback" not in site.output

    with site:
        assert login in site.output
        assert site.ladder_row("alice/mybot")["matches"] >= row["matches"]
        assert site.get("me", token)["name"] == "alice"
        # Ctrl-C handed the running matches back, and blamed nobody.
        assert site.get("matches", kind="ladder", fault="any")["items"] == []


def test_with_no_sandbox_house_bots_play_and_uploads_wait_until_trusted(make_stack, tmp_path):
    folder = write_bot(tmp_path / "mybot", bot_source())
    bare = tmp_path / "programs"
    bare.mkdir()
    (bare / "setpriv").symlink_to(shutil.which("setpriv"))
    with make_stack(environment={"PATH": f"{PROGRAMS}:{bare}"}) as site:
        assert "Broker: files" in site.output
        token = site.token("alice")
        league = {"name": "Cup", "game": "tactigonium", "format": "round_robin", "best_of": 1}
        league["entrants"] = ["house/greedy", "house/random"]
        site.request("POST", "leagues", token, json=league).raise_for_status()
        wait_for(lambda: site.get("matches", status="finished")["items"], "the house bots' match")
        waiting = site.botfray(token, "submit", folder, "--game", "tactigonium", "--wait")
        assert re.search("Install bubblewrap.*--trust-uploads", waiting.stderr)
        assert waiting.returncode == 1
        assert site.get("matches", bot="alice/mybot")["items"][0]["status"] == "queued"
    site.arguments = [*ONE_SLOT, "--trust-uploads"]
    with site:
        rated_row(site, "alice/mybot")


def test_login_is_remembered_and_refusals_are_one_line(make_stack, tmp_path):
    home = {"XDG_CONFIG_HOME": str(tmp_path)}
    single_file = write_bot(tmp_path, bot_source()) / "bot.py"
    with make_stack(environment=NO_LADDERS) as site:
        port = site.url.rpartition(":")[2]
        busy = run("botfray-server", "up", "--data", tmp_path / "other", "--port", port)
        assert refusal_of(busy) == f"Port {port} is in use. Pick another with --port."
        assert "already running" in refusal_of(site.server_command("up", "--port", "0"))

        def command(*arguments, **options):
            return botfray(*arguments, environment=home, **options)

        submit = ["submit", single_file, "--game", "tactigonium", "--name", "solo", "--json"]
        assert "not logged in" in refusal_of(command(*submit, "--server", site.url))
        assert "wrong" in refusal_of(command("login", "--server", site.url, "--token", "bf_no"))
        output_of(command("login", "--server", site.url, input=site.token("alice")))
        assert (tmp_path / "botfray" / "login.json").stat().st_mode & 0o077 == 0
        assert json.loads(output_of(command(*submit)))["name"] == "alice/solo@1"
        # The saved token is not sent to another server.
        elsewhere = site.url.replace("127.0.0.1", "localhost")
        assert "not logged in" in refusal_of(command(*submit, "--server", elsewhere))
        assert site.request("POST", "me", content=bytes(3_000_000)).status_code == 413
    assert "Cannot reach" in refusal_of(command(*submit))
