"""A match's page and the home page, in a real browser."""

from dataclasses import replace

import pytest
from django.db import connections
from playwright.sync_api import expect

from botfray import games
from botfray.replays.live import LiveFeed
from botfray_arena.attempts.claims import hand_back
from botfray_arena.attempts.results import record_result
from botfray_arena.bots.house import house_version
from botfray_arena.matches.live import publish_chunk
from botfray_webui.api import live
from botfray_webui.asgi import application
from tests.rigs.arena import claim, enter, queue_rated
from tests.rigs.watching import (
    LAPTOP,
    NARROW_PHONE,
    PHONE,
    RandomMatch,
    SiteInThread,
    assert_fits,
    expect_step,
    resize,
    serious_findings,
    step_of,
)

pytestmark = pytest.mark.django_db(transaction=True)

WHOLE = 100_000


@pytest.fixture(scope="module", autouse=True)
def queries_beside_the_browser():
    """Lets Django make queries while Playwright's event loop exists."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def site(arena, page):
    served = SiteInThread(application)
    served.start()
    yield served
    page.goto("about:blank")
    served.stop()
    live._reader.submit(connections.close_all).result()


class Broadcaster:
    """Does what a worker does with one attempt at a match, as far as a test tells it to."""

    def __init__(self, match, **options):
        self.match, self._feed, self._sent, self.last = claim(match), LiveFeed(), 0, -1
        names = [str(seat.version) for seat in match.seats.all()]
        self.played = RandomMatch(match.setup(), names, **options)

    def publish(self, until):
        for step in self.played.steps[self._sent : until]:
            self._feed.add(step)
        chunk, self._sent = self._feed.take(), until
        self.last += len(chunk.steps)
        publish_chunk(self.match, chunk)

    def finish(self):
        assert record_result(self.match, self.match.setup(), self.played.result)


def queued(owner, game="tactigonium"):
    rivals = [house_version(game, "greedy")] * (games.get(game).variant().side_counts[0] - 1)
    return queue_rated(enter(owner, f"long-name-of-{game}", game), *rivals)


def watch(page, site, match):
    worker = Broadcaster(match, secret_steps=4)
    worker.publish(30)
    page.goto(site.url + match.get_absolute_url())
    expect_step(page, worker.last, worker.last)
    page.evaluate("window.wasNeverReloaded = true")
    return worker


@pytest.mark.parametrize("game", games.IDS)
def test_board_and_controls_fit_the_first_screen(game, page, site, alice):
    match = queued(alice, game)
    Broadcaster(match).finish()
    page.goto(f"{site.url}{match.get_absolute_url()}#step=50")
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    for size, least_height in ((LAPTOP, 400), (NARROW_PHONE, 260), (PHONE, 300)):
        resize(page, size)
        assert_fits(page, "h1", ".viewer-board", ".viewer-controls")
        assert page.locator(".viewer-board").bounding_box()["height"] > least_height
    page.emulate_media(color_scheme="dark" if game in games.IDS[::2] else "light")
    assert serious_findings(page) == []


def test_live_match_can_be_paused_and_catches_up_again(page, site, alice):
    worker = watch(page, site, queued(alice))
    paused_at = worker.last
    page.get_by_label("Pause").click()
    worker.publish(40)
    expect_step(page, paused_at, worker.last)
    page.wait_for_timeout(700)
    assert step_of(page) == paused_at < worker.last
    page.keyboard.press("End")
    worker.publish(50)
    expect_step(page, worker.last, worker.last)
    assert serious_findings(page) == []

    worker.finish()
    expect_step(page, 60, 60)
    expect(page.locator("h1")).to_have_text("alice/long-name-of-tactigonium wins by forfeit")
    expect(page.get_by_label("Point of view")).to_be_visible()
    assert page.evaluate("window.wasNeverReloaded")


def test_reader_who_went_back_keeps_their_position_when_the_match_ends(page, site, alice):
    worker = watch(page, site, queued(alice))
    page.get_by_label("Step", exact=True).fill("6")
    seen = page.locator(".viewer-board").inner_html()
    worker.finish()
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    assert page.locator(".viewer-board").inner_html() == seen
    assert step_of(page) == 6 + 4


def test_page_outlives_a_restart_of_the_site_and_follows_a_new_attempt(page, site, alice):
    match = queued(alice)
    worker = watch(page, site, match)
    site.stop()
    expect(page.locator(".viewer-notice")).to_contain_text("Trying again")
    worker.publish(40)
    site.start()
    expect_step(page, worker.last, worker.last)
    expect(page.locator(".viewer-notice")).to_be_empty()

    hand_back(worker.match)
    expect(page.locator(".viewer-notice")).to_contain_text("will be played again")
    again = Broadcaster(match, seed=2)
    again.publish(20)
    assert again.last < worker.last
    expect_step(page, again.last, again.last)
    again.finish()
    expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
    assert page.evaluate("window.wasNeverReloaded")


def test_empty_site_has_a_board_that_plays_and_a_picture_of_each_game(page, site):
    page.goto(site.url)
    board = page.locator("#featured")
    expect(board).to_contain_text("with random moves")
    expect(board).not_to_have_attribute("data-step", board.get_attribute("data-step"))
    page.get_by_label("Pause the board").click()
    paused_at = board.get_attribute("data-step")
    for game in games.every():
        expect(page.locator(f"#game-{game.id} [data-at]").first).to_be_attached()
        play = page.get_by_role("link", name=f"Play {game.name}", exact=True)
        expect(play).to_have_attribute("href", f"/play/?game={game.id}")
    with page.expect_response(lambda response: "botfray-refresh" in response.request.headers):
        pass
    for size, scheme in ((LAPTOP, "light"), (NARROW_PHONE, "dark")):
        resize(page, size)
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
        assert serious_findings(page) == []
    assert board.get_attribute("data-step") == paused_at
    expect(page.locator(".game-picture > svg")).to_have_count(len(games.IDS))


def test_game_with_nothing_to_draw_keeps_its_initial_and_is_not_featured(page, site, install):
    boardless = replace(games.get("tactigonium"))
    vars(boardless)["board"] = None
    install(boardless, games.get("tech"))
    page.goto(site.url)
    expect(page.locator("#featured")).to_contain_text("Tech, with random moves")
    expect(page.locator("#game-tech svg")).to_be_visible()
    expect(page.locator("#game-tactigonium .game-picture")).to_have_text("T")
    assert page.locator(".text-board").count() == 0


def test_home_page_shows_a_recent_match_which_is_still_under_reduced_motion(page, site, alice):
    match = queued(alice, "tech")
    Broadcaster(match, length=WHOLE).finish()
    page.emulate_media(reduced_motion="reduce")
    page.clock.install()
    page.goto(site.url)
    board = page.locator("#featured")
    expect(board.get_by_role("link")).to_have_attribute("href", match.get_absolute_url())
    still = board.get_attribute("data-step")
    page.clock.run_for(3000)
    assert board.get_attribute("data-step") == still
    page.get_by_label("Resume the board").click()
    expect(board).not_to_have_attribute("data-step", still)
    assert page.evaluate("document.getAnimations().length") == 0
