"""The header and the lists on a phone, and every kind of page under axe, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from botfray_arena.accounts.users import ensure_user
from botfray_arena.ladders.fitting import refit
from botfray_arena.models import Rating
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.leagues import make_league, play_out

PHONE = {"width": 320, "height": 640}
LADDER = "/ladders/tactigonium/classic/"
HIDDEN_WIDTH = "(element) => element.scrollWidth - element.clientWidth"


@pytest.fixture(scope="module", autouse=True)
def queries_beside_the_browser():
    """Lets Django make queries while Playwright's event loop exists."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def filled(live_server, page, visitor, alice, staff):
    """Logs in as alice, whose rival has a long name, and returns the pages that list them."""
    rival = enter(ensure_user("margaret_hamilton_1969"), "averyveryverylongbotname")
    mine = enter(alice)
    finish(queue_rated(rival, mine), faulty=[1])
    refit(finish(queue_rated(mine, rival)).ladder)
    Rating.objects.update(matches=123_456)
    league = make_league(staff, [str(mine.bot), str(rival.bot)])
    play_out()
    session = visitor(alice).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    lists = ["/matches/?bot=alice/mybot&record=yes&outcome=loss", "/leagues/", "/bots/"]
    paths = [LADDER, "/ladders/", "/bots/alice/mybot/", league.get_absolute_url(), *lists]
    yield [live_server.url + path for path in paths]
    page.goto("about:blank")


def test_no_table_loses_a_column_on_the_narrowest_phone(page, filled):
    page.set_viewport_size(PHONE)
    for address in filled:
        page.goto(address)
        boxes = page.locator("html, .table:not(.cross)").all()
        assert {box.evaluate(HIDDEN_WIDTH) for box in boxes} == {0}, address
    page.goto(filled[0])
    expect(page.get_by_role("cell", name="123,456").first).to_be_in_viewport(ratio=1)


def test_lists_and_docs_have_no_serious_axe_finding(live_server, page, filled):
    docs = [live_server.url + path for path in ("/docs/", "/docs/protocol.md", "/games/tech/")]
    findings = []
    for address in filled + docs:
        page.goto(address)
        for scheme, size in (("light", {"width": 1366, "height": 768}), ("dark", PHONE)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            findings += [
                (address, scheme, found["id"], found["nodes"][0]["html"][:200])
                for found in Axe().run(page).response["violations"]
                if found["impact"] in ("serious", "critical")
            ]
    assert not findings, "\n".join(map(str, findings))


def test_header_is_one_short_row_and_its_menu_needs_no_script(live_server, browser, arena):
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        tab = context.new_page()
        tab.goto(f"{live_server.url}/queue/")
        header, ladders = tab.locator("header"), tab.get_by_role("link", name="Ladders")
        assert header.bounding_box()["height"] <= 44
        expect(ladders).to_be_hidden()
        tab.get_by_role("button", name="Menu").click()
        expect(tab.get_by_role("link", name="Sign up")).to_be_in_viewport(ratio=1)
        ladders.click()
        expect(tab.locator("h1")).to_have_text("Ladders")
        tab.set_viewport_size({"width": 960, "height": 640})
        expect(header.locator("[aria-current]")).to_have_text("Ladders")
        for name in ("Botfray", "Play", "Docs", "Sign up"):
            expect(header.get_by_role("link", name=name)).to_be_in_viewport(ratio=1)
