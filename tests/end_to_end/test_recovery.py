"""`botfray-server up` after the worst."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import redis

from tests.rigs.commands import output_of
from tests.rigs.service import kill_all
from tests.rigs.stack import NO_LADDERS, Stack
from tests.rigs.waiting import wait_for

BRISK = {"BOTFRAY_LEASE_SECONDS": "4", "BOTFRAY_TICK_SECONDS": "0.3", "BOTFRAY_RETRY_SECONDS": "0"}


def start_league(site, token, matches):
    league = {"name": "Cup", "game": "tech", "variant": "duel", "format": "round_robin"}
    league |= {"entrants": ["house/greedy", "house/random"], "best_of": matches}
    made = site.request("POST", "leagues", token, json=league).raise_for_status().json()
    wait_for(lambda: site.get("matches", league=made["id"], status="running")["items"], "a match")
    return made["id"]


def assert_played_whole(site, league, matches):
    def is_over():
        with suppress(Exception):  # the site may be restarting
            return site.get(f"leagues/{league}")["status"] == "finished"

    wait_for(is_over, "the league to end")
    played = site.get("matches", league=league)["items"]
    assert [(each["status"], each["faults"]) for each in played] == [("finished", [])] * matches
    for match in played:
        assert site.request("GET", f"matches/{match['id']}/replay").content.startswith(b"BOTFRAY")


def test_restarts_each_role_that_dies_and_comes_back_after_all_are_killed(make_stack):
    with make_stack(environment=BRISK) as site:
        token = site.token("alice")
        league = start_league(site, token, 4)
        roles = [site.role(name) for name in ("redis-server", "web", "worker", "beat", "gateway")]
        kill_all(roles)
        assert_played_whole(site, league, 4)
        assert site.output.count("Restarting it.") == len(roles)
        assert site.role("worker").nice() == max(10, site.role("web").nice())

        league = start_league(site, token, 4)
        kill_all([psutil.Process(site.process.pid), *site.processes()])
        # Until it is reaped it seems to run, and leaving this block would expect a clean stop.
        assert site.process.wait() == -signal.SIGKILL
    with site:
        assert_played_whole(site, league, 4)


def test_keeps_nothing_in_tmp_and_replaces_a_broker_that_no_longer_answers(make_stack, tmp_path):
    with make_stack(environment=NO_LADDERS | {"TMPDIR": str(tmp_path)}) as site:
        token = site.token("alice")
        wait_for(site.role("worker").children, "the pool")
        broker = site.role("redis-server")
        # Its sandbox's trial, and its shared memory, have files there for a moment.
        wait_for(lambda: not any(tmp_path.iterdir()), "/tmp to be empty", 10)
        assert [each.laddr for each in broker.net_connections("unix") if each.laddr] == []
        (address,) = {each.laddr for each in broker.net_connections("tcp")}
        assert address.ip == "127.0.0.1"
        with pytest.raises(redis.AuthenticationError):
            redis.Redis(*address).ping()
        broker.suspend()
        assert_played_whole(site, start_league(site, token, 2), 2)
        assert "The broker no longer answers." in site.output


def test_plays_on_once_a_full_disk_has_room_again(tmp_path):
    (tmp_path / "data").mkdir()
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    small_disk = [*private, "sh", "-c", 'mount -t tmpfs -o size=16m small data && exec "$@"', "sh"]
    with Stack(tmp_path, ["--broker", "filesystem"], BRISK, prefix=small_disk) as site:
        pid = site.process.pid
        inside = ["nsenter", f"--target={pid}", "--mount"]
        inside += ["--user", "--preserve-credentials"] if os.geteuid() else []
        token = output_of(site.server_command("user", "alice", prefix=inside)).strip()
        league = start_league(site, token, 6)
        filler = Path(f"/proc/{pid}/root{site.data}/filler")
        with filler.open("wb", buffering=0) as file:

            def fill_and_look():
                with suppress(OSError):
                    while file.write(bytes(4096)):
                        pass
                return site.output.count("disk is full") >= 30

            wait_for(fill_and_look, "the site to meet the full disk")
        filler.unlink()
        assert_played_whole(site, league, 6)
        assert "The worker stopped" not in site.output
