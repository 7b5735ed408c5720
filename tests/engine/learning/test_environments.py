import pickle
import warnings
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from botfray import games, learning
from botfray.errors import IllegalActionError
from botfray.learning.encoding import Encoding
from botfray.referee.simulation import simulate
from botfray.sdk.bot import Bot
from botfray.sdk.house import make_bot
from tests.rigs.bots import RANDOM, local_player, play
from tests.test_docs import python_blocks

VARIANTS = [(game.id, variant.id) for game in games.every() for variant in game.variants]
SETUPS = [games.get(game).setup(variant) for game, variant in VARIANTS]
SETUPS.append(games.get("tactical-tech").setup(options={"layout": "random"}))


@pytest.mark.parametrize("game", games.IDS)
def test_pettingzoo_accepts_it(game):
    with warnings.catch_warnings():
        # It says this of every game with an action mask, apart from a list of its own.
        warnings.filterwarnings("ignore", "Observation (is not a NumPy|space for each agent)")
        api_test(learning.env(game), num_cycles=30)
        seed_test(lambda: learning.env(game), num_cycles=30)


class Encoded(Bot):
    """Sends each decision of `greedy` or of chance through the arrays and back."""

    def __init__(self, setup, encoding):
        self.encoding = encoding
        self.greedy = make_bot(games.get(setup.game).house_bot("greedy").target)

    def start(self, match):
        self.greedy.start(match)

    def act(self, turn):
        encoding, legal = self.encoding, turn.legal_actions
        assert encoding.mask(legal).sum() == len(legal)
        assert encoding.array(turn.seat, turn.observation)[turn.seat] == 1
        action = self.greedy.act(turn) if turn.seat == 0 else turn.rng.choice(legal)
        assert encoding.action(encoding.index(action), legal) == action
        return action


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: f"{setup.game}:{setup.variant}")
def test_every_legal_action_has_an_index_of_its_own(setup):
    encoding = Encoding(setup)
    assert len(set(encoding.features)) == len(encoding.features)
    simulate(setup, [Encoded(setup, encoding) for _ in setup.sides], seed=1)


@pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: f"{setup.game}:{setup.variant}")
def test_arrays_from_the_position_equal_those_from_the_message(setup):
    encoding, rng = Encoding(setup), Random(1)
    for seed in range(2):
        state = games.start(setup, seed)
        for step in range(400):
            for viewer in (step % setup.seats, games.EVERYTHING):
                wanted = encoding.array(0, state.observe(viewer))
                found = encoding.array_from_state(0, state, viewer)
                assert [encoding.features[at] for at in np.flatnonzero(found != wanted)] == []
            if state.outcome:
                break
            seat = state.to_act()[0]
            if step == 398:
                state.forfeit(seat)
            else:
                state.apply(seat, rng.choice(state.legal_actions(seat)))


@pytest.mark.parametrize("game", games.IDS)
@pytest.mark.parametrize("duplicate", [deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copied_or_pickled_environment_plays_on_alike(game, duplicate):
    env = learning.env(game)
    env.reset(seed=1)
    twin = duplicate(env)
    assert twin.match is not env.match
    for _ in range(5):
        for each in (env, twin):
            each.step(each.last()[0]["action_mask"].argmax())
        np.testing.assert_equal(twin.last(), env.last())


def test_features_mean_what_their_names_say():
    env = learning.env("tech", "duel")
    env.reset(seed=1)
    for pick in (120005, 130000):  # an Archer on c2, and a Shield on a1
        env.step(env.encoding.index(pick))
    array = env.observe("seat_1")["observation"]
    named = {name: value for name, value in zip(env.encoding.features, array, strict=True) if value}
    assert [name for name in named if name.startswith(("seat", "pieces[5]"))] == [
        "seat=1",
        "pieces[5].exists",
        "pieces[5].seat=0",
        "pieces[5].unit=TECH_UNIT_ARCHER",
        "pieces[5].height",
    ]
    assert named["players[0].supply.archers"] == 6
    occupied = env.encoding.parts(array)["pieces"][:, :, 0]
    assert occupied.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_seat_that_acts_second_learns_nothing_of_the_first_pick():
    env = learning.env("tech", "duel")
    env.reset(seed=1)
    before = env.observe("seat_1")
    env.step(env.encoding.index(120005))
    assert env.agent_selection == "seat_1"
    np.testing.assert_equal(env.last()[0], before)


def test_partners_share_the_reward_and_a_masked_action_changes_nothing():
    env, rng, rewards = learning.env("tech", "teams"), Random(1), {}
    env.reset(seed=1)
    for agent in env.agent_iter():
        observation, rewards[agent], is_over, _, _ = env.last()
        mask = observation["action_mask"]
        if not is_over:
            with pytest.raises(IllegalActionError):
                env.step(mask.argmin())
        env.step(None if is_over else rng.choice(np.flatnonzero(mask).tolist()))
    ranks = env.match.outcome.ranks
    assert sorted(ranks) == [1, 1, 2, 2]
    assert rewards == {f"seat_{seat}": 3 - 2 * rank for seat, rank in enumerate(ranks)}


@pytest.mark.parametrize("game", ["tactigonium", "tactical-tech"])
def test_only_the_state_and_the_view_of_everything_show_secrets(game):
    views = [
        learning.env(game, render_mode="ansi", viewer=it) for it in (None, 1, games.EVERYTHING)
    ]
    for env in views:
        env.reset(seed=1)
        for _ in range(40):
            env.step(env.last()[0]["action_mask"].argmax())
    due, second, everything = views
    match = due.match
    assert due.render() == match.text(match.to_act()[0]) != everything.render() == str(match)
    assert second.render() == match.text(1)
    assert due.state() in due.state_space
    assert (due.state() != due.last()[0]["observation"]).any()


def test_examples_in_the_manual_work(tmp_path):
    loop, vector_loop, _, learner = python_blocks("docs/learning.md")
    names = {}
    exec(loop, names)
    exec(vector_loop, names)
    assert names["rewards"].shape == (8,)
    assert names["env"].match.outcome is not None
    encoding = names["env"].encoding
    np.save(tmp_path / "weights.npy", np.ones((len(encoding.actions), len(encoding.features))))
    assert play(local_player(tmp_path, learner), RANDOM, game="tech", variant="duel").faults == []
