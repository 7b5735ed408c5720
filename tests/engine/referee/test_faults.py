"""Each way in which a bot can fail, over real gRPC."""

import asyncio
import random
import shutil
from contextlib import closing

import psutil
import pytest

from botfray.errors import MatchAbortedError
from botfray.referee.limits import Limits
from botfray.referee.process import BotProcess
from botfray.referee.seat import HostedSeat
from botfray.referee.verification import verify
from botfray.replays.reader import Replay
from botfray.v1 import bot_pb2
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, raw_source
from tests.rigs.commands import run
from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for

SHORT = {"bank": 0.2, "increment": 0}
FIRST_TURN = "hello(); turn = next(turns); "

FAILURES = {
    "raises": (bot_source(act="1 / 0"), "crash", "status 1 in the middle", {}),
    "syntax error": ("def", "crash", "before it connected", {}),
    "quits": (bot_source(act="os._exit(0)"), "crash", "status 0 in the middle", {}),
    "segfaults": (bot_source(act="os.kill(os.getpid(), 11)"), "crash", "Segmentation", {}),
    "spins": (bot_source(act="while True: pass"), "timeout", "", SHORT),
    "sleeps": (bot_source(act="time.sleep(200)"), "timeout", "waiting", SHORT),
    "naps": (bot_source(act="time.sleep(0.09)"), "timeout", "waiting", SHORT),
    "never calls run": ("pass", "no_show", "run()", {}),
    "never connects": ("import time; time.sleep(200)", "no_show", "did not", {"startup": 0.5}),
    "illegal number": (bot_source(act="return 999_999"), "illegal", "action 999999", {}),
    "negative number": (bot_source(act="return -1"), "illegal", "no action", {}),
    "returns nothing": (bot_source(act="return None"), "illegal", "no action", {}),
    "returns text": (bot_source(act="return 'e4'"), "illegal", "no action", {}),
    "hoards memory": (
        bot_source(act="hoard = b'x' * 200_000_000; time.sleep(200)"),
        "memory",
        "100 MB",
        {"memory_mb": 100},
    ),
    "garbage": (raw_source(FIRST_TURN + "send(b'\\xff'); list(turns)"), "protocol", "not a", {}),
    "empty message": (raw_source(FIRST_TURN + "send(b''); list(turns)"), "protocol", "other", {}),
    "oversized": (
        raw_source(FIRST_TURN + "send(bytes(99_999)); list(turns)"),
        "protocol",
        "over",
        {},
    ),
    "far too large": (
        raw_source(FIRST_TURN + "send(bytes(2**21)); time.sleep(200)"),
        "disconnect",
        "over 1,048,576 bytes",
        {},
    ),
    "future turn": (raw_source(FIRST_TURN + "move(7, 0); list(turns)"), "protocol", "turn 7", {}),
    "old protocol": (
        raw_source("hello(protocol_version=0); list(turns)"),
        "protocol",
        "speaks",
        {},
    ),
    "wrong token": (raw_source("hello(token='guess'); list(turns)"), "crash", "before it", {}),
    "hangs up": (raw_source(FIRST_TURN + "call.cancel(); time.sleep(200)"), "disconnect", "", {}),
}


@pytest.mark.parametrize("name", FAILURES)
def test_failing_bot_forfeits_with_the_cause_on_record(name, tmp_path):
    source, kind, detail, limits = FAILURES[name]
    before = psutil.Process().children(recursive=True)
    result = play(local_player(tmp_path, source), RANDOM, **limits)
    assert fault_kinds(result) == [(0, kind)]
    assert detail in result.faults[0].detail
    assert (result.outcome.ranks, result.outcome.reason) == ((2, 1), "forfeit")
    assert set(psutil.Process().children(recursive=True)) <= set(before)
    replay = Replay(result.replay)
    assert verify(replay).rerun
    assert list(replay.ending.faults) == [result.faults[0].message()]


def test_traceback_is_in_the_private_log_and_not_in_the_replay(tmp_path):
    result = play(RANDOM, local_player(tmp_path, bot_source(act="raise ValueError('my secret')")))
    assert result.journals[1].tail(1) == "ValueError: my secret"
    assert b"my secret" not in result.replay


