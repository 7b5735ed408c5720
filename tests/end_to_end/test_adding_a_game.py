"""Follows docs/adding-a-game.md on a copy of the engine, and changes nothing else."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.rigs.commands import CHECKOUT, botfray, output_of, run
from tests.rigs.stack import ONE_SLOT
from tests.rigs.waiting import wait_for

GAME = CHECKOUT / "tests/fifth_game"


@pytest.fixture
def with_pebbles(tmp_path):
    """The environment in which every command has the copy."""
    engine, protos = tmp_path / "engine", tmp_path / "proto"
    package = shutil.copytree(CHECKOUT / "engine/botfray", engine / "botfray")
    shutil.copytree(GAME / "pebbles", package / "games/pebbles")
    shutil.copy(GAME / "pebbles.js", package / "viewer/static/boards")
    (protos / "botfray/v1").mkdir(parents=True)
    proto = shutil.copy(GAME / "pebbles.proto", protos / "botfray/v1")
    output_of(
        run("python", "-m", "grpc_tools.protoc", f"-I{protos}", f"--python_out={engine}", proto)
    )
    registry = package / "games/__init__.py"
    registry.write_text(registry.read_text().replace('"tag-raid",', '"tag-raid", "pebbles",'))
    return {"PYTHONPATH": str(engine)}


def test_fifth_game_is_played_rated_and_drawn(with_pebbles, make_stack, page, tmp_path):
    here = {"environment": with_pebbles, "cwd": tmp_path}
    output_of(botfray("new", "mybot", "--game", "pebbles", **here))
    play = ["play", "pebbles", "mybot", "greedy", "--seed", "1", "--json"]
    result = json.loads(output_of(botfray(*play, **here)))
    assert (result["ranks"], result["reason"], result["faults"]) == ([1, 2], "last pebble", [])
    with make_stack(*ONE_SLOT, environment=with_pebbles) as site:
        login = ["--server", site.url, "--token", site.token("alice")]
        assert "On the ladder" in output_of(botfray("submit", "mybot", "--wait", *login, **here))

        def row():
            return site.ladder_row("alice/mybot", "pebbles", "duel")

        # It loses with some heaps, so its first few results prove nothing.
        wait_for(lambda: row()["low"] is not None and row()["live_elo"] > 1500, "it to climb")
        match = site.get("matches", game="pebbles", status="finished")["items"][0]
        address = f"{site.url}/matches/{match['id']}/"
        assert "Verified" in output_of(botfray("replay", "verify", address, **here))
        page.goto(address)
        expect(
            page.get_by_role("img", name="pebbles").first.locator("circle").first
        ).to_be_visible()
        assert page.goto(f"{site.url}/games/pebbles/").ok
