"""Each game's starter, through upload, Celery, the sandbox and a ladder, in every variant."""

import json
import re

import httpx
import pytest

from botfray import games
from tests.rigs.commands import botfray, output_of
from tests.rigs.plugins import Plugins
from tests.rigs.waiting import wait_for

# Otherwise the test would wait, by the luck of the pairing, for house bots to play each other.
LEAVE_ONLY_THE_ANCHOR = "Entry.objects.exclude(bot__name='greedy').update(status='retired')"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_starter_is_rated_by_the_ladder_of_every_variant(game, make_stack, tmp_path):
    folder, variants = tmp_path / "starter", [variant.id for variant in game.variants]
    output_of(botfray("new", folder, "--game", game.id))
    manifest = folder / "bot.toml"
    manifest.write_text(re.sub("variants = .*", f"variants = {variants}", manifest.read_text()))
    with make_stack(environment=Plugins(tmp_path / "seeded").fix_seeds(1).environment) as site:
        alice = site.token("alice")
        output_of(site.server_command("manage", "shell", "--command", LEAVE_ONLY_THE_ANCHOR))
        version = json.loads(output_of(site.botfray(alice, "submit", folder, "--wait", "--json")))
        statuses = {entry["variant"]: entry["status"] for entry in version["entries"]}
        assert statuses == dict.fromkeys(variants, "active")
        for variant in game.variants:
            wanted = {"bot": "alice/starter", "variant": variant.id, "kind": "ladder"}
            match = wait_for(
                lambda wanted=wanted: site.get("matches", status="finished", **wanted)["items"],
                f"a match of {variant.id}",
                seconds=600,
            )[0]
            assert len(match["ranks"]) in variant.seats
            assert len({p["side"] for p in match["players"] if p["bot"] == "alice/starter"}) == 1
            assert site.ladder_row("alice/starter", game.id, variant.id)["matches"] > 0
            assert httpx.get(f"{site.url}/matches/{match['id']}/", timeout=60).status_code == 200
        assert site.get("matches", fault="any")["items"] == []
