"""Parameters, uploaded versions and a trained bot, against a real site."""

import json
import subprocess
import sys

from botfray import learning, replays
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of, refusal_of
from tests.rigs.stack import NO_LADDERS
from tests.test_docs import python_blocks

# It plays on only with the value that it was uploaded with, or else with the one named here.
CHECKING = "if turn.match.params['depth'] not in {}: return RESIGN"


def test_uploads_get_their_parameters_and_can_be_fetched_and_learnt_from(make_stack, tmp_path):
    with make_stack(environment=NO_LADDERS) as site:
        alice, bob = site.token("alice"), site.token("bob")
        for depth in (3, 4):
            folder = write_bot(tmp_path / "mine", bot_source(CHECKING.format([depth])))
            (folder / "bot.toml").write_text(f'game = "tactigonium"\n[params]\ndepth = {depth}')
            output_of(site.botfray(alice, "submit", folder, "--wait"))
        trials = site.get("matches", bot="alice/mine")["items"]
        assert len(trials) == 2
        for trial in trials:
            replay = replays.read(f"{site.url}/matches/{trial['id']}/")
            assert replay.ending.outcome.reason not in ("resignation", "forfeit")
            assert any(each.player.startswith("alice/mine") for each in learning.examples(replay))

        # Version 1 has kept its own code, which gives up at any depth but 3.
        bots = ("alice/mine@2", "Alice/mine@1?depth=4")
        done = site.botfray(alice, "compare", *bots, "--max-pairs", 1, "--jobs", 1, "--json")
        report = json.loads(output_of(done))
        assert (report["game"], report["counts"]) == ("tactigonium", [0, 0, 0, 0, 1])
        for token, bot, words in [
            (alice, "alice/mine@3", "no version 3"),
            (alice, "alice/other@1", "has no such tactigonium bot"),
            (alice, "house/random@1", "not uploaded"),
            (bob, "alice/mine@1", "source is private to its owner"),
        ]:
            assert words in refusal_of(site.botfray(token, "play", "tactigonium", bot, "random"))

        learner = tmp_path / "learner"
        learner.mkdir()
        for name, text in zip(
            ("policy", "train", "bot"), python_blocks("docs/training-a-bot.md"), strict=True
        ):
            (learner / f"{name}.py").write_text(text)
        (learner / "bot.toml").write_text('game = "tech"\nvariants = ["duel"]')
        subprocess.run([sys.executable, "train.py", "8"], cwd=learner, check=True)
        assert "On the ladder" in output_of(site.botfray(alice, "submit", learner, "--wait"))
    # So short a training cannot beat `greedy`, but it has learnt.
    terms = ("--elo1", 300, "--max-pairs", 30, "--seed", 1, "--jobs", 1, "--json")
    done = site.botfray(alice, "compare", learner, "random", *terms)
    assert json.loads(output_of(done))["verdict"] == "stronger"
