"""A bot that keeps within its time never forfeits, and one that does not always does."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from botfray.referee.clock import Clock
from botfray.referee.limits import Limits
from botfray.referee.meter import Meter
from botfray.replays.reader import Replay
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, write_bot
from tests.rigs.commands import PROGRAMS
from tests.rigs.waiting import wait_for

BURN = """
def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
"""
# Uses four fifths of its bank at its first decision, and gives up soon after.
FRUGAL = bot_source(
    before=BURN,
    act="""
        if self.decisions == 1:
            open("thinking", "w").close()
            burn(0.8 * turn.time_left)
        if self.decisions == 5:
            return RESIGN
    """,
)


def test_increment_is_for_game_turns_and_start_up_is_apart():
    cpu = [0.0]
    clock = Clock(Limits(startup=10, bank=2, increment=0.5), lambda: cpu[0])
    cpu[0] = 9
    assert clock.overrun() is None
    clock.open_bank()
    for _ in range(3):
        clock.credit(turns=1)
    cpu[0] = 10
    assert (clock.time_left(), clock.charge(), clock.charge()) == (1.5, 1, 0)
    cpu[0] = 11.54
    assert clock.overrun() is None
    cpu[0] = 11.56
    assert clock.overrun() == "used up its 2.5 s of CPU time"


def test_waiting_for_a_core_is_excused_up_to_a_bound():
    clock = Clock(Limits(bank=1), lambda: 0.0)
    clock.open_bank()
    clock.wait(0, queued=100)  # off turn, which excuses nothing
    clock.wait(14.5, queued=14.5)
    assert clock.overrun() is None
    clock.wait(1, queued=1)
    assert clock.overrun() == "kept the referee waiting for over 5 s"


def test_meter_sees_a_process_wait_for_a_core():
    core = min(os.sched_getaffinity(0))
    spin = (
        f"import os, time; os.sched_setaffinity(0, [{core}])\n{BURN}\nburn(0.3); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    rivals = [subprocess.Popen([sys.executable, "-uc", spin], **pipes) for _ in range(3)]
    meter = Meter(rivals[0].pid)
    for rival in rivals:
        rival.stdout.readline()
    wait_for(lambda: not meter.is_runnable(), "it to fall asleep")
    first, second = meter.newly_queued_seconds(), meter.newly_queued_seconds()
    for rival in rivals:
        rival.communicate(b"\n")
    assert first > second == 0


def test_slow_import_is_start_up_and_not_move_time(tmp_path):
    slow = local_player(tmp_path, bot_source(before=f"{BURN}\nburn(3)", act="return RESIGN"))
    assert play(slow, RANDOM, bank=0.5).faults == []


def test_decision_that_ran_out_of_time_counts_in_the_seats_total(tmp_path):
    endless = local_player(tmp_path, bot_source(before=BURN, act="burn(600)"))
    result = play(endless, RANDOM, bank=0.5, increment=0)
    assert (fault_kinds(result), result.seat_decisions[0]) == ([(0, "timeout")], 0)
    assert result.charged[0] > 0.5


def test_each_decisions_time_is_in_the_replay(tmp_path):
    result = play(local_player(tmp_path, FRUGAL), RANDOM, bank=0.5, increment=0)
    charged = [step.charged.get(0, 0) for step in Replay(result.replay).steps()]
    assert charged[1] == max(charged) > 0.3
    assert sum(charged) == pytest.approx(result.charged[0], abs=1e-4)


def test_spinning_off_turn_costs_the_spinner_and_not_its_opponent(tmp_path):
    spin = """
        if self.decisions == 1:
            spinner = [sys.executable, "-c", "import time\\nwhile time.process_time() < 1: pass"]
            self.spinners = [subprocess.Popen(spinner) for _ in range(4)]
        if self.decisions == 4:
            self.spinners[0].wait(), self.spinners[1].wait()
    """
    players = (
        local_player(tmp_path / "a", FRUGAL),
        local_player(tmp_path / "b", bot_source(act=spin)),
    )
    assert fault_kinds(play(*players, bank=1, increment=0)) == [(1, "timeout")]


@pytest.mark.parametrize("trick", ["pass", "import signal; signal.signal(17, signal.SIG_IGN)"])
def test_time_of_children_that_have_ended_is_charged(trick, tmp_path):
    seconds = 0.03 if trick == "pass" else 0.4
    farm = f"""
        child = "import time\\nwhile time.process_time() < {seconds}: pass"
        for _ in range({round(3 / seconds)}):
            subprocess.run([sys.executable, "-S", "-c", child])
        return RESIGN
    """
    result = play(local_player(tmp_path, bot_source(farm, trick)), RANDOM, bank=1, increment=0)
    assert fault_kinds(result) == [(0, "timeout")]


def test_referees_own_pause_costs_no_bot_anything(tmp_path):
    command = [PROGRAMS / "botfray", "play", "tactigonium", write_bot(tmp_path, FRUGAL), "random"]
    clock = ["--bank", "0.3", "--increment", "0", "--json"]
    with subprocess.Popen([*command, *clock], stdout=subprocess.PIPE) as referee:
        wait_for((tmp_path / "thinking").exists, "the bot to think")
        referee.send_signal(signal.SIGSTOP)
        time.sleep(3.2)  # longer than the bank, and than the limit on waiting behind it
        referee.send_signal(signal.SIGCONT)
        line = json.loads(referee.communicate()[0])
    assert (line["faults"], line["reason"]) == ([], "resignation")
