"""Follows docs/writing-a-bot.md to the letter, against a real site."""

import re
import subprocess
from os import environ

import pytest

from tests.rigs.commands import CHECKOUT, PROGRAMS, output_of
from tests.rigs.plugins import Plugins
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (CHECKOUT / "docs/writing-a-bot.md").read_text(), re.S)
FILES = {"toml": "scout/bot.toml", "python": "scout/bot.py"}


def follow(blocks, folder, **variables):
    """Returns what the commands printed."""
    environment = {**environ, "PATH": f"{PROGRAMS}:{environ['PATH']}", **variables}
    printed = ""
    for language, text in blocks:
        if language == "sh":
            options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
            printed += output_of(subprocess.run(["sh", "-ec", text], **options))
        else:
            (folder / FILES[language]).write_text(text)
    return printed


def finished(site, token, route):
    def read():
        found = site.get(route, token)
        return found["finished_at"] and found

    return wait_for(read, route)


@pytest.mark.timeout(900)
def test_guide_leads_to_a_bot_on_the_ladder_that_beats_greedy(make_stack, tmp_path):
    *local, submit, rerun = BLOCKS
    assert "scout is stronger than greedy." in follow(local, tmp_path)
    assert (tmp_path / "first.html").exists()
    seeded = Plugins(tmp_path / "seeded").fix_seeds(1).environment
    with make_stack(environment=NO_LADDERS | seeded) as site:
        token = site.token("alice")
        login = {"BOTFRAY_SERVER": site.url, "BOTFRAY_TOKEN": token}
        assert "On the ladder" in follow([submit], tmp_path, **login)

        terms = {"game": "tech", "variant": "duel", "new": "alice/scout", "old": "house/random"}
        made = site.request("POST", "comparisons", token, json=terms | {"max_pairs": 1}).json()
        assert finished(site, token, f"comparisons/{made['id']}")["counts"] == [0, 0, 0, 0, 1]

        match = site.get("matches", bot="alice/scout", kind="comparison")["items"][0]
        printed = follow([rerun], tmp_path, MATCH_URL=f"{site.url}/matches/{match['id']}/")
        assert re.fullmatch(
            r"Seat \d \(alice/scout@1\): all \d+ decisions are the same.\n", printed
        )
