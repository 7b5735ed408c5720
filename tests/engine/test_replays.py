import random
from dataclasses import replace

import pytest
import zstandard

from botfray import games, registry, wire
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.referee.verification import verify
from botfray.replays import writer
from botfray.replays.limits import MAX_CHUNK_BYTES
from botfray.replays.reader import Replay
from botfray.replays.viewing import standalone_page
from tests.rigs.bots import RANDOM, play


@pytest.fixture(scope="module")
def data():
    return play(RANDOM, RANDOM, seed=3).replay


def rewritten(data, change_steps=lambda steps: None, ranks=None, seed=None, **setup_changes):
    """A forgery that is well formed, with a digest to match."""
    replay = Replay(data)
    setup = replace(registry.setup_from(replay.header.setup), **setup_changes)
    forged = writer.ReplayWriter(setup, replay.players, Limits().message())
    steps = list(replay.steps())
    change_steps(steps)
    for step in steps:
        forged.add(step)
    outcome = wire.outcome_from(replay.ending.outcome)
    return Replay(forged.finish(replace(outcome, ranks=ranks or outcome.ranks), [], replay.seed))


def test_digest_leaves_out_times_and_chunking(data, monkeypatch):
    monkeypatch.setattr(writer, "STEPS_A_CHUNK", 7)
    copy = rewritten(data, lambda steps: steps[20].charged.update({0: 9.0, 1: 9.0}))
    assert copy.chunk_count > Replay(data).chunk_count
    assert copy.ending.digest == Replay(data).ending.digest
    assert verify(copy).rerun


def test_each_chunk_opens_with_a_frame_for_every_viewer(data, monkeypatch):
    monkeypatch.setattr(writer, "STEPS_A_CHUNK", 7)
    for chunk in rewritten(data).chunks():
        assert sum(frame.audience for frame in chunk.steps[0].frames) == 0b1111


@pytest.mark.parametrize(
    ("forgery", "complaint"),
    [
        (
            {"change_steps": lambda steps: steps[20].actions.update({0: 999_999})},
            "rules at step 20",
        ),
        ({"change_steps": lambda steps: steps[30].frames.reverse()}, "differs .* step 30"),
        ({"change_steps": lambda steps: steps[31].events.clear()}, "differs .* step 31"),
        ({"change_steps": lambda steps: steps.pop()}, "result that its moves do not lead to"),
        ({"ranks": (2, 2)}, "result that its moves do not lead to"),
    ],
)
def test_verify_names_what_was_forged(data, forgery, complaint):
    with pytest.raises(BotfrayError, match=complaint):
        verify(rewritten(data, **forgery))


def test_replay_with_other_rules_opens_but_is_not_run(data):
    old = rewritten(data, rules_version=999)
    assert not verify(old).rerun
    assert "<title>random v random" in standalone_page(old)
    kind = registry.messages_of("tactigonium").observation
    last = list(old.steps())[-1]
    assert kind.FromString(last.frame(0)) != kind.FromString(last.frame(games.SPECTATOR))
    with pytest.raises(BotfrayError, match="version 999 of the Tactigonium rules"):
        registry.setup_from(old.header.setup)
    old.ending.outcome.reason = "another"
    with pytest.raises(BotfrayError, match="digest"):
        verify(old)


def test_replay_cut_anywhere_says_so(data):
    for length in [*range(1, 120), *range(120, len(data), 97), len(data) - 1]:
        with pytest.raises(BotfrayError, match="cut off"):
            Replay(data[:length])


def test_newer_format_asks_for_an_upgrade(data, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT_VERSION", 2)
    with pytest.raises(BotfrayError, match=r"format 2.*upgrade"):
        rewritten(data)


def test_chunk_that_is_a_bomb_is_refused(data):
    replay = Replay(data)
    replay._chunks[0] = zstandard.compress(bytes(MAX_CHUNK_BYTES * 4))
    with pytest.raises(BotfrayError, match="unpacks to over"):
        verify(replay)


def test_any_damage_gives_a_verdict_or_our_own_error(data):
    rng, refused = random.Random(1), 0
    for _ in range(300):
        damaged = bytearray(data)
        # The header and the ending are not compressed, so aim at them as often as at the rest.
        place = rng.choice([rng.randrange(120), -rng.randrange(1, 120), rng.randrange(len(data))])
        damaged[place : place + rng.randrange(3) or None] = rng.randbytes(rng.randrange(1, 3))
        try:
            verify(Replay(bytes(damaged)))
        except BotfrayError:
            refused += 1
    assert refused > 200
