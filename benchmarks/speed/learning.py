"""Random steps through the PettingZoo environment, each with its array and mask, in CPU time."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from benchmarks.speed.playouts import ROUNDS, rate
from benchmarks.speed.rows import LIGHT_GAMES, at_least, by_turns, ratio_row
from botfray import games, learning
from botfray.learning.environment import Environment

_CHESS = pyspiel.load_game("chess")
_OBSERVATION = make_observation(_CHESS)


def pick(mask: np.ndarray, rng: Random) -> int:
    allowed = mask.view(bool).nonzero()[0]
    return int(allowed[rng.randrange(len(allowed))])


def with_its_own_mask(state: pyspiel.State, rng: Random) -> int:
    state.legal_actions_mask()
    return int(rng.choice(state.legal_actions()))


def with_a_numpy_mask(state: pyspiel.State, rng: Random) -> int:
    mask = np.zeros(_CHESS.num_distinct_actions(), np.int8)
    mask[state.legal_actions()] = 1
    return pick(mask, rng)


def open_spiel_episode(choose: Callable[[pyspiel.State, Random], int], rng: Random) -> int:
    state, steps = _CHESS.new_initial_state(), 0
    while not state.is_terminal():
        _OBSERVATION.set_from(state, state.current_player())
        state.apply_action(choose(state, rng))
        steps += 1
    return steps


def our_episode(env: Environment, rng: Random) -> int:
    env.reset(seed=rng.getrandbits(64))
    steps = 0
    while not env.terminations[env.agent_selection]:
        env.step(pick(env.last()[0]["action_mask"], rng))
        steps += 1
    return steps


def rows() -> Iterator[str]:
    rng = Random(1)
    for game in games.every():
        ours = partial(our_episode, learning.env(game.id), rng)
        target = at_least(0.6 if game.id in LIGHT_GAMES else 0.3)
        for choose, peer, bound in (
            (with_its_own_mask, "OpenSpiel chess, with its mask", target),
            (with_a_numpy_mask, "the same, with a mask by NumPy", None),
        ):
            theirs = partial(open_spiel_episode, choose, rng)
            pairs = by_turns(partial(rate, ours), partial(rate, theirs), ROUNDS)
            yield ratio_row(f"Learning steps/s, {game.name}", peer, pairs, bound)
