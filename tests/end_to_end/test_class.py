"""A small class on a closed site, from its roster to its grades, by the command line."""

import colorsys
import csv
import inspect
import json
import zipfile
from datetime import UTC, datetime

import httpx
import pytest

from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

CONTEST = """
slug = "algo"
name = "Algorithms"
game = "tactigonium"
team_size = 2
closes_at = 2199-01-01 12:00:00
rules = "Write your own bot."
"""
GRADING = """
name = "Grading"
contest = "algo"
format = "gauntlet"
baselines = ["algo.organisers/pushover", "house/random"]
pass_marks = [100, 0]
best_of = 2
schedule = { deadline = true }
"""
ROSTER = (
    "Algorithms, spring term;;;\r\n\r\nID;Name;E-Mail;Team\r\n01;Student A; A@Example.org ;Red\r\n"
    "02;=Student B;b@example.org;red\r\n;;;\r\n03;\u00c9tudiante C;c@example.org;blue\r\n"
    "04;Student D;d@example.org;green\r\n05;Student E;e@example.org;\r\n"
)
# The results are fixed by who resigns first, so no grade rests on luck.
PLAYS = bot_source(before=inspect.getsource(colorsys.rgb_to_hls))
GIVES_UP = bot_source(act="return RESIGN")
PUSHOVER = bot_source(act="if self.decisions == 2: return RESIGN")


@pytest.mark.database
def test_a_class_from_roster_to_grades(make_stack, tmp_path):
    closed = {"BOTFRAY_REQUIRE_LOGIN": "true", "BOTFRAY_DEADLINE_GRACE_SECONDS": "1"}
    with make_stack(environment=NO_LADDERS | closed) as site:
        teacher, outsider = site.token("teacher"), site.token("outsider")

        def file(name, text, encoding="utf-8"):
            (tmp_path / name).write_bytes(text.encode(encoding))
            return tmp_path / name

        def contest(*arguments):
            return output_of(site.botfray(teacher, "contest", *arguments))

        def submit(token, name, source):
            bot = write_bot(tmp_path / token[3:12] / name, source)
            return site.botfray(token, "submit", bot, "--contest", "algo", "--wait")

        def grades():
            text = site.request("GET", "contests/algo/grades.csv", teacher).text
            return {row["id"]: row for row in csv.DictReader(text.splitlines())}

        assert "Algorithms is private" in contest("create", file("algo.toml", CONTEST))
        roster = file("roster.csv", ROSTER, "cp1252")
        assert "It would invite 5. Nothing was changed." in contest(
            "roster", "algo", roster, "--dry-run"
        )
        assert "Imported: invite 5." in contest("roster", "algo", roster)
        assert "Imported: keep 5." in contest("roster", "algo", roster)
        students = {}
        for row in list(csv.DictReader(contest("links", "algo").splitlines()))[:4]:
            token = students[row["email"][0]] = site.token(row["email"][0])
            code = {"code": row["link"].split("/")[-2]}
            site.request("POST", "contests/algo/join", token, json=code).raise_for_status()

        output_of(submit(teacher, "pushover", PUSHOVER))
        made = site.botfray(teacher, "league", "create", file("grading.toml", GRADING), "--json")
        league = json.loads(output_of(made))["id"]
        output_of(submit(students["a"], "mybot", GIVES_UP))
        assert "algo.red/mybot@2" in output_of(submit(students["b"], "mybot", PLAYS))
        output_of(submit(students["c"], "mybot", GIVES_UP))
        status = output_of(site.botfray(students["a"], "status"))
        assert status.startswith("algo.red/mybot@2 in ")
        assert "no bot on" in output_of(site.botfray(outsider, "status"))
        assert "no contest 'algo'" in submit(outsider, "mybot", PLAYS).stderr

        # The deadline comes, and one team has an extension.
        now = {"closes_at": datetime.now(UTC).isoformat()}
        contest("extend", "algo", "d@example.org", "2199-01-02 12:00")
        site.request("PATCH", "contests/algo", teacher, json=now).raise_for_status()
        assert "frozen" in submit(students["c"], "mybot", PLAYS).stderr
        wait_for(
            lambda: {grades()[n]["status"] for n in ("01", "03")} == {"graded"}, "the gauntlet"
        )
        assert site.get("matches", students["d"], league=league)["items"] == []
        output_of(submit(students["d"], "mybot", PLAYS))
        ended = {"team": "green", "until": None}
        site.request("POST", "contests/algo/extensions", teacher, json=ended).raise_for_status()
        wait_for(
            lambda: len(site.get("matches", students["d"], league=league)["items"]) == 12,
            "the seeds to be shown",
        )

        rows = list(csv.DictReader(contest("grades", "algo").splitlines()))
        columns = ["id", "name", "team", "version", "uploaded_by", "status"]
        columns += ["algo.organisers/pushover score", "baselines passed"]
        assert [[row[each] for each in columns] for row in rows] == [
            ["01", "Student A", "Red", "algo.red/mybot@2", "b", "graded", "100", "2"],
            ["02", "'=Student B", "Red", "algo.red/mybot@2", "b", "graded", "100", "2"],
            ["03", "\u00c9tudiante C", "blue", "algo.blue/mybot@1", "c", "graded", "0", "1"],
            ["04", "Student D", "green", "algo.green/mybot@1", "d", "graded", "100", "2"],
            ["05", "Student E", "", "", "", "not joined", "", "0"],
        ]
        contest("sources", "algo", "--output", tmp_path / "sources.zip")
        with zipfile.ZipFile(tmp_path / "sources.zip") as sources:
            frozen = [sources.read(f"{team}/bot.py").decode() for team in ("red", "blue", "green")]
        assert frozen == [PLAYS, GIVES_UP, PLAYS]

        site.request("POST", "contests/algo/similarity", teacher).raise_for_status()
        [alike] = wait_for(
            lambda: site.get("contests/algo/similarity/pairs", teacher)["items"], "a pair"
        )
        assert ["algo.red/" in str(alike), "algo.green/" in str(alike)] == [True, True]

        # Every team met the same seeds, and only the class can see them.
        played = site.get("matches", students["a"], league=league)["items"]
        assert len({match["seed"] for match in played}) == 2
        match = played[0]["id"]
        assert Replay(site.request("GET", f"matches/{match}/replay", students["a"]).content).ending
        page = f"{site.url}/matches/{match}/"
        output_of(
            site.botfray(students["a"], "replay", "view", page, "--output", tmp_path / "a.html")
        )
        assert "algo.red/mybot" in output_of(
            site.botfray(students["a"], "league", "standings", league, "--season", 1)
        )
        for route in ("", "/replay", "/live"):
            answers = [
                site.request("GET", f"matches/{match}{route}", each)
                for each in (None, outsider, students["a"])
            ]
            assert [answer.status_code for answer in answers] == [401, 404, 200]
        assert [httpx.get(site.url + path).status_code for path in ("/", "/healthz")] == [302, 200]
    assert "Traceback" not in site.output
