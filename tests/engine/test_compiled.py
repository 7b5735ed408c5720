"""The compiled rules are the source, only faster, and never outlive it."""

import copy
import json
import os
import pickle
import shutil
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from random import Random

import numpy as np
import pytest

from botfray import compiled, games
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import find_sandbox
from tests.engine import builds
from tests.rigs.bots import RANDOM, bot_source, local_player, play, write_bot
from tests.rigs.commands import CHECKOUT, botfray, output_of, run

needs_the_build = pytest.mark.skipif(compiled.is_switched_off(), reason="BOTFRAY_COMPILED is off")
PLAIN = {compiled.SWITCH: "0"}


@needs_the_build
@pytest.mark.parametrize("game", games.IDS)
def test_installation_has_compiled_every_game(game):
    assert compiled.why_plain() is None
    module = sys.modules[type(games.new(game)).__module__]
    assert module.__file__.endswith(EXTENSION_SUFFIXES[0])


@needs_the_build
def test_version_says_which_build_runs():
    assert "(rules compiled with mypyc)" in output_of(botfray("--version"))
    assert "plain Python: BOTFRAY_COMPILED" in output_of(botfray("--version", environment=PLAIN))


@needs_the_build
def test_both_builds_give_the_same_replay_digests_and_the_same_errors():
    done = run("python", "-m", "tests.engine.builds", environment=PLAIN, cwd=CHECKOUT)
    plain = json.loads(output_of(done))
    assert "plain" in plain["build"]
    assert compiled.why_plain() is None
    assert builds.digests() == plain["digests"]
    assert len(set(plain["digests"].values())) == len(plain["digests"]) > 40
    assert builds.answers_to_nonsense() == plain["answers"]
    assert not any("TypeError" in answer for answer in plain["answers"].values())


@needs_the_build
def test_sandboxed_bot_gets_the_compiled_rules(tmp_path):
    act = "print(sys.modules[type(turn.sample_state()).__module__].__file__); return RESIGN"
    folder = write_bot(tmp_path / "bot", bot_source(act))
    bot = SandboxedPlayer("bot", find_sandbox(), folder, [sys.executable, "bot.py"])
    assert play(bot, RANDOM).journals[0].tail(1).endswith(EXTENSION_SUFFIXES[0])


def test_bot_that_uses_no_rules_does_not_load_the_build(tmp_path):
    act = f"print([name for name in sys.modules if {compiled.FOLDER!r} in name]); return RESIGN"
    assert play(local_player(tmp_path / "bot", bot_source(act)), RANDOM).journals[0].tail(1) == "[]"


@pytest.fixture
def package(tmp_path):
    source = Path(compiled.__file__).parent
    return shutil.copytree(source, tmp_path / "botfray", ignore=lambda *_: ["__pycache__"])


def last_round_and_build(package):
    """As a process that imports that copy of the package finds them."""
    program = (
        "from botfray import compiled; from botfray.games.tactigonium import state\n"
        "print(state.LAST_ROUND, compiled.summary())"
    )
    return output_of(run("python", "-B", "-c", program, cwd=package.parent))


@needs_the_build
def test_edited_rule_takes_effect_at_once_even_with_its_size_and_time_unchanged(package):
    rule = package / "games/tactigonium/grid.py"
    text, before = rule.read_text(), rule.stat()
    rule.write_text(text.replace("LAST_ROUND: Final = 120", "LAST_ROUND: Final = 121"))
    os.utime(rule, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert last_round_and_build(package).startswith("121 rules in plain Python: they have changed")
    rule.write_text(text)
    assert last_round_and_build(package) == "120 rules compiled with mypyc\n"


@needs_the_build
def test_damaged_build_gives_way_to_the_source(package):
    next((package / compiled.FOLDER).glob("rules*")).write_bytes(b"not a library")
    assert "120 rules in plain Python: the compiled ones do not" in last_round_and_build(package)


@pytest.mark.parametrize("game", games.IDS)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_copied_or_pickled_state_plays_on_alike_with_numpy_numbers(game, duplicate):
    state, rng = games.new(game, seed=1), Random(1)
    twin = duplicate(state)
    while due := state.to_act():
        if rng.random() < 0.01:
            twin = duplicate(twin)
        action = rng.choice(state.legal_actions(due[0]))
        state.apply(due[0], action)
        twin.apply(np.int8(due[0]), np.int64(action))
    twin = duplicate(twin)
    assert (twin.frames(), twin.outcome) == (state.frames(), state.outcome)
    assert twin.tagged_events(0) == state.tagged_events(0)
