"""What must be the same in both builds of the rules. As a program, it prints that as JSON."""

import json
from functools import partial
from random import Random

from botfray import compiled, games
from botfray.referee.driver import MatchDriver
from botfray.referee.limits import Limits
from botfray.replays.reader import Replay
from botfray.replays.writer import ReplayWriter

NONSENSE = (None, "0", 0.5, [0], -7, 9, 2**70)


def digest(setup, seed):
    driver, rng = MatchDriver(setup, seed), Random(seed)
    replay = ReplayWriter(setup, ["random"] * setup.seats, Limits().message())
    replay.add(driver.step)
    while due := driver.state.to_act():
        replay.add(
            driver.advance({seat: rng.choice(driver.state.legal_actions(seat)) for seat in due})
        )
    return Replay(replay.finish(driver.state.outcome, [], seed)).ending.digest


def digests():
    return {
        f"{game.id}:{variant.id}, {seats} seats, seed {seed}": digest(
            game.setup(variant.id, seats=seats, options=options), seed
        )
        for game in games.every()
        for variant in game.variants
        for seats in variant.seats
        for seed, options in enumerate([{}, variant.ladder_options])
    }


def answers_to_nonsense():
    state, answers = games.new("tactigonium", seed=1), {}
    calls = {
        name: getattr(state, name)
        for name in ("legal_actions", "forfeit", "observe", "events", "is_playing", "turns")
    }
    for name in ("apply", "describe", "action_detail"):
        calls[f"{name}, action"] = partial(getattr(state, name), 0)
        calls[f"{name}, seat"] = partial(getattr(state, name), action=state.legal_actions(0)[0])
    calls["seed"] = lambda seed: games.new("tech", seed=seed).to_act()
    for name, call in calls.items():
        for value in NONSENSE:
            try:
                answers[f"{name}: {value!r}"] = repr(call(value))
            except Exception as error:
                answers[f"{name}: {value!r}"] = repr(error)
    return answers


if __name__ == "__main__":
    found = {"digests": digests(), "answers": answers_to_nonsense(), "build": compiled.summary()}
    print(json.dumps(found))
