"""A league from its file to its champion, through the real stack."""

import json
import re

import pytest
from playwright.sync_api import expect

from botfray import games
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import CHECKOUT, botfray, output_of, refusal_of
from tests.rigs.stack import NO_LADDERS

LEAGUE = """
name = "Coupe de No\u00ebl"
game = "tech"
variant = "duel"
pack = "mine.toml"
entrants = ["house/greedy", "house/random", "bob/mybot"]
seeding = "manual"
format = "single_elimination"
schedule = { at = 2100-03-01T12:00:00, timezone = "Europe/Paris" }
"""


@pytest.mark.database
def test_a_cup_with_its_own_data_pack_fills_its_bracket_in(make_stack, page, tmp_path):
    pack = (games.get("tech").folder / "pack.toml").read_text()
    (tmp_path / "mine.toml").write_text(pack.replace("line_points = 3", "line_points = 5"))
    (tmp_path / "cup.toml").write_text(LEAGUE, encoding="utf-16", newline="\r\n")
    manual = re.search(r"```toml\n(.*?)```", (CHECKOUT / "docs/leagues.md").read_text(), re.S)
    (tmp_path / "manual.toml").write_text(manual[1])
    bot = write_bot(tmp_path / "mybot", bot_source())
    (bot / "bot.toml").write_text('game = "tech"\nvariants = ["duel"]')
    with make_stack(environment=NO_LADDERS) as site:
        alice, bob = site.token("alice"), site.token("bob")

        def league(token, *arguments):
            return site.botfray(token, "league", *arguments)

        tried = output_of(league(alice, "create", tmp_path / "manual.toml", "--dry-run"))
        assert len(re.findall(r"Fri \S+ 19:00 E[SD]T", tried)) == 5
        assert "no bot 'bob/mybot'" in refusal_of(league(alice, "create", tmp_path / "cup.toml"))
        output_of(site.botfray(bob, "submit", bot, "--wait"))
        cup = json.loads(output_of(league(alice, "create", tmp_path / "cup.toml", "--json")))
        assert cup["next_starts"] == ["2100-03-01T11:00:00Z"]
        entered = output_of(league(bob, "enter", cup["id"], "bob/mybot"))
        assert entered == "bob/mybot is entered. It plays from season 1.\n"
        site_and_ascii = {"BOTFRAY_SERVER": site.url, "PYTHONIOENCODING": "ascii"}
        started = botfray(
            "league", "start", cup["id"], "--token", alice, environment=site_and_ascii
        )
        assert output_of(started) == "Coupe de No\\xebl is running.\n"

        page.goto(cup["url"])
        # The page keeps itself up to date.
        expect(page.locator(".bracket .tie.decided")).to_have_count(2)
        rows = json.loads(output_of(league(bob, "standings", cup["id"], "--json")))
        assert [row["rank"] for row in rows] == [1, 2, 3]
        expect(page.locator(".champion")).to_contain_text(rows[0]["bot"])
        page.locator(".bracket .tie").first.click()
        expect(page.locator(".matches li").first).to_contain_text("bob/mybot")

        match = site.get("matches", league=cup["id"], bot="bob/mybot")["items"][-1]
        replay = Replay(site.request("GET", f"matches/{match['id']}/replay").content)
        assert (match["faults"], verify(replay).rerun) == ([], True)
        assert json.loads(replay.header.setup.pack_json)["line_points"] == 5

        shown = output_of(league(alice, "void", cup["id"], match["id"], "--dry-run"))
        assert shown.startswith(f"Match {match['id']} is played again.")
        assert not site.get(f"matches/{match['id']}")["void"]
        champion = rows[0]["bot"]
        output_of(league(alice, "disqualify", cup["id"], champion))
        assert f"{champion} (disqualified)" in output_of(
            league(bob, "standings", cup["id"], "--stage", 1)
        )
        assert f"The title goes to {champion}@" in output_of(
            league(alice, "reinstate", cup["id"], champion)
        )
