"""An organiser and a spectator on one site, in a real browser, with an accessibility check."""

import json
import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from botfray import games
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.stack import NO_LADDERS
from tests.rigs.waiting import wait_for

pytestmark = [pytest.mark.xdist_group("spectating"), pytest.mark.timeout(900)]

AWKWARD = "=1+1 <script>alert(1)</script> \"é' 漢字"


@pytest.fixture(scope="module")
def site(make_stack):
    with make_stack(environment=NO_LADDERS) as running:
        running.alice = running.token("alice", "--staff")
        yield running


def assert_accessible(page):
    """At desktop width in the light, and at phone width in the dark."""
    for width, scheme in ((1200, "light"), (360, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        findings = [
            (page.url, scheme, found["id"], found["nodes"][0]["html"][:200])
            for found in Axe().run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
        assert findings == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url


def sign_up(page, site, name):
    page.goto(f"{site.url}/accounts/signup/")
    assert_accessible(page)
    page.get_by_label("Username").fill(name)
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", "a long pass phrase")
    page.get_by_role("button", name="Sign Up").click()
    page.wait_for_url("**/bots/")


def test_create_a_league_and_follow_its_bracket_to_a_replay(site, page):
    sign_up(page, site, "olga")
    page.goto(f"{site.url}/leagues/new/")
    assert_accessible(page)
    page.fill("[name=name]", AWKWARD)
    page.locator("select[name$=format]").first.select_option("single_elimination")
    page.fill("[name=entrants]", "house/greedy\nhouse/random")
    page.get_by_role("button", name="Create the league").click()
    expect(page.locator("h1")).to_contain_text(AWKWARD)
    expect(page.locator(".champion")).to_contain_text("house/")
    assert_accessible(page)
    page.locator(".bracket .tie").first.click()
    page.locator(".match-id").first.click()
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")

    for path in (
        *("", "ladders/", "ladders/tactigonium/classic/", "games/tactigonium/", "leagues/"),
        *("matches/?game=tactigonium", "queue/", "bots/house/greedy/tactigonium/", "upload/"),
        *("tokens/", "docs/bots.md"),
    ):
        page.goto(f"{site.url}/{path}")
        assert_accessible(page)


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_replay_of_each_game_can_be_scrubbed_and_linked_to(game, site, page):
    cup = {"name": "Cup", "game": game.id, "format": "round_robin", "best_of": 1}
    cup["entrants"] = ["house/greedy", "house/random"]
    league = site.request("POST", "leagues", site.alice, json=cup).json()["id"]
    played = wait_for(
        lambda: site.get("matches", league=league, status="finished")["items"], "a match"
    )
    page.goto(f"{site.url}/matches/{played[0]['id']}/")
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    opening = page.locator(".viewer-board").inner_html()
    page.get_by_label("Step", exact=True).fill("18")
    page.get_by_label("Point of view").select_option("1")
    page.wait_for_url("**/#step=18&as=1")
    later = page.locator(".viewer-board").inner_html()
    assert later != opening
    page.reload()
    expect(page.locator(".viewer-controls output")).to_contain_text("18 /")
    assert page.locator(".viewer-board").inner_html() == later
    assert_accessible(page)
    page.get_by_label("Play", exact=True).click()
    expect(page.locator(".viewer-controls output")).not_to_contain_text("18 /")


def test_live_match_shows_only_what_is_public_and_turns_into_its_replay(site, page, tmp_path):
    slow = "time.sleep(0.5 * (16 < self.decisions < 60))\nif self.decisions == 60: 1 / 0"
    bot = write_bot(tmp_path / "slow", bot_source(act=slow))
    output_of(site.botfray(site.alice, "submit", bot, "--game", "tactigonium"))
    match = site.get("matches", bot="alice/slow")["items"][0]["id"]
    page.goto(f"{site.url}/matches/{match}/")
    expect(page.locator("#viewer")).to_have_attribute("data-live", "true")
    moves = page.locator(".viewer-moves li")
    expect(moves.nth(moves.count() + 2)).to_be_attached()
    expect(page.get_by_label("Point of view")).to_be_hidden()

    stream = httpx.get(f"{site.url}/api/v1/matches/{match}/live", timeout=120).text
    steps = [step for data in re.findall(r"data: (\[.*)", stream) for step in json.loads(data)]
    assert {audience for step in steps for audience, _ in step["frames"] + step["events"]} == {2}
    assert stream.endswith("event: end\ndata: {}\n\n")

    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    expect(page.get_by_label("Point of view")).to_be_visible()
