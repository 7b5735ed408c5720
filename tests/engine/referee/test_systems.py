"""What the referee needs of a system like macOS, as far as Linux can stand in for one."""

import subprocess
import tempfile
from types import SimpleNamespace

import psutil
import pytest

from botfray.referee import meter, seat
from tests.engine.referee.test_reuse import series
from tests.rigs.bots import RANDOM, bot_source, fault_kinds, local_player, play, write_bot
from tests.rigs.commands import PROGRAMS
from tests.rigs.remote import HOLDS
from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def no_proc(monkeypatch):
    """Leaves the meter with psutil alone."""
    monkeypatch.setattr(meter, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(meter, "_LISTS_CHILDREN", False)
    monkeypatch.setattr(meter, "_thread_files", lambda pid, name: iter(()))
    monkeypatch.setattr(seat, "QUIET_SECONDS", 0.05)


@pytest.mark.parametrize(
    ("child", "bank", "words"),
    [
        ("while True: pass", 0.3, "of CPU time"),
        ("import time; held = b'x' * 300 * 2**20; time.sleep(99)", 99, "MB of memory"),
    ],
)
def test_childs_time_and_memory_count_with_no_proc(no_proc, tmp_path, child, bank, words):
    parent = local_player(
        tmp_path, bot_source(f"subprocess.run([sys.executable, '-c', {child!r}])")
    )
    # With no excuse for waiting, a loaded machine could otherwise end the wait first.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("botfray.referee.clock.WAIT_GRACE_SECONDS", 99)
        (fault,) = play(parent, RANDOM, bank=bank, memory_mb=200).faults
    assert fault.seat == 0
    assert words in fault.detail


def test_process_plays_again_with_no_proc(no_proc, tmp_path):
    player = local_player(tmp_path, bot_source(before="print(file=open('starts', 'a'))"))
    assert [fault_kinds(result) for result in series(player, RANDOM, matches=2)] == [[], []]
    assert (tmp_path / "starts").read_text() == "\n"


@pytest.mark.parametrize("name", ["long" * 30, "50%41?#", "ж" * 25])
def test_match_is_played_whatever_the_temporary_folder_is_called(name, monkeypatch):
    with tempfile.TemporaryDirectory(prefix=name, dir="/tmp") as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        assert play(RANDOM, RANDOM, game="tech", variant="duel").faults == []


def test_jobs_and_their_bots_end_when_the_command_is_killed(tmp_path):
    bot = write_bot(tmp_path / "mine", bot_source(HOLDS))
    (bot / "hold").touch()
    flags = ["--matches", "9", "--jobs", "2", "--bank", "9999"]
    command = [PROGRAMS / "botfray", "play", "tech:duel", bot, "random", *flags]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for((bot / "held").exists, "the third decision")
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    (bot / "hold").unlink()
    wait_for(lambda: not any(map(is_alive, family)), "every process to end", 60)
