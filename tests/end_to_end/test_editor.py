"""From sign-up to a rating with a browser alone, and the editor when things go wrong."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.rigs.stack import ONE_SLOT

pytestmark = pytest.mark.xdist_group("editor")

BOT = """\
from botfray import Bot, run


class Mine(Bot):
    def act(self, turn):
        print("<b>choosing</b> among", len(turn.legal_actions))
        return turn.legal_actions[0]


run(Mine())
"""


@pytest.fixture(scope="module")
def site(make_stack):
    with make_stack(*ONE_SLOT, environment={"BOTFRAY_GAMES": "tactigonium"}) as stack:
        yield stack


@pytest.fixture
def tab(browser):
    """A tab that, unlike `page`, may log the refusals that a test provokes."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def open_editor(page, site, user, language="Python"):
    page.goto(site.url)
    page.get_by_role("link", name="Start in the browser").click()
    page.get_by_role("link", name="Sign up to begin").click()
    page.get_by_label("Username").fill(user)
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", "a long pass phrase")
    page.get_by_role("button", name="Sign up").click()
    page.get_by_label("Game", exact=False).first.select_option(label="Tactigonium")
    page.locator("[name=language]").select_option(label=language)
    page.get_by_role("button", name="Open the editor").click()
    expect(page.locator(".ace_keyword").first).to_be_visible()


def write(page, text):
    page.locator("#code").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def code(page):
    expect(page.locator(".ace_line").first).to_be_attached()
    return page.evaluate("ace.edit('code').getValue()")


def test_from_sign_up_to_a_rating_with_nothing_installed(site, page):
    open_editor(page, site, "alice")
    result = page.frame_locator("#result")
    write(page, BOT.replace("[0]", "[999]"))
    page.get_by_role("button", name="Try it").dblclick()
    expect(result.get_by_role("heading")).to_have_text("Your bot forfeited")
    expect(result.locator(".log")).to_contain_text(re.compile(r"line 7.*IndexError", re.S))

    write(page, BOT)
    page.keyboard.press("Control+Enter")
    expect(result.get_by_role("heading")).to_have_text(re.compile("Your bot (won|lost)|A draw"))
    expect(result.locator("#viewer")).to_have_attribute("data-loaded", "true")
    expect(result.locator(".log")).to_contain_text("<b>choosing</b> among")

    page.reload()
    assert code(page) == BOT
    expect(result.locator("#viewer")).to_have_attribute("data-loaded", "true")
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.locator(".version")).to_contain_text(re.compile(r"On the ladder.*Elo \d+", re.S))
    assert site.ladder_row("alice/my-tactigonium")["version"] == 1

    page.get_by_role("button", name="Edit").click()
    assert code(page) == BOT
    page.goto("about:blank")
    site.retire_uploads()


def test_compiler_errors_are_shown_beside_the_code(site, page):
    open_editor(page, site, "bob", "C++")
    write(page, "int main() { return missing; }")
    page.get_by_role("button", name="Try it").click()
    expect(page.frame_locator("#result").locator(".log")).to_contain_text("bot.cpp:1:")
    page.goto("about:blank")


def test_edits_survive_a_reload_while_the_site_cannot_be_reached(site, tab):
    open_editor(tab, site, "carol")
    tab.on("dialog", lambda dialog: dialog.accept("notes.txt"))
    tab.route("**/save", lambda route: route.abort())
    tab.get_by_role("button", name="New file").click()
    write(tab, "unsaved")
    expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    tab.reload()
    assert code(tab) == "unsaved"
    tab.unroute("**/save")
    tab.keyboard.press("Control+s")
    expect(tab.locator("#saved")).to_have_text("Saved")
    other = tab.context.new_page()
    other.goto(tab.url)
    other.get_by_label("File", exact=True).select_option("notes.txt")
    assert code(other) == "unsaved"


def test_stale_tab_asks_before_it_replaces_another_tabs_work(site, tab):
    open_editor(tab, site, "dave")
    stale = tab.context.new_page()
    stale.goto(tab.url)
    for choice, winner in (("Load those changes", "first"), ("Keep what is here", "second")):
        write(tab, f"first: {choice}")
        expect(tab.locator("#saved")).to_have_text("Saved")
        write(stale, f"second: {choice}")
        stale.get_by_role("button", name="Submit").click()
        stale.get_by_role("button", name=choice).click()
        expect(stale.locator("#saved")).to_have_text("Saved")
        tab.reload()
        assert code(tab) == code(stale) == f"{winner}: {choice}"
    assert site.get("bots", owner="dave")["items"] == []


def test_edits_made_after_the_session_ended_are_saved_after_a_login(site, tab):
    open_editor(tab, site, "erin")
    tab.context.clear_cookies()
    write(tab, "late")
    with tab.expect_popup() as opened:
        tab.get_by_role("link", name="Log in, in a new tab").click()
    login = opened.value
    login.fill("[name=login]", "erin")
    login.fill("[name=password]", "a long pass phrase")
    login.locator("[name=password]").press("Enter")
    login.wait_for_url("**/bots/")
    expect(tab.locator("#saved")).to_have_text("Saved")
    login.goto(tab.url)
    assert code(login) == "late"
    tab.get_by_role("button", name="Submit").click()
    expect(tab.get_by_text("Submitted erin/")).to_be_visible()


def test_tab_whose_draft_was_deleted_can_save_its_files_as_a_new_one(site, tab):
    open_editor(tab, site, "grace")
    other = tab.context.new_page()
    other.goto(f"{site.url}/start/")
    other.locator("summary").click()
    other.get_by_role("button", name="Delete for good").click()
    expect(other.get_by_text("The draft is deleted")).to_be_visible()
    write(tab, "rescued")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Save as a new draft").click()
    other.goto(tab.url)
    assert code(other) == "rescued"


def test_start_page_and_editor_pass_the_accessibility_checks(site, tab):
    open_editor(tab, site, "frank")
    for address in (tab.url, f"{site.url}/start/"):
        tab.goto(address)
        found = Axe().run(tab)
        assert found.violations_count == 0, found.generate_report()
