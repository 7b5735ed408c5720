import tarfile

import numpy as np
import pytest

from botfray import games, learning, replays
from botfray.errors import BotfrayError
from botfray.learning import replay_examples
from tests.rigs.bots import RANDOM, bot_source, local_player, play
from tests.rigs.commands import CHECKOUT
from tests.test_docs import python_blocks

RELEASED = CHECKOUT / "tests/releases/0.1.0"


@pytest.mark.parametrize("game", games.IDS)
def test_examples_are_what_the_environment_shows_in_that_match(game, tmp_path):
    seats = games.get(game).setup().seats
    result = play(*[RANDOM] * seats, game=game, seed=5)
    (tmp_path / "match.botfray").write_bytes(result.replay)
    env, examples = learning.env(game), list(learning.examples(tmp_path / "match.botfray"))
    env.reset(seed=5)
    for example in examples:
        assert env.agent_selection == f"seat_{example.seat}"
        shown = env.last()[0]
        assert np.array_equal(example.observation, shown["observation"])
        assert np.array_equal(example.action_mask, shown["action_mask"])
        env.step(example.action)
    assert {f"seat_{each.seat}": each.reward for each in examples} == env.rewards

    # What serves for earlier rules must give the same where both ways work.
    replay = replays.read(tmp_path / "match.botfray")
    ways = (replay_examples._played_again, replay_examples._from_frames)
    exact, rebuilt = (
        [(*it[:3], set(it[3]), it[4]) for it in way(replay, env.setup)] for way in ways
    )
    assert rebuilt == exact


def test_forfeit_is_no_decision_but_decides_the_reward(tmp_path):
    crashing = local_player(tmp_path / "bot", bot_source("assert self.decisions < 3"))
    result = play(crashing, RANDOM, game="tech", variant="duel")
    (tmp_path / "match.botfray").write_bytes(result.replay)
    examples = list(learning.examples(tmp_path / "match.botfray"))
    assert [each.reward for each in examples if each.player == "bot"] == [-1, -1]


@pytest.mark.parametrize("game", ["tactigonium", "tech", "tactical-tech", "tag-raid"])
def test_replay_of_the_first_release_gives_every_decision(game):
    replay = replays.read(RELEASED / f"{game}.botfray")
    assert replay.header.setup.rules_version < games.get(game).rules_version
    examples = list(learning.examples(replay))
    assert len(examples) == sum(len(step.actions) for step in replay.steps()) > 0
    assert all(each.action_mask[each.action] for each in examples)


def test_download_is_read_as_the_manual_shows_and_a_cut_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open("replays.tar", "w") as archive:
        archive.add(RELEASED / "site.json", "1.json")
        archive.add(RELEASED / "site.json", "._1.botfray")  # as macOS adds
        archive.add(RELEASED / "tech.botfray", "1.botfray")
    names = {}
    exec(python_blocks("docs/learning.md")[2], names)
    assert {each.seat for each in names["winners"]} in ({0, 2}, {1, 3}, {0}, {1})
    assert len(list(replays.read_all(RELEASED))) == 4
    whole = (tmp_path / "replays.tar").read_bytes()
    (tmp_path / "replays.tar").write_bytes(whole[: len(whole.rstrip(b"\0")) - 100])
    with pytest.raises(BotfrayError, match="not a whole tar file"):
        list(replays.read_all("replays.tar"))
