import pytest

from botfray.replays.reader import Replay
from botfray.rerun.transcript import transcript_of
from tests.rigs.bots import RANDOM, bot_source, local_player, play, raw_source, write_bot
from tests.rigs.commands import botfray, output_of, refusal_of

# It plays at random, and keeps every message that it is sent.
WITNESS = raw_source("""
    import random
    hello(described_actions=True)
    with open("seen", "w") as seen:
        for response in map(pb.PlayResponse.FromString, call):
            print(response.SerializeToString().hex(), file=seen, flush=True)
            if response.HasField("start"):
                rng = random.Random(response.start.bot_seed)
            elif response.HasField("turn"):
                move(response.turn.id, rng.choice(response.turn.described_actions).action)
            else:
                os._exit(0)
""")


def record(folder, source, **terms):
    path = folder / "match.botfray"
    path.write_bytes(play(RANDOM, local_player(folder / "mine", source), **terms).replay)
    return path


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    return record(tmp_path_factory.mktemp("rerun"), bot_source(), game="tech", variant="duel")


def rerun(replay, folder, source, *flags, **options):
    return botfray("replay", "rerun", replay, "--bot", write_bot(folder, source), *flags, **options)


def test_script_is_what_the_seat_was_sent(tmp_path):
    path = record(tmp_path, WITNESS)
    transcript = transcript_of(Replay.open(path), 1, described=True)
    rebuilt = [transcript.start, *(each.message for each in transcript.decisions), transcript.end]
    lines = (tmp_path / "mine/seen").read_text().split()
    for line, ours in zip(lines, rebuilt, strict=True):
        sent = type(ours).FromString(bytes.fromhex(line))
        if sent.HasField("turn"):
            assert sent.turn.time_left_ms == pytest.approx(ours.turn.time_left_ms, abs=500)
            sent.turn.time_left_ms = ours.turn.time_left_ms
        assert sent == ours
    text = output_of(rerun(path, tmp_path / "mine", WITNESS))
    assert text == f"Seat 1 (mine): all {len(transcript.decisions)} decisions are the same.\n"


def test_first_decision_that_differs_is_shown_with_its_note(replay, tmp_path):
    changed = bot_source("""
        if self.decisions >= 3:
            turn.note("second thoughts")
            turn.legal_actions.remove(turn.rng.choice(turn.legal_actions))
    """)
    text = output_of(rerun(replay, tmp_path / "mine", changed))
    assert "decision 3 of" in text
    assert "second thoughts" in text
    assert text.endswith("--seat 1 --at 3\n")


def test_crash_on_the_server_is_repeated_here(tmp_path):
    source = bot_source("1 / (2 - self.decisions)")
    done = rerun(record(tmp_path, source), tmp_path / "mine", source)
    assert "decision 2 of 2 is where it forfeited" in output_of(done)
    assert "a forfeit, crash" in done.stdout
    assert "ZeroDivisionError" in done.stderr


def test_at_stops_inside_act_with_the_bots_memory(replay, tmp_path):
    commands = "p ('memory', self.decisions, os.environ['PYTHONHASHSEED'])\ncontinue\n"
    text = output_of(rerun(replay, tmp_path / "mine", bot_source(), "--at", 4, input=commands))
    assert "act()" in text
    assert "('memory', 3, '0')" in text
    then, now = (text.split(label)[1].splitlines()[0] for label in ("In the match: ", "Now: "))
    assert then == now


def test_unknown_seat_or_decision_gets_one_line(replay, tmp_path):
    other = (replay, tmp_path / "other", bot_source())
    assert refusal_of(rerun(*other), 2).endswith("Add --seat: 0 for random, 1 for mine.")
    assert "no seat 2" in refusal_of(rerun(*other, "--seat", 2), 2)
    assert "numbered 1 to" in refusal_of(rerun(*other, "--seat", 1, "--at", 999), 2)
