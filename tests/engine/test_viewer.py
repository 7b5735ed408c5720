"""The self-contained viewer, in a real browser."""

import json
from base64 import b64encode
from dataclasses import replace

import pytest
from google.protobuf.json_format import MessageToDict
from playwright.sync_api import expect

from botfray import games, registry
from botfray.replays.reader import Replay
from botfray.replays.viewing import chunk_json, match_json, standalone_page
from tests.rigs.bots import RANDOM, play

AWKWARD_NAME = "</script><img src=x onerror=alert(1)>\"'é漢"

DECODE = """async ([match, name, messages]) => {
    const { decode } = await import("viewer/protobuf.js");
    return messages.map((message) => decode(match.schema, name, message));
}"""
FIRST_CHUNK_ONLY = """async ([match, first]) => {
    const root = document.body.appendChild(document.createElement("div"));
    const loadChunk = (index) => (index === 0 ? first : new Promise(() => {}));
    const { showReplay } = await import("viewer/viewer.js");
    showReplay(root, { board: await import("viewer/board.js"), match, loadChunk });
    await new Promise((wake) => setTimeout(wake));
    return [root.querySelectorAll(".viewer-board svg").length, root.dataset.loaded ?? null];
}"""
SCRUB = """(stride) => {
    const slider = document.querySelector("input[type=range]"), pictures = new Set();
    for (let step = 0; step <= Number(slider.max); step += stride) {
        slider.value = step;
        slider.dispatchEvent(new Event("input"));
        pictures.add(document.querySelector(".viewer-board").innerHTML);
    }
    return [...pictures];
}"""


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_every_game_can_be_scrubbed_from_every_point_of_view(game, page, tmp_path):
    players = [replace(RANDOM, name=AWKWARD_NAME), *[RANDOM] * (game.setup().seats - 1)]
    replay = Replay(play(*players, game=game.id).replay)
    steps = list(replay.steps())
    (tmp_path / "replay.html").write_text(standalone_page(replay), encoding="utf-8")
    page.goto(f"{(tmp_path / 'replay.html').as_uri()}#step=9")
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    expect(page.locator("output")).to_have_text(f"9 / {len(steps) - 1}")
    expect(page.locator("h1")).to_contain_text(AWKWARD_NAME)
    assert page.locator("img").count() == 0

    for viewer in (games.EVERYTHING, games.SPECTATOR, 0):
        page.get_by_label("Point of view").select_option(str(viewer))
        pictures = page.evaluate(SCRUB, max(1, len(steps) // 25))
        assert len(pictures) > 10
        assert not any("undefined" in each or "NaN" in each for each in pictures)
    page.get_by_label("Last step").click()
    expect(page.locator(".viewer-now")).to_contain_text(match_json(replay)["result"])

    # The first frame does not wait for the rest.
    endless = match_json(replay) | {"chunks": 2}
    first = json.loads(json.dumps(chunk_json(replay.chunk(0))))
    boards, is_loaded = page.evaluate(FIRST_CHUNK_ONLY, [endless, first])
    assert (boards > 0, is_loaded) == (True, None)

    # The browser's decoder agrees with protobuf's own.
    match, kinds = match_json(replay), registry.messages_of(game.id)
    frames = [step.frame(games.EVERYTHING) for step in steps[:: max(1, len(steps) // 20)]]
    events = [event for step in steps for _, event in step.events][:300]
    for name, kind, messages in (
        ("observation", kinds.observation, frames),
        ("event", kinds.event, events),
    ):
        texts = [b64encode(message).decode() for message in messages]
        assert page.evaluate(DECODE, [match, match[name], texts]) == [
            MessageToDict(kind.FromString(message), True, preserving_proto_field_name=True)
            for message in messages
        ]
