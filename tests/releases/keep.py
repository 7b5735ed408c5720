"""Keeps what a release stores, for every later one to open. Run it once, as you release:

python -m tests.releases.keep VERSION

The folder of that name must already hold a bot/ that uses the release's SDK.
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from botfray import games
from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.stack import Stack
from tests.rigs.waiting import wait_for

ROUTES = ["bots", "matches?status=finished", "ladders/tech/duel", "leagues/1/standings"]


def keep_files(folder):
    output_of(
        run("buf", "build", "--exclude-source-info", "-o", folder / "contract.binpb", cwd=CHECKOUT)
    )
    shutil.copy(games.get("tech").folder / "pack.toml", folder / "tech-pack.toml")
    for game in games.IDS:
        replay = ["--seed", 1, "--replay", folder / f"{game}.botfray"]
        output_of(botfray("play", game, "greedy", "random", *replay))


def keep_site(folder, scratch):
    bot = shutil.copytree(folder / "bot", scratch / "veteran")
    (bot / "bot.toml").write_text('game = "tech"\nvariants = ["duel"]')
    with Stack(scratch) as site:
        token = site.token("author", "--staff")
        version = json.loads(output_of(site.botfray(token, "submit", bot, "--wait", "--json")))
        league = {"name": "Cup", "game": "tech", "variant": "duel", "format": "single_elimination"}
        league |= {"entrants": ["author/veteran", "house/greedy", "house/random"]}
        site.request("POST", "leagues", token, json=league).raise_for_status()
        wait_for(lambda: site.get("leagues/1")["status"] == "finished", "the cup")
        wait_for(lambda: site.ladder_row("author/veteran", "tech", "duel")["matches"], "a rating")
        entry = f"versions/{version['id']}/entries/duel"
        site.request("PUT", entry, token, json={"active": False}).raise_for_status()
        wait_for(
            lambda: not any(site.get("matches", status=s)["items"] for s in ("queued", "running")),
            "calm",
        )
        output_of(site.server_command("manage", "rebuild_ratings"))
        answers = {route: site.request("GET", route).json()["items"] for route in ROUTES}
        text = json.dumps({"token": token, "entry": entry, "answers": answers})
        (folder / "site.json").write_text(text.replace(site.url, "SITE") + "\n")
    output_of(site.server_command("backup", folder / "backup.tar.gz"))
    with closing(sqlite3.connect(site.data / "botfray.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(scratch / "copy")])
    (folder / "botfray.sqlite3.gz").write_bytes(gzip.compress((scratch / "copy").read_bytes()))


if __name__ == "__main__":
    release = Path(__file__).parent.resolve() / sys.argv[1]
    keep_files(release)
    with tempfile.TemporaryDirectory() as temporary:
        keep_site(release, Path(temporary))