def test_bots_that_fail_at_the_same_decision_share_the_rank(tmp_path):
    broken = local_player(tmp_path, bot_source(act="1 / 0"))
    result = play(broken, broken)
    assert fault_kinds(result) == [(0, "crash"), (1, "crash")]
    assert result.outcome.ranks == (1, 1)


def test_resigning_loses_but_is_no_fault(tmp_path):
    result = play(RANDOM, local_player(tmp_path, bot_source(act="return RESIGN")))
    assert (result.faults, result.outcome.ranks) == ([], (1, 2))
    assert result.outcome.reason == "resignation"


def test_second_answer_to_a_turn_is_dropped(tmp_path):
    body = """
        hello()
        for turn in turns:
            move(turn.id, turn.legal_actions[0])
            move(turn.id, 999_999)
    """
    assert play(local_player(tmp_path, raw_source(body)), RANDOM).faults == []


def test_child_that_leaves_its_group_and_its_parent_is_still_ended(tmp_path):
    escape = """
        sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
        print(subprocess.Popen(sleeper, start_new_session=True).pid)
        os._exit(1)
    """
    result = play(local_player(tmp_path, bot_source(act=escape)), RANDOM)
    pid = int(result.journals[0].text)
    wait_for(lambda: not any(p.pid == pid and is_alive(p) for p in psutil.process_iter()), "it", 5)


def test_any_bytes_from_a_bot_give_an_answer_or_a_fault():
    rng, kinds = random.Random(1), set()
    question = bot_pb2.PlayResponse(turn=bot_pb2.Turn(id=1, legal_actions=[5]))
    good = bot_pb2.PlayRequest(move=bot_pb2.Move(turn_id=1, action=5, note="é")).SerializeToString()

    async def feed(process, data):
        seat = HostedSeat(0, process, Limits())
        seat.accept_hello(bot_pb2.Hello())
        seat.ask(question, step=1)
        seat.receive(data)
        answer = seat.awaited.result()
        assert (answer is None) == (seat.fault is not None)
        assert answer is None or answer.action in (5, None)
        kinds.add(seat.fault and seat.fault.kind)

    with closing(BotProcess([shutil.which("true")], {})) as process:
        for _ in range(300):
            data = bytearray(good)
            data[rng.randrange(len(data))] = rng.randrange(rng.choice([32, 256]))
            asyncio.run(feed(process, rng.choice([bytes(data), rng.randbytes(rng.randrange(9))])))
    assert kinds == {None, "protocol", "illegal"}


def test_log_of_an_illegal_action_lists_the_legal_ones(tmp_path):
    source = bot_source(act="print(turn.legal_actions[0]); return 999_999")
    first, complaint = play(local_player(tmp_path, source), RANDOM).journals[0].text.splitlines()
    assert complaint.startswith(f"act() returned 999999, not one of turn.legal_actions: {first}, ")


def test_sdk_prints_the_line_at_which_a_bots_time_runs_out(tmp_path):
    # No referee is there to stop it, so the result does not depend on which of the two is quicker.
    (tmp_path / "spinner.py").write_text("""
import threading, time
from botfray.sdk.client import _tracing_timeouts
from botfray.v1.bot_pb2 import PlayResponse

for response in _tracing_timeouts(iter([PlayResponse(turn={"time_left_ms": 200})])):
    print(len({time.process_time() for _ in range(1000)}))
    watcher = next(each for each in threading.enumerate() if each.name == "timeout")
    while watcher.is_alive(): pass
""")
    done = run("python", tmp_path / "spinner.py")
    assert done.stderr.startswith("The bot's time ran out here:")
    assert "while watcher.is_alive(): pass" in done.stderr
    # Bots budget by this clock, so watching it must not make it coarse.
    assert int(done.stdout) > 500


def test_bridge_of_a_bot_that_cannot_start_is_not_left_behind(tmp_path):
    before = psutil.Process().children()
    with pytest.raises(MatchAbortedError, match="Cannot start"):
        BotProcess([str(tmp_path / "missing")], {}, bridge={})
    assert set(psutil.Process().children()) <= set(before)
