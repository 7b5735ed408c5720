"""Plays seeded matches through a person's choices, and shows their steps to a game's board."""

import json
from base64 import b64encode
from importlib import import_module
from random import Random

from google.protobuf.json_format import MessageToDict

from botfray import games, wire
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.replays.viewing import opening_json
from botfray.sdk.match import Match
from botfray.sdk.turn import Turn
from botfray.viewer import STATIC

GAME_IDS = ("tactigonium", "tech", "tactical-tech", "tag-raid")
SETUPS = [
    game.setup(variant.id, seats=seats)
    for game in map(games.get, GAME_IDS)
    for variant in game.variants
    for seats in (variant.seats if variant is game.variants[0] else variant.seats[:1])
]


def name_of(setup):
    return f"{setup.game}-{setup.variant}-{setup.seats}"


def gestures_of(setup):
    return import_module(games.get(setup.game).gestures)


def match_of(driver, seat):
    limits = Limits.default_for(games.get(driver.setup.game))
    return Match(driver.start_message(seat, limits).start)


def turn_of(driver, seat):
    return Turn(match_of(driver, seat), driver.turn_message(seat, 10, described=True).turn)


def turns_of(setup, seed, most):
    """Yields (state, turn, choices) for up to `most` turns of seats that click at random."""
    driver, rng = MatchDriver(setup, seed), Random(seed)
    for _ in range(most):
        if driver.state.outcome:
            return
        seat = driver.state.to_act()[0]
        turn = turn_of(driver, seat)
        choices = list(gestures_of(setup).choices(turn))
        yield driver.state, turn, choices
        # By first click, so that a hundred ways to move do not crowd out one attack.
        first = rng.choice(sorted({choice.path[:1] for choice in choices}))
        for action in rng.choice([each for each in choices if each.path[:1] == first]).actions:
            driver.advance({seat: action})


def as_json(message):
    return MessageToDict(message, True, preserving_proto_field_name=True)


def view_of(state, viewer, since=0, before=None):
    """Returns what the viewer hands to a board, with the events after an `event_mark`."""
    return {
        "observation": as_json(state.observe(viewer)),
        "before": before and as_json(before),
        "events": [as_json(event) for event in state.events(viewer, since)],
        "viewer": viewer,
        "players": [f"bot {seat}" for seat in range(state.setup.seats)],
    }


class Board:
    """A game's board.js, loaded in a browser tab."""

    def __init__(self, page, setup):
        game = games.get(setup.game)
        self._page = page
        sources = [
            b64encode(path.read_bytes()).decode() for path in (game.board, STATIC / "elements.js")
        ]
        page.evaluate(
            """async ([sources, setup]) => {
                const load = (source) => import(`data:text/javascript;base64,${source}`);
                const [board, { svg }] = await Promise.all(sources.map(load));
                Object.assign(window, { board, svg, setup });
            }""",
            [sources, opening_json(wire.setup_message(setup), [], game.messages)["setup"]],
        )

    def each(self, expression, views):
        """Returns a JavaScript expression of `board`, `svg` and `view`, for each view."""
        script = f"(text) => JSON.parse(text).map((view) => (view.setup = setup, {expression}))"
        return self._page.evaluate(script, json.dumps(views))
