"""The start of a made-up match, to picture a game that nobody has played yet."""

from random import Random
from typing import Any

from botfray import wire
from botfray.replays.viewing import chunk_json, opening_json
from botfray.rules.game import Game
from botfray.rules.viewers import EVERYTHING, bit
from botfray.v1 import replay_pb2

SEED = 1
MOST_STEPS = 120


def sample_json(game: Game) -> dict[str, Any]:
    """Returns a `match` and its first `steps`, for the viewer. They are the same every time.

    Its moves are random, because a house bot could think for seconds.
    """
    setup, rng, chunk = game.setup(), Random(SEED), replay_pb2.ReplayChunk()
    state, mark = game.start(setup, SEED), 0
    while True:
        step = chunk.steps.add()
        frame = state.observe(EVERYTHING).SerializeToString()
        step.frames.add(audience=bit(EVERYTHING), message=frame)
        for audience, event in state.tagged_events(mark):
            step.events.add(audience=audience, message=event.SerializeToString())
        if state.outcome is not None or len(chunk.steps) == MOST_STEPS:
            break
        mark, seat = state.event_mark, state.to_act()[0]
        state.apply(seat, rng.choice(state.legal_actions(seat)))
    players = [f"Player {seat + 1}" for seat in range(setup.seats)]
    match = opening_json(wire.setup_message(setup), players, game.messages)
    return {"match": match, "steps": chunk_json(chunk)}
