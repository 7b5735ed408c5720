"""Each game's starter, through upload, Celery and the sandbox in every variant, to a rating."""

import json
import re

import httpx
import pytest

from botfray import games
from tests.rigs.commands import botfray, output_of
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.xdist_group("games")


@pytest.fixture(scope="module")
def site(make_stack):
    with make_stack(environment=NO_LADDERS) as running:
        running.alice = running.token("alice", "--staff")
        yield running


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_starter_plays_every_variant_and_is_rated(game, site, tmp_path):
    folder, variants = tmp_path / game.id, [variant.id for variant in game.variants]
    output_of(botfray("new", folder, "--game", game.id))
    manifest = folder / "bot.toml"
    manifest.write_text(re.sub("variants = .*", f"variants = {variants}", manifest.read_text()))
    entries = json.loads(output_of(site.botfray(site.alice, "submit", folder, "--wait", "--json")))
    for entry, variant in zip(entries["entries"], game.variants, strict=True):
        match = site.get(f"matches/{entry['trial']}")
        assert (entry["variant"], entry["status"], match["faults"]) == (variant.id, "active", [])
        assert len(match["ranks"]) in variant.seats
        assert httpx.get(f"{site.url}/matches/{match['id']}/", timeout=60).status_code == 200

    bot = f"alice/{game.id}"
    league = {"name": "Rated", "game": game.id, "format": "round_robin", "rated": True}
    league |= {"entrants": [bot, "house/random"], "best_of": 1}
    site.request("POST", "leagues", site.alice, json=league).raise_for_status()
    wait_for(lambda: site.ladder_row(bot, game.id, variants[0])["matches"], "a rating")
    assert site.get("matches", fault="any")["items"] == []
