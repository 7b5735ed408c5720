"""Pages that keep themselves up to date, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from botfray_arena.leagues.actions import pause_league
from botfray_arena.models import Build
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.leagues import make_league

PATIENCE = {"timeout": 60_000}


@pytest.fixture(scope="module", autouse=True)
def queries_beside_the_browser():
    """Lets Django make queries while Playwright's event loop exists."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def open_page(live_server, page, visitor, alice):
    """Opens a page as alice."""
    session = visitor(alice).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    yield lambda path: page.goto(live_server.url + path)
    page.goto("about:blank")


def test_page_goes_on_updating_around_a_log_that_is_being_read(
    page, open_page, alice, greedy, settings
):
    settings.BOTFRAY_FAULTS_TO_BENCH = 1
    version = enter(alice)
    Build.objects.create(version=version, status="succeeded", attempt=1, log="a warning\n" * 200)
    open_page(version.bot.get_absolute_url())
    page.get_by_text("Build log").click()
    log = page.locator("#v1 details pre")
    page.keyboard.press("Tab")
    log.evaluate(
        "log => { log.scrollTop = 300; getSelection().setBaseAndExtent(log.firstChild, 2, "
        "log.firstChild, 9); }"
    )

    finish(queue_rated(version, greedy), faulty=[0], log="Traceback")
    expect(page.locator("#v1 .tail")).to_have_text("Traceback of seat 0", **PATIENCE)
    expect(page.locator("#notices")).to_contain_text("is benched")
    enter(alice)
    expect(page.locator("#v2")).to_contain_text("On the ladder", **PATIENCE)
    expect(page.locator("#notices")).not_to_contain_text("is benched")

    expect(log).to_be_visible()
    expect(log).to_be_focused()
    assert log.evaluate("log => [log.scrollTop, String(getSelection())]") == [300, "warning"]
    updated = page.locator("#live").text_content()
    page.reload()
    assert without_times(updated) == without_times(page.locator("#live").text_content())


def without_times(text):
    return re.sub(r"\b(now|\w+\s(second|minute)s? ago)", "", text)


def test_open_form_keeps_its_buttons_and_what_was_typed(page, open_page, alice):
    league = make_league(alice, 2)
    open_page(league.get_absolute_url())
    page.get_by_text("Organise", exact=True).click()
    page.get_by_label("Reason").fill("Lunch")
    pause_league(alice, league)
    expect(page.locator("h1")).to_contain_text("paused", **PATIENCE)
    expect(page.get_by_label("Reason")).to_have_value("Lunch")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.get_by_text("Organise", exact=True).click()
    expect(page.locator("[value=resume]")).to_be_attached(**PATIENCE)
