import random

import pytest

from botfray import games
from botfray.referee.driver import MatchDriver
from botfray.replays.live import LiveFeed


def feed_of(setup, seed, rng, steps):
    driver, feed = MatchDriver(setup, seed), LiveFeed()
    feed.add(driver.step)
    for _ in range(steps):
        state = driver.state
        if state.outcome is None:
            feed.add(
                driver.advance({s: rng.choice(state.legal_actions(s)) for s in state.to_act()})
            )
    return driver.state, feed.take()


@pytest.mark.parametrize("game", games.every(), ids=games.IDS)
def test_feed_is_the_spectators_view_and_nothing_else(game):
    state, chunk = feed_of(game.setup(), 1, random.Random(1), steps=150)
    events = [item.message for step in chunk.steps for item in step.events]
    assert events == [event.SerializeToString() for event in state.events(games.SPECTATOR)]
    frame = state.observe(games.SPECTATOR)
    assert [type(frame).FromString(item.message) for item in chunk.steps[-1].frames] == [frame]
    assert not any(step.decisions for step in chunk.steps)


def test_different_secret_armies_give_the_same_feed():
    setup = games.get("tactigonium").setup()
    (first, one), (second, other) = (feed_of(setup, 1, random.Random(n), steps=12) for n in (1, 2))
    assert first.observe(0) != second.observe(0)
    assert one.SerializeToString() == other.SerializeToString()
