"""Games that are installed beside a real site, and then uninstalled."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.rigs.commands import botfray, output_of, refusal_of
from tests.rigs.plugins import Plugins
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import wait_for

SEARCHER = """
from botfray import Bot, run

class Searcher(Bot):
    def act(self, turn):
        state = turn.sample_state()
        assert state.text(turn.seat) == turn.observation.text
        return turn.rng.choice(state.spiel.legal_actions(turn.seat))

run(Searcher())
"""
IMPORTER = """
import os
import botfray_cards.game
from botfray import Bot, games, run

class Importer(Bot):
    def act(self, turn):
        assert len(games.new("cards", seed=1).hands[0]) == botfray_cards.game.HAND
        assert not os.path.exists({secret!r})
        assert not os.path.exists(os.path.dirname(botfray_cards.__file__) + "/../.env")
        return max(turn.legal_actions)

run(Importer())
"""


def submit(site, token, folder, game, source=None):
    """Uploads the game's starter, or this source in its place, and waits for its trial."""
    here = {"environment": site.environment}
    output_of(botfray("new", folder, "--game", game, **here))
    if source:
        (folder / "bot.py").write_text(source)
    login = ["--server", site.url, "--token", token]
    assert "On the ladder" in output_of(botfray("submit", folder, "--wait", *login, **here))
    return f"alice/{folder.name}"


def finished(site, **filters):
    return site.get("matches", status="finished", **filters)["items"]


def test_game_is_rated_and_drawn_and_its_results_outlast_it(make_stack, page, tmp_path):
    plugins = Plugins(tmp_path / "plugins").install_ours("pebbles").fix_seeds(5)
    site = make_stack(*ONE_SLOT, environment=plugins.environment)
    with site:
        alice = site.token("alice")
        bot = submit(site, alice, tmp_path / "mybot", "pebbles")

        def rating():
            row = site.ladder_row(bot, "pebbles", "duel")
            return row["matches"] >= 4 and row["low"] is not None and row

        row = wait_for(rating, "a rating")
        # With this seed's heap, the starter beats both house bots from either seat.
        assert finished(site, bot=bot, result="loss") == []
        assert min(row["elo"], row["live_elo"]) > 1500
        assert site.ladder_row("house/greedy", "pebbles", "duel")["elo"] == 1500
        path = f"/matches/{finished(site, bot=bot)[0]['id']}/"
        verified = botfray("replay", "verify", site.url + path, environment=plugins.environment)
        assert "Verified" in output_of(verified)
        page.goto(site.url + path)
        expect(page.locator(".viewer-board circle").first).to_be_visible()
        page.goto(f"{site.url}/games/pebbles/")
        expect(page.locator(".manual")).to_contain_text("21 to 26 pebbles")
        expect(page.locator(".commands")).to_contain_text("botfray new mybot --game pebbles")

    plugins.uninstall("botfray-pebbles")
    with site:
        page.goto(site.url + path)
        expect(page.locator(".text-board")).to_contain_text("heap: 2")
        expect(page.locator(".viewer-moves li").first).to_contain_text("takes")
        page.get_by_role("link", name="pebbles, duel").click()
        expect(page.locator("main")).to_contain_text("no longer offers this game")
        expect(page.locator("tbody tr").first).to_contain_text(bot)
        assert "Intact" in output_of(botfray("replay", "verify", site.url + path))
        assert "pebbles" not in [game["id"] for game in site.get("games")["items"]]
    assert "Traceback" not in site.output


def test_hosted_bot_imports_an_editable_game_and_a_broken_one_stops_nothing(make_stack, tmp_path):
    output_of(botfray("new-game", project := tmp_path / "cards", "--id", "cards"))
    (project / ".env").write_text("PASSWORD=1")
    plugins = Plugins(tmp_path / "plugins").install("-e", project)
    plugins.add_new_game("broken", ("HAND = 5", "import missing_library"))
    chosen = plugins.environment | NO_LADDERS | {"BOTFRAY_GAMES": "Cards, broken,tech"}
    with make_stack(*ONE_SLOT, environment=chosen) as site:
        alice = site.token("alice")
        assert [game["id"] for game in site.get("games")["items"]] == ["cards", "tech"]
        source = IMPORTER.format(secret=str(project / ".env"))
        submit(site, alice, tmp_path / "importer", "cards", source)
        home = httpx.get(site.url, timeout=60).text
        assert "botfray play cards mybot random" in home
        assert "Tactigonium" not in home

        output_of(botfray("new", tmp_path / "other", "--game", "tactigonium"))
        assert "not offered here" in refusal_of(site.botfray(alice, "submit", tmp_path / "other"))
        examined = site.server_command("doctor")
        (failure,) = [line for line in examined.stdout.splitlines() if line.startswith("FAILED")]
        assert "botfray-broken" in failure
        assert "No module named 'missing_library'" in failure
        assert examined.returncode == 1


@pytest.fixture(scope="module")
def openspiel_site(make_stack, tmp_path_factory):
    plugins = Plugins(tmp_path_factory.mktemp("openspiel")).install_ours("openspiel").fix_seeds(1)
    with make_stack(environment=plugins.environment) as site:
        site.alice = site.token("alice")
        yield site


@pytest.mark.xdist_group("openspiel")
@pytest.mark.parametrize(
    ("name", "source", "shown"),
    [
        ("chess", SEARCHER, "8 | r | n | b | q | k | b | n | r |"),
        ("connect-four", SEARCHER, "......."),
        ("leduc-poker", None, "Cards (public player_0 player_1)"),
        ("goofspiel", SEARCHER, "P0 hand: 1 2 3"),
    ],
    ids=["chess", "connect-four", "leduc-poker", "goofspiel"],
)
def test_openspiel_game_goes_from_upload_to_ladder_league_and_viewer(
    openspiel_site, page, tmp_path, name, source, shown
):
    site, game = openspiel_site, f"openspiel-{name}"
    bot = submit(site, site.alice, tmp_path / name, game, source)
    wait_for(lambda: finished(site, bot=bot, kind="ladder"), "a ladder match")
    assert site.ladder_row(bot, game, "standard")["matches"] > 0

    league = {"name": name, "game": game, "format": "round_robin"}
    league["entrants"] = [bot, "house/random"]
    made = site.request("POST", "leagues", site.alice, json=league).raise_for_status().json()
    route = f"leagues/{made['id']}"
    wait_for(lambda: site.get(route)["status"] == "finished", "the league to end")
    standings = site.botfray(site.alice, "league", "standings", made["id"], "--json")
    assert {row["bot"] for row in json.loads(output_of(standings))} == set(league["entrants"])
    matches = finished(site, league=made["id"])
    assert [match["reason"] for match in matches] == ["game over"] * 2
    assert site.get("matches", fault="any")["items"] == []
    site.retire_uploads()

    address = f"{site.url}/matches/{matches[0]['id']}/"
    assert "Verified" in output_of(
        botfray("replay", "verify", address, environment=site.environment)
    )
    page.goto(address)
    expect(page.locator(".text-board")).to_contain_text(shown)
    if name == "leduc-poker":
        page.goto(f"{address}#step=0&as=1")
        expect(page.locator(".text-board")).to_contain_text("[Observer: 1][Private: ")
        expect(page.locator(".text-board")).not_to_contain_text(shown)
