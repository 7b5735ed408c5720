import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import VectorEnv

from botfray import games, learning
from botfray.errors import IllegalActionError, UsageError


def sampled(envs, seen):
    return envs.action_space.sample(tuple(seen["action_mask"]))


@pytest.mark.parametrize("game", games.IDS)
def test_each_game_steps_within_its_spaces_and_repeats_from_a_seed(game):
    runs = []
    for _ in range(2):
        envs = learning.vector_env(game, count=2, opponent="random", render_mode="ansi")
        assert isinstance(envs, VectorEnv)
        envs.action_space.seed(1)
        steps = [envs.reset(seed=1)]
        for _ in range(30):
            steps.append(envs.step(sampled(envs, steps[-1][0])))
            assert steps[-1][0] in envs.observation_space
        runs.append([step[0] for step in steps])
    assert data_equivalence(*runs, exact=True)
    assert envs.state().shape == steps[-1][0]["observation"].shape
    assert envs.render() == tuple(each.match.text(each.seat) for each in envs.envs)


def test_reward_is_the_learners_own_in_either_seat_and_the_next_match_follows_at_once():
    envs, ended = learning.vector_env("tech", "duel", 8, rounds=2), []
    envs.action_space.seed(1)
    seen, _ = envs.reset(seed=1)
    for _ in range(25):
        before = [(each.seat, each.match) for each in envs.envs]
        seen, rewards, is_over, _, _ = envs.step(sampled(envs, seen))
        assert seen["action_mask"].any(axis=1).all()
        for (seat, match), reward, over in zip(before, rewards, is_over, strict=True):
            assert over == (match.outcome is not None)
            ranks = match.outcome.ranks if over else (1, 1)
            assert reward == ranks[1 - seat] - ranks[seat]
            ended += [seat] * int(over)
    assert set(ended) == {0, 1}


def test_one_masked_action_changes_no_match():
    envs = learning.vector_env("tech", "duel", 2, seat=1)
    seen, info = envs.reset(seed=1)
    assert info["seat"].tolist() == [1, 1]
    before, masks = envs.state(), seen["action_mask"]
    with pytest.raises(IllegalActionError):
        envs.step(np.array([masks[0].argmax(), masks[1].argmin()]))
    np.testing.assert_equal(envs.state(), before)


@pytest.mark.parametrize("wrong", [{"count": 0}, {"seat": 2}, {"opponent": "nobody"}])
def test_senseless_request_is_refused(wrong):
    with pytest.raises(UsageError):
        learning.vector_env("tech", "duel", **wrong)
