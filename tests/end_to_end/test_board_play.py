"""A person plays by clicking the board, through `botfray play --browser`."""

import re
import signal
import subprocess
from contextlib import contextmanager
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from botfray.replays.reader import Replay
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import PROGRAMS

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

# It sets a Bomb on a3, and then only swaps the cards on a1 and b1.
BOMB_ON_A3 = """
texts = {turn.describe(action): action for action in turn.legal_actions}
swaps = [text for text in texts if " a1 with" in text and "b1" in text]
wanted = swaps or [text for text in texts if text == "Place a Bomb on a3"]
return texts[wanted[0]] if wanted else turn.legal_actions[-1]
"""

OFFERS = """() => ({
    places: [...document.querySelectorAll("[data-offered]")].map((it) => it.dataset.offered),
    buttons: [...document.querySelectorAll(".picker button")].map((it) => it.textContent),
    turn: document.querySelector(".play").dataset.due ?? null,
})"""


class Person:
    """Uses the page with a real mouse, or a finger."""

    def __init__(self, page, replay, has_touch):
        self.page, self.replay, self.has_touch = page, replay, has_touch
        self.board_clicks = 0

    def wait_for_turn(self):
        """Returns False if the match ends instead."""
        self.page.wait_for_selector(".play[data-due], [data-ended]")
        return self.page.locator("[data-ended]").count() == 0

    def offers(self):
        return self.page.evaluate(OFFERS)

    def marked(self, kind):
        marks = self.page.locator(f"[data-{kind}]")
        return marks.evaluate_all(f"(all) => all.map((it) => it.dataset.{kind})")

    def box(self, place):
        return self.page.locator(f'[data-place="{place}"]').bounding_box()

    def click(self, place, right=0):
        self.page.evaluate("scrollTo(0, 0)")
        box = self.box(place)
        point = box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2
        (self.page.touchscreen.tap if self.has_touch else self.page.mouse.click)(*point)
        self.board_clicks += 1

    def press(self, name):
        button = self.page.locator(".play").get_by_role("button", name=name).first
        (button.tap if self.has_touch else button.click)()

    def have_it_set_up(self):
        self.wait_for_turn()
        self.press("Set up for me")
        expect(self.page.locator(".play-status")).to_have_text("Your move")

    def take_turn(self, rng):
        """Clicks at random among what is offered, until something has been played."""
        turn = self.offers()["turn"]
        for _ in range(8):
            offers = self.offers()
            if offers["turn"] != turn:
                return
            buttons = [name for name in offers["buttons"] if name not in ("", "Back")]
            if "Confirm" in buttons:
                self.press("Confirm")
            elif offers["places"] and (not buttons or rng.random() < 0.75):
                self.click(rng.choice(offers["places"]))
            else:
                self.press(rng.choice(buttons))
        raise AssertionError(f"No gesture takes so many clicks: {offers}")

    def assert_accessible(self):
        violations = Axe().run(self.page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def sit(browser, tmp_path):
    @contextmanager
    def start(*arguments, screen=LAPTOP):
        replay, errors = tmp_path / "match.botfray", []
        command = [PROGRAMS / "botfray", "play", *arguments, "--browser", "--replay", replay]
        process = subprocess.Popen([*command, "--seed", "1"], stdout=subprocess.PIPE, text=True)
        try:
            with browser.new_context(**screen) as context:
                context.set_default_timeout(60_000)
                page = context.new_page()
                page.on("pageerror", lambda error: errors.append(str(error)))
                page.on("console", lambda line: line.type == "error" and errors.append(line.text))
                page.goto(process.stdout.readline().split()[-1])
                yield Person(page, replay, "has_touch" in screen)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        assert errors == []

    return start


@pytest.mark.parametrize(
    ("arguments", "screen"),
    [
        (["tech:duel", "human", "greedy", "--option", "rounds=4"], LAPTOP),
        (["tactical-tech", "human", "random", "--option", "round_limit=4"], LAPTOP),
        (["tag-raid", "human", "greedy"], PHONE),
    ],
    ids=["tech", "tactical-tech", "tag-raid-by-touch"],
)
def test_a_whole_match_is_played_by_clicking_the_board(sit, arguments, screen):
    with sit(*arguments, screen=screen) as person:
        rng, turns = Random(1), 0
        while person.wait_for_turn():
            if turns in (0, 4):
                person.assert_accessible()
            person.take_turn(rng)
            expect(person.page.locator(".play-warning")).to_be_hidden()
            turns += 1
        person.assert_accessible()
        assert person.board_clicks >= 5
        ending = Replay.open(person.replay).ending
        assert not ending.faults
        assert ending.outcome.reason not in ("forfeit", "resignation")


def test_a_whole_match_of_tactigonium_is_set_up_and_played_by_clicking(sit, tmp_path):
    with sit(
        "tactigonium", write_bot(tmp_path / "wall", bot_source(act=BOMB_ON_A3)), "human"
    ) as person:
        person.wait_for_turn()
        person.press("Fantasy Leader")
        for _ in range(15):
            person.wait_for_turn()
            # The lowest cards go first, which leaves the General for the last square, a7.
            person.press(person.offers()["buttons"][0])
        for row in (7, 6, 5, 4):
            person.wait_for_turn()
            person.click(f"a{row}")
            person.click(f"a{row - 1}")
            person.press("Confirm")
        assert not person.wait_for_turn()
        person.assert_accessible()
        assert Replay.open(person.replay).ending.outcome.reason == "general_defeated"


def test_a_selection_narrows_steps_back_and_outlasts_a_redraw(sit):
    with sit("tactigonium", "random", "human") as person:
        page = person.page
        person.have_it_set_up()
        assert person.box("a9")["y"] > person.box("a1")["y"]
        cards = person.marked("offered")
        card = next(place for place in cards if place.endswith("7"))
        person.click(card)
        assert person.marked("picked") == [card]
        ahead = next(place for place in person.marked("offered") if place[1] < "7")
        person.click(ahead)
        expect(page.locator(".picker-prompt")).to_contain_text(f"from {card} to {ahead}")
        person.assert_accessible()

        page.keyboard.press("ArrowLeft")
        assert person.marked("picked") == []
        page.keyboard.press("ArrowRight")
        assert person.marked("picked") == [card, ahead]
        page.keyboard.press("Escape")
        assert person.marked("picked") == [card]
        person.click("a1")
        assert (person.marked("picked"), person.marked("offered")) == ([], cards)

        # A second click on the last square confirms.
        for place in (card, ahead, ahead):
            person.click(place)
        expect(page.locator(".viewer-moves")).to_contain_text(f"from {card} to {ahead}")


def test_a_hint_is_shown_as_picked_and_waits_to_be_confirmed(sit):
    with sit("tech:duel", "human", "random") as person:
        person.wait_for_turn()
        turn = person.offers()["turn"]
        person.press("Hint")
        hint = person.page.locator(".play-hint span").inner_text()
        picked = person.marked("picked")
        assert picked == re.findall(r"[a-c]\d", hint)
        assert person.offers()["turn"] == turn
        person.press("Confirm")
        expect(person.page.locator(".viewer-moves")).to_contain_text(picked[0])


def test_a_hint_in_tag_raid_is_a_whole_move(sit):
    with sit("tag-raid", "human", "random") as person:
        person.have_it_set_up()
        [start] = person.marked("offered")
        person.press("Hint")
        expect(person.page.locator(".play-hint")).to_contain_text(re.compile("facing|Move the"))
        assert person.marked("picked")[0] == start


def test_a_tag_raid_move_is_one_gesture_for_a_finger_that_is_a_little_off(sit):
    with sit("tag-raid", "human", "random", screen=PHONE) as person:
        page = person.page
        person.have_it_set_up()
        [start] = person.marked("offered")
        width = person.box(start)["width"]
        is_on_the_left = person.box(start)["x"] < 180
        person.click(start, right=width * (0.8 if is_on_the_left else -0.8))
        assert person.marked("picked") == [start]
        assert person.box(start)["width"] > 1.15 * width

        def distance(place):
            here, there = person.box(start), person.box(place)
            return abs(here["x"] - there["x"]) + abs(here["y"] - there["y"])

        end = max(person.marked("offered"), key=distance)
        person.click(end)
        person.press("Face north-west")
        person.assert_accessible()
        person.press("Confirm")
        expect(page.locator(".viewer-moves")).to_contain_text(f"stops on {end}, facing north-west")


def test_a_purchase_is_one_gesture_and_can_be_paid_for_in_another_way(sit):
    with sit("tactical-tech", "human", "random") as person:
        page, moves = person.page, person.page.locator(".viewer-moves")
        person.have_it_set_up()
        for name in ["End the turn"] * 4 + ["Go on to buying"]:
            person.press(name)
            person.wait_for_turn()
        person.press("Shooter")
        site = person.marked("offered")[0]
        person.click(site)
        person.press("Confirm")
        expect(moves).to_contain_text(f"a Shooter on {site}")

        person.wait_for_turn()
        person.press("Barricade")
        person.press("Pay another way")
        ways = page.locator(".picker select")
        way = ways.locator("option").last.inner_text()
        ways.select_option(way)
        person.assert_accessible()
        person.press("Confirm")
        expect(moves).to_contain_text(f"a Barricade for {way}")
        expect(page.locator(".picker-prompt")).to_have_text("Pick a square for your Barricade.")
