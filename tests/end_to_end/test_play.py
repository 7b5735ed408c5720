"""People play on a real site that has one slot."""

import random
import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.forms import csrf_field
from tests.rigs.seats import Chair
from tests.rigs.stack import NO_LADDERS, ONE_SLOT, is_alive
from tests.rigs.waiting import wait_for

pytestmark = [pytest.mark.database, pytest.mark.xdist_group("play")]

SHORT_LEASE = {"BOTFRAY_LEASE_SECONDS": "15", "BOTFRAY_RETRY_SECONDS": "0"}


@pytest.fixture(scope="module")
def site(make_stack):
    with make_stack(*ONE_SLOT, environment=NO_LADDERS | SHORT_LEASE) as stack:
        yield stack
    assert "Traceback" not in stack.output


@pytest.fixture
def client(site):
    with httpx.Client(base_url=site.url, timeout=60) as each:
        yield each


def sit(client, page, seat=0):
    """Starts a match against the first opponent that a page offers."""
    offer = client.get(page)
    entry = re.search(r'name="entry" value="(\d+)"', offer.text)[1]
    started = client.post("/play/start", data={"entry": entry, "seat": seat} | csrf_field(offer))
    client.get(started.headers["Location"]).raise_for_status()
    chair = Chair(client, started.headers["Location"])
    chair.match = int(chair.address.split("/")[-2])
    return chair


def replay_of(chair):
    return Replay(chair.client.get(f"/api/v1/matches/{chair.match}/replay").content)


def referees(site):
    def is_referee(process):
        return is_alive(process) and "botfray_workers.human_matches" in process.cmdline()

    return [each for each in site.role("worker").children(recursive=True) if is_referee(each)]


def test_a_thinking_person_holds_up_no_trial_and_then_plays_that_bot(site, client, tmp_path):
    thinker = sit(client, "/play/?game=tag-raid")
    turn = thinker.turn()
    source = bot_source("print('in a sandbox:', not os.path.exists(DATA))", f"DATA = '{site.data}'")
    token = site.token("alice")
    submit = ("submit", write_bot(tmp_path / "mine", source), "--game", "tactigonium", "--wait")
    output_of(site.botfray(token, *submit))
    assert thinker.turn() == turn

    form = {"username": "bob", "password1": "a long phrase", "password2": "a long phrase"}
    client.post("/accounts/signup/", data=form | csrf_field(client.get("/accounts/signup/")))
    link = re.search(r'href="(/play/\?entry=\d+)"', client.get("/bots/alice/mine/").text)[1]
    chair = sit(client, link, seat=1)
    assert thinker.ending()["text"] == "You resigned."
    chair.play(random.Random(1), decisions=13)
    chair.send("resign")
    chair.ending()
    chair.assert_saw_just_its_view(replay_of(chair), 1)
    logs = site.request("GET", f"matches/{chair.match}/logs", token)
    assert ("in a sandbox: True" in logs.text, "in a sandbox: False" in logs.text) == (True, False)
    assert "in a sandbox" not in client.get(f"/matches/{chair.match}/").text


@pytest.mark.parametrize("what", ["its process is killed", "the worker is restarted"])
def test_a_match_goes_on_where_it_was_when(what, site, client):
    wait_for(lambda: not referees(site), "earlier matches to end")
    chair, rng = sit(client, "/play/?game=tech&variant=duel"), random.Random(2)
    chair.play(rng, decisions=3)
    before, seen = chair.turn(), len(chair.steps)
    (referee,) = referees(site)
    if what == "its process is killed":
        referee.kill()
    else:
        site.role("worker").terminate()
    chair.answered = before["id"]
    assert (chair.turn()["actions"], len(chair.steps)) == (before["actions"], seen)
    assert chair.send("play", before, actions=[before["actions"][0]["action"]])
    wait_for(lambda: not is_alive(referee), "the first referee to end")
    chair.play(rng)
    replay = replay_of(chair)
    assert (verify(replay).rerun, list(replay.ending.faults)) == (True, [])
    chair.assert_saw_just_its_view(replay, 0)


def test_an_absent_person_loses_and_the_next_gets_the_board(make_stack):
    limits = {"BOTFRAY_HUMAN_MATCHES": "1", "BOTFRAY_HUMAN_IDLE_SECONDS": "20"}
    with (
        make_stack(*ONE_SLOT, environment=NO_LADDERS | limits) as site,
        httpx.Client(base_url=site.url, timeout=60) as one,
        httpx.Client(base_url=site.url, timeout=60) as other,
    ):
        form = {"username": "bob", "password1": "a long phrase", "password2": "a long phrase"}
        other.post("/accounts/signup/", data=form | csrf_field(other.get("/accounts/signup/")))
        absent = sit(one, "/play/")
        absent.turn()
        waiting = sit(other, "/play/")
        assert "number 1 in the queue" in waiting.look()["waiting"]
        assert waiting.turn()
        assert absent.look()["ending"]["text"] == "You lose. You made no move for 20 s."


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [each["id"] for each in found if each["impact"] in ("serious", "critical")]


def test_a_visitor_plays_by_keyboard_in_two_tabs_and_resigns(site, page):
    page.goto(f"{site.url}/games/tactigonium/")
    page.get_by_role("link", name="Play it yourself").click()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_role("button", name="Set up for me").click()
    status, due = page.locator(".play-status"), page.locator("[data-due]")
    expect(status).to_have_text("Your move")
    turn = due.get_attribute("data-due")
    page.reload()
    assert due.get_attribute("data-due") == turn

    page.get_by_role("button", name="Hint").click()
    page.get_by_role("button", name="Play the hint").wait_for()
    page.get_by_text("All actions, in words").press("Enter")
    assert serious_findings(page) == []
    stale = page.context.new_page()
    stale.goto(page.url)
    stale.get_by_text("All actions, in words").click()
    stale.locator("[data-due]").wait_for()
    stale.route("**/state?*", lambda _route: None)  # It hears no more, as a sleeping tab would.
    page.get_by_role("listbox", name="Actions").press("ArrowDown")
    page.keyboard.press("Enter")
    page.locator(f"[data-due]:not([data-due='{turn}'])").wait_for()
    expect(page.get_by_role("listbox", name="Actions")).to_be_focused()
    stale.get_by_role("button", name="Play this action").click()
    expect(stale.get_by_role("alert")).to_have_text("That turn is over.")

    page.get_by_role("button", name="Resign").click()
    page.get_by_role("button", name="Sure?").click()
    expect(status).to_have_text("You resigned.")
    page.get_by_role("link", name="Watch the replay").click()
    page.locator("#viewer[data-loaded]").wait_for()


@pytest.mark.parametrize("game", ["tactigonium", "tech", "tactical-tech", "tag-raid"])
def test_board_and_buttons_fit_the_first_screen(game, site, page):
    page.goto(f"{site.url}/play/?game={game}")
    page.get_by_role("button", name="Play", exact=True).click()
    page.locator("[data-due]").wait_for()
    for width, height in [(1366, 768), (360, 640)]:
        page.set_viewport_size({"width": width, "height": height})
        for part in (".viewer-board", ".play-top"):
            box = page.locator(part).bounding_box()
            assert box["y"] + box["height"] <= height, (part, width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="Resign").dblclick()
    page.locator("[data-ended]").wait_for()
