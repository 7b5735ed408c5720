"""A new user's first visit, in a real browser."""

import re
import shutil

from playwright.sync_api import expect

from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.stack import ONE_SLOT


def test_sign_up_upload_see_the_rating_and_watch_a_match(make_stack, page, tmp_path):
    talk = "print('thinking', self.decisions); turn.note(f'<b>plan</b> {self.decisions}')"
    write_bot(tmp_path / "mybot", bot_source(act=talk))
    archive = shutil.make_archive(tmp_path / "mybot", "zip", tmp_path, "mybot")
    with make_stack(*ONE_SLOT) as site:
        page.goto(site.url)
        page.get_by_role("link", name="Sign up").click()
        page.get_by_label("Username").fill("alice")
        for field in ("password1", "password2"):
            page.fill(f"[name={field}]", "a long pass phrase")
        page.get_by_role("button", name="Sign Up").click()

        page.get_by_role("link", name="Upload", exact=True).click()
        page.get_by_label("File").set_input_files(archive)
        page.get_by_label("Game").select_option("tactigonium")
        page.get_by_role("button", name="Upload").click()
        # The page keeps itself up to date.
        expect(page.locator(".version")).to_contain_text(
            re.compile(r"On the ladder.*Elo \d+", re.S)
        )
        expect(page.locator(".version")).to_contain_text("Took the files out of the folder mybot")

        page.locator(".match-id").first.click()
        expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
        board = page.locator(".viewer-board").inner_html()
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(page.locator(".viewer-controls output")).to_contain_text("3 /")
        assert page.locator(".viewer-board").inner_html() != board
        # After three decisions, the position is the one in which the bot made its fourth.
        expect(page.locator(".viewer-journal")).to_contain_text("<b>plan</b> 4")
        expect(page.locator(".viewer-journal")).to_contain_text("thinking 4")
        expect(page.locator(".log")).to_contain_text("thinking 16")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the replay").click()
        assert verify(Replay.open(download.value.path())).rerun

        page.context.clear_cookies()
        page.reload()
        expect(page.locator("#viewer")).to_have_attribute("data-loaded", "true")
        assert "thinking" not in page.content()

        page.goto(f"{site.url}/api/v1/docs")
        expect(page.get_by_text("/api/v1/matches", exact=True)).to_be_visible()
        page.goto("about:blank")
