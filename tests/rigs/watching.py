"""Seeded matches to watch, a site that can be restarted under a browser, and checks of a page."""

import threading
from dataclasses import replace
from random import Random

import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from botfray.referee.driver import MatchDriver
from botfray.referee.journal import Journal
from botfray.referee.match import MatchResult
from botfray.replays.writer import ReplayWriter
from botfray.v1 import match_pb2
from tests.rigs.waiting import free_port, wait_for

LAPTOP, PHONE, NARROW_PHONE = (1366, 768), (360, 640), (320, 640)


class RandomMatch:
    """A match of seeded random moves, with its `steps` and its `result`.

    If it is not over after `length` steps, every seat but the first forfeits. It begins with
    `secret_steps` that change nothing which spectators see.
    """

    def __init__(self, setup, names, seed=1, length=60, secret_steps=0):
        driver, rng = MatchDriver(setup, seed), Random(seed)
        state, self.steps = driver.state, [driver.step]
        self.steps += [replace(driver.step, events=[])] * secret_steps
        while state.outcome is None:
            if len(self.steps) < length:
                moves = {seat: rng.choice(state.legal_actions(seat)) for seat in state.to_act()}
                self.steps.append(driver.advance(moves))
            else:
                self.steps.append(driver.advance({}, range(1, setup.seats)))
        writer = ReplayWriter(setup, names, match_pb2.Limits())
        for step in self.steps:
            writer.add(step)
        self.result = MatchResult(
            outcome=state.outcome,
            faults=[],
            decisions=driver.decisions,
            seconds=0,
            board="",
            replay=writer.finish(state.outcome, [], seed),
            journals=[Journal() for _ in names],
            seat_decisions=[0] * setup.seats,
            charged=[0.0] * setup.seats,
        )


class SiteInThread:
    """Serves an ASGI application on loopback, at the same address each time that it starts."""

    def __init__(self, application):
        self._application, self._port = application, free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    def start(self):
        options = {"lifespan": "off", "log_config": None, "timeout_graceful_shutdown": 1}
        config = uvicorn.Config(self._application, port=self._port, loop="asyncio", **options)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run)
        self._thread.start()
        wait_for(lambda: self._server.started, "the site")

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    # The viewer measures the page in the frame after it has changed.
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def assert_fits(page, *selectors):
    """Checks that these are wholly on the first screen, and that nothing scrolls sideways."""
    size = page.viewport_size
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, size["width"]]
    for selector in selectors:
        box = page.locator(selector).bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= size["height"], (selector, size, box)


def serious_findings(page):
    return [
        (found["id"], found["nodes"][0]["html"][:200])
        for found in Axe().run(page).response["violations"]
        if found["impact"] in ("serious", "critical")
    ]


def step_of(page):
    return int(page.locator(".viewer-controls output").text_content().split()[0])


def expect_step(page, step, last):
    expect(page.locator(".viewer-controls output")).to_have_text(f"{step} / {last}")
