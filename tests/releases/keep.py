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
from datetime import UTC, datetime
from pathlib import Path

from botfray import games
from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.stack import NO_LADDERS, Stack
from tests.rigs.waiting import wait_for

ROUTES = ["bots", "matches?status=finished", "ladders/tech/duel", "leagues/1/standings"]
# What only the author, who also runs a private contest, may read.
OWN_ROUTES = ["teams", "webhooks", "contests", "leagues/2/standings"]
OWN_ROUTES += [f"contests/algo/{each}" for each in ("members", "teams", "announcements")]
GRADES = "contests/algo/grades.csv"


def keep_files(folder):
    output_of(
        run("buf", "build", "--exclude-source-info", "-o", folder / "contract.binpb", cwd=CHECKOUT)
    )
    shutil.copy(games.get("tech").folder / "pack.toml", folder / "tech-pack.toml")
    for game in games.IDS:
        replay = ["--seed", 1, "--replay", folder / f"{game}.botfray"]
        output_of(botfray("play", game, "greedy", "random", *replay))


def hold_contest(site, token, bot):
    """Takes a private contest from its roster to its grades, with an extension and a team."""

    def send(method, route, who=token, **options):
        return site.request(method, route, who, **options).raise_for_status().json()

    student = site.token("student")
    contest = {"slug": "algo", "name": "Algorithms", "game": "tech", "variant": "duel"}
    send("POST", "contests", json=contest | {"closes_at": "2199-01-01T12:00"})
    roster = "id,name,username,email,team\n007,Zoë,student,,Red\n008,Sam,,sam@example.org,Blue\n"
    send("POST", "contests/algo/roster", files={"file": roster.encode()})
    send("POST", "contests/algo/announcements", json={"text": "Good **luck**."})
    output_of(site.botfray(student, "submit", bot, "--contest", "algo", "--wait"))
    version = send("GET", "me/bots", student)["items"][0]["version"]
    grading = {"name": "Grading", "contest": "algo", "format": "gauntlet", "best_of": 2}
    grading |= {"baselines": ["house/random"], "schedule": {"deadline": True}}
    send("POST", "leagues", json=grading)
    send("POST", "contests/algo/extensions", json={"team": "Blue", "until": "2199-02-01T12:00"})
    send("PATCH", "contests/algo", json={"closes_at": datetime.now(UTC).isoformat()})
    wait_for(lambda: send("GET", "leagues/2")["status"] == "finished", "the grading")
    assert f"{version}," in site.request("GET", GRADES, token).text
    send("POST", "teams", json={"name": "Night Owls"})
    # Nothing ever calls it, since the team is in no league.
    send(
        "POST",
        "webhooks",
        json={"url": "https://hooks.test/a", "owner": "night-owls", "kinds": ["champion"]},
    )


def keep_site(folder, scratch):
    bot = shutil.copytree(folder / "bot", scratch / "veteran")
    (bot / "bot.toml").write_text('game = "tech"\nvariants = ["duel"]\n[params]\nplayouts = 2')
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
    # With no ladders, the contest's bot plays only its trial and its grading.
    with Stack(scratch, environment=NO_LADDERS | {"BOTFRAY_DEADLINE_GRACE_SECONDS": "1"}) as site:
        hold_contest(site, token, bot)
        output_of(site.server_command("manage", "rebuild_ratings"))
        kept = {"token": token, "entry": entry, "grades": site.request("GET", GRADES, token).text}
        kept["answers"] = {route: site.get(route)["items"] for route in ROUTES}
        kept["own_answers"] = {route: site.get(route, token)["items"] for route in OWN_ROUTES}
        text = json.dumps(kept)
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
