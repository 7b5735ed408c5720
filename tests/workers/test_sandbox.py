"""Misbehaving bots in the real sandbox.

Each is bounded, so that it is harmless if a guard fails, and aims only at files, listeners and
processes that its test sets up.
"""

import errno
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import textwrap
import threading
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from botfray.errors import MatchAbortedError
from botfray.folders import make_world_readable
from botfray.replays.reader import Replay
from botfray.sandbox import probe, working_folder
from botfray.sandbox.bubblewrap import LIBRARY_FOLDER, MAX_PROCESSES, SCRATCH_MB
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import NoSandboxError, find_sandbox
from botfray.sandbox.working_folder import MAX_COPIED_FILE_MB, WRITABLE_MB, lay_out
from tests.rigs.bots import (
    RANDOM,
    bot_source,
    fault_kinds,
    local_player,
    play,
    raw_source,
    write_bot,
)
from tests.rigs.commands import CHECKOUT
from tests.rigs.ordinary_user import NOBODY, as_ordinary_user
from tests.rigs.stack import is_alive
from tests.rigs.waiting import wait_for

RESIGNS_SOON = "if self.decisions > 20: return RESIGN"
ATTEMPT = """
import glob, mmap, socket
def attempt(name, action):
    try:
        action()
    except (OSError, ValueError, LookupError):
        print(name, "refused")
    else:
        print(name, "worked")
"""


@pytest.fixture
def confine(sandbox, tmp_path):
    def make(source, name="suspect", box=sandbox):
        folder = write_bot(tmp_path / name, source)
        for path in (folder, folder / "bot.py"):
            path.chmod(0o777)
        return SandboxedPlayer(name, box, folder, [sys.executable, "bot.py"])

    return make


def outcomes(make_player, attempts, before=""):
    """What came of each attempt, in a match that then ends properly."""
    calls = "\n".join(f"attempt({name!r}, lambda: {code})" for name, code in attempts.items())
    source = bot_source(RESIGNS_SOON, before=f"{ATTEMPT}\n{textwrap.dedent(before)}\n{calls}")
    result = play(make_player(source), RANDOM)
    assert result.faults == [], result.journals[0].text
    return dict(line.rsplit(" ", 1) for line in result.journals[0].text.splitlines())


def assert_only_the_sandbox_stops(attempts, confine, tmp_path, before=""):
    """The same attempts work with no sandbox, which shows that they can."""
    free = outcomes(lambda source: local_player(tmp_path / "free", source), attempts, before)
    assert free == dict.fromkeys(attempts, "worked")
    assert outcomes(confine, attempts, before) == dict.fromkeys(attempts, "refused")


def test_ordinary_work_is_possible(confine):
    attempts = {
        "numpy": "__import__('numpy').ones((99, 99)).sum()",
        "scratch": "open('/tmp/notes', 'w').write('x')",
        "own files": "open('bot.py').read()",
        "pool": "__import__('multiprocessing').Pool(2).map(abs, [1, 2])",
        "zeros": "open('/dev/zero', 'rb').read(9)[8]",
    }
    assert outcomes(confine, attempts) == dict.fromkeys(attempts, "worked")


def test_listeners_are_out_of_reach(confine, tmp_path):
    path, abstract = f"{tempfile.mkdtemp(dir='/tmp')}/socket", f"\0botfray-test-{os.getpid()}"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(path, family=socket.AF_UNIX),
        socket.create_server(abstract, family=socket.AF_UNIX),
    ):
        for opened in (Path(path), Path(path).parent):
            opened.chmod(0o777)
        attempts = {
            "loopback": f"socket.create_connection({tcp.getsockname()}, 5)",
            "unix": f"socket.socket(socket.AF_UNIX).connect({path!r})",
            "abstract": f"socket.socket(socket.AF_UNIX).connect({abstract!r})",
        }
        assert_only_the_sandbox_stops(attempts, confine, tmp_path)
    Path(path).unlink()
    Path(path).parent.rmdir()


def test_secrets_and_other_processes_are_out_of_reach(confine, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://made:up@127.0.0.1/nothing")
    for name in ("botfray.sqlite3", "secret-key"):
        (tmp_path / name).write_text("secret")
    rival = confine(bot_source(), "rival").folder
    with subprocess.Popen(["sleep", "200"]) as opponent:
        attempts = {
            "database": f"open('{tmp_path}/botfray.sqlite3')",
            "secret key": f"open('{tmp_path}/secret-key')",
            "environment": "os.environ['DATABASE_URL']",
            "another bot": f"open('{rival}/bot.py')",
            "another seat": "glob.glob(os.environ['BOTFRAY_ADDRESS'][5:-1] + '*')[1]",
            # Where the seed and the other seats' tokens are.
            "the referee": f"open('/proc/{os.getpid()}/maps')",
            # Signal 0 only asks whether a signal could be sent.
            "signal the referee": f"os.kill({os.getpid()}, 0)",
            "signal an opponent": f"os.kill({opponent.pid}, 0)",
        }
        try:
            assert_only_the_sandbox_stops(attempts, confine, tmp_path)
        finally:
            opponent.kill()


def test_data_folder_inside_a_visible_one_is_hidden(confine, sandbox):
    data = Path(pytest.__file__).parent
    attempts = {"data": f"open('{data}/__init__.py')"}
    assert outcomes(confine, attempts) == {"data": "worked"}
    hiding = replace(sandbox, hidden=(data,))
    assert outcomes(lambda source: confine(source, box=hiding), attempts) == {"data": "refused"}


def test_writing_is_kept_to_the_scratch_space_and_its_size(confine, tmp_path):
    attempts = {
        "the upload": "open('/run/botfray/upload/left-behind', 'w')",
        "fill own folder": f"open('left-behind', 'wb').write(bytes({WRITABLE_MB + 8} << 20))",
        "outside": f"open('{tmp_path}/left-behind', 'w')",
        "root": "os.access('/', os.W_OK) or [][0]",
        "devices": "os.access('/dev', os.W_OK) or [][0]",
        "library": f"os.access('{LIBRARY_FOLDER}/botfray', os.W_OK) or [][0]",
        "fill scratch": f"open('/tmp/big', 'wb').write(bytes({SCRATCH_MB + 8} << 20))",
        "fill shm": f"open('/dev/shm/big', 'wb').write(bytes({SCRATCH_MB + 8} << 20))",
    }
    assert outcomes(confine, attempts) == dict.fromkeys(attempts, "refused")
    assert list(tmp_path.rglob("left-behind")) == []


def add_files(player, files):
    for name, content in files.items():
        (path := player.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    make_world_readable(player.folder)
    return player


def test_bot_writes_beside_itself_and_no_other_seat_or_match_sees_it(confine):
    before = """
        import pathlib, shutil, sqlite3
        here = pathlib.Path(__file__).resolve().parent
        print(sorted(os.listdir()), open("bot.log").read(), os.path.getsize("logs/long.log"))
        open("new.txt", "x").write("new")
        open(here / "bot.log", "a").write(" and more")
        open("logs/long.log", "w").write("short")
        open("models/v1/notes.txt", "x").write("beside the weights")
        os.makedirs("deep/er")
        os.replace("new.txt", "data/table.pickle")
        sqlite3.connect("data/book.db").execute("create table moves (move)")
        shutil.rmtree("data")
        print(open("bot.log").read(), open("logs/long.log").read())
    """
    large = bytes((MAX_COPIED_FILE_MB << 20) + 1)
    files = {"bot.log": b"old", "logs/long.log": large, "data/table.pickle": b"old"}
    files["models/v1/weights"] = large
    player = add_files(confine(bot_source(RESIGNS_SOON, before)), files)
    listing = ["bot.log", "bot.py", "data", "logs", "models"]
    for _ in range(2):
        logs = [journal.text for journal in play(player, player).journals]
        assert logs == [f"{listing} old {len(large)}\nold and more short\n"] * 2
    assert sorted(path.name for path in player.folder.iterdir()) == listing
    assert {name: (player.folder / name).read_bytes() for name in files} == files


def test_large_files_are_not_copied_and_take_none_of_the_room(confine, monkeypatch):
    monkeypatch.setattr(working_folder, "MAX_MOUNTED_FILES", 1)
    megabytes = {"small.onnx": 5, "large.onnx": 100}
    files = {name: bytes(size << 20) for name, size in megabytes.items()}
    attempts = {
        "read": f"[len(open(name, 'rb').read()) >> 20 for name in {list(megabytes)}] == [5, 100]"
        " or [][0]",
        "use all the room": f"open('cache', 'wb').write(bytes({WRITABLE_MB} << 20))",
        "change the mounted": "open('large.onnx', 'r+b')",
        "change the linked": "open('small.onnx', 'r+b')",
    }
    found = outcomes(lambda source: add_files(confine(source), files), attempts)
    assert list(found.values()) == ["worked", "worked", "refused", "refused"]


def test_copies_stop_at_their_limit_and_source_comes_first(tmp_path):
    for number in range(20):
        with (tmp_path / f"shard{number}").open("wb") as file:
            file.truncate(3 << 20)
    layout = lay_out(write_bot(tmp_path, "pass"))
    assert (layout.copied[0], len(layout.copied), len(layout.mounted)) == ("bot.py", 11, 10)


def test_working_folder_that_cannot_be_filled_is_the_platforms_fault(confine):
    player = confine(bot_source())
    (player.folder / "bot.py").chmod(0)
    with pytest.raises(MatchAbortedError, match="failed to start"):
        play(player, RANDOM)


def test_unmetered_memory_and_new_namespaces_are_refused(confine, tmp_path):
    attempts = {
        "shared mapping": "mmap.mmap(-1, 4096)",
        "mapped zeros": "mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)",
        "memfd": "os.memfd_create('x')",
        "namespace": "subprocess.call(['unshare', '-U', 'true'], stderr=-3) and [][0]",
    }
    assert_only_the_sandbox_stops(attempts, confine, tmp_path)


def test_locks_and_watches_on_shared_files_carry_no_signal(confine, tmp_path):
    # A second opening of the bot's own file stands for another bot.
    before = """
        import ctypes, fcntl, struct
        def is_seen(lock):
            first, second = open("bot.py"), open("bot.py")
            lock(first)
            try:
                fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            query = struct.pack("hhqqi", fcntl.F_WRLCK, 0, 0, 0, 0)
            found = struct.unpack("hhqqi", fcntl.fcntl(second, fcntl.F_OFD_GETLK, query))
            if found[0] == fcntl.F_UNLCK:
                raise LookupError
        shared = struct.pack("hhqqi", fcntl.F_RDLCK, 0, 0, 0, 0)
        libc = ctypes.CDLL(None)
    """
    attempts = {
        "flock": "is_seen(lambda file: fcntl.flock(file, fcntl.LOCK_SH))",
        "lockf": "is_seen(lambda file: fcntl.lockf(file, fcntl.LOCK_SH))",
        "file lock": "is_seen(lambda file: fcntl.fcntl(file, fcntl.F_OFD_SETLK, shared))",
        "watch": "libc.inotify_add_watch(libc.inotify_init(), b'bot.py', 1) < 0 and [][0]",
    }
    assert_only_the_sandbox_stops(attempts, confine, tmp_path, before)


def test_processes_are_capped_and_none_is_left_behind(confine):
    mark = f"59.{os.getpid()}"
    swarm = f"""
        children = []
        try:
            while len(children) < {2 * MAX_PROCESSES}:
                children.append(subprocess.Popen(["sleep", "{mark}"], start_new_session=True))
        except OSError:
            print(len(children))
        os._exit(1)
    """
    # The opponent starts its threads while the swarm is there.
    result = play(confine(bot_source(act=swarm)), confine(bot_source(), "honest"))
    assert fault_kinds(result) == [(0, "crash")]
    assert 10 < int(result.journals[0].text) < MAX_PROCESSES

    def sleepers():
        everyone = psutil.process_iter(["cmdline"])
        return [
            each for each in everyone if mark in (each.info["cmdline"] or ()) and is_alive(each)
        ]

    wait_for(lambda: not sleepers(), "the children to end", 10)


# Each child works for 20 ms, which is too short for a sweep to be likely to see it.
CHILDREN = """
import ctypes, platform, signal, struct, threading
libc = ctypes.PyDLL(None, use_errno=True)
SIGACTION, CLONE = {"x86_64": (13, 56), "aarch64": (134, 220)}[platform.machine()]
SA_NOCLDWAIT, CLONE_PARENT, CLONE_UNTRACED = 2, 0x8000, 0x800000

def call(*words):
    if (result := libc.syscall(*map(ctypes.c_long, words))) < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result

def on_child_exit(handler, flags=0):
    action = ctypes.create_string_buffer(struct.pack("4Q", handler, flags, 0, 0))
    call(SIGACTION, signal.SIGCHLD, ctypes.addressof(action), 0, 8)

def clone(flags=signal.SIGCHLD):
    return call(CLONE, flags, 0, 0, 0, 0)

def orphan():
    if (pid := clone()) == 0 and clone():
        os._exit(0)
    return pid

def farm(count, start=clone, end=lambda: os._exit(0), wait=False):
    for _ in range(count):
        done, working = os.pipe()
        if (pid := start()) == 0:
            while time.process_time() < 0.02:
                pass
            end()
        os.close(working), os.read(done, 1), os.close(done)
        if wait:
            os.waitpid(pid, 0x40000000)

def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start(), thread.join()
"""
WAYS_TO_END = {
    "waited for": "farm(5, wait=True)",
    "never waited for": "farm(5)",
    "orphaned": "farm(5, orphan)",
    "no exit signal": "farm(5, lambda: clone(0), wait=True)",
    "another exit signal": "farm(5, lambda: clone(signal.SIGURG))",
    "a sibling": "farm(5, lambda: clone(CLONE_PARENT | signal.SIGCHLD))",
    "SA_NOCLDWAIT": "on_child_exit(0, SA_NOCLDWAIT), farm(5)",
    "ignored": "on_child_exit(1), farm(5)",
    "ignored and killed": "farm(5, end=lambda: os.kill(os.getpid(), signal.SIGKILL))",
    "ignored by a thread": "in_thread(lambda: farm(5))",
    "waited for by one that is ignored": (
        "farm(1, end=lambda: (on_child_exit(0), farm(4, wait=True), os._exit(0)))"
    ),
}


def test_each_childs_time_is_charged_once_however_it_ends(confine):
    act = f"""
        if self.decisions > {len(WAYS_TO_END)}:
            return RESIGN
        exec({list(WAYS_TO_END.values())}[self.decisions - 1])
    """
    result = play(confine(bot_source(act, CHILDREN)), RANDOM)
    assert result.faults == [], result.journals[0].text
    charges = [step.charged[0] for step in Replay(result.replay).steps() if 0 in step.charged]
    by_way = dict(zip(WAYS_TO_END, charges, strict=True))
    assert {way: charge for way, charge in by_way.items() if charge < 0.1} == {}
    assert statistics.median(charges) < 0.2


def test_bot_that_ignores_its_children_still_runs_out_of_time(confine):
    act = "signal.signal(signal.SIGCHLD, signal.SIG_IGN); farm(30); return RESIGN"
    result = play(confine(bot_source(act, CHILDREN)), RANDOM, bank=0.5, increment=0)
    assert [fault.detail for fault in result.faults] == ["The bot used up its 0.5 s of CPU time."]


def test_child_cannot_be_started_out_of_the_meters_sight(confine, tmp_path):
    attempts = {"untraced": "clone(CLONE_UNTRACED | signal.SIGCHLD) or os._exit(0)"}
    assert_only_the_sandbox_stops(attempts, confine, tmp_path, CHILDREN)


def test_signals_and_exit_statuses_work_as_they_do_outside(confine):
    before = """
        import asyncio, signal
        def check(is_true):
            assert is_true
        def stop_and_go():
            child = subprocess.Popen(["cat"], stdin=-1, stdout=-1, bufsize=0)
            child.send_signal(signal.SIGSTOP)
            check(os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1]))
            child.stdin.write(b"x")
            check(__import__("select").select([child.stdout], [], [], 0.1)[0] == [])
            child.send_signal(signal.SIGCONT)
            check(child.stdout.read(1) == b"x")
            child.terminate()
            check(child.wait() == -signal.SIGTERM)
        def alarm():
            rung = []
            signal.signal(signal.SIGALRM, lambda *_: rung.append(1))
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            while not rung:
                time.sleep(0.01)
        async def shell():
            child = await asyncio.create_subprocess_shell("(exit 7) & wait $!")
            check(await child.wait() == 7)
    """
    attempts = {"stop": "stop_and_go()", "alarm": "alarm()", "shell": "asyncio.run(shell())"}
    assert outcomes(confine, attempts, before) == dict.fromkeys(attempts, "worked")


HOARDERS = {
    "in one process": "hoard = b'x' * 150_000_000",
    "over its children": """
        for _ in range(3):
            code = "import time; hoard = b'x' * 50_000_000; time.sleep(60)"
            subprocess.Popen([sys.executable, "-c", code])
    """,
    "in a shared mapping": """
        import mmap
        maps = []
        for folder in ("/tmp", "/dev/shm"):
            with open(f"{folder}/hoard", "w+b") as file:
                file.truncate(60 << 20)
                maps.append(mmap.mmap(file.fileno(), 60 << 20))
            for page in range(0, 60 << 20, 4096):
                maps[-1][page] = 1
    """,
    "in empty files": "for name in range(50_000): os.mknod(f'/tmp/{name}')",
    "in empty files beside itself": "for name in range(50_000): os.mknod(str(name))",
    "all at once": "hoard = bytearray(900_000_000)",
}


@pytest.mark.parametrize("how", HOARDERS)
def test_too_much_memory_forfeits(how, confine):
    hoarder = confine(bot_source(act=f"{textwrap.dedent(HOARDERS[how])}\ntime.sleep(60)"))
    assert fault_kinds(play(hoarder, RANDOM, memory_mb=100)) == [(0, "memory")]


def test_printing_50_mb_is_drained_and_capped(confine):
    flood = "if self.decisions == 1: print('first', *['x' * 999_999] * 50, 'last')"
    result = play(confine(bot_source(act=f"{flood}\n{RESIGNS_SOON}")), RANDOM)
    text = result.journals[0].text
    assert result.faults == []
    assert (text[:5], text[-5:], len(text) < 130_000) == ("first", "last\n", True)


RUDE_CLIENTS = {
    "huge message": ("hello(); next(turns); send(bytes(8_000_000)); time.sleep(60)", "disconnect"),
    "never reads": ("hello(described_actions=True); time.sleep(60)", "timeout"),
    "floods answers": (
        "hello(); turn = next(turns)\nfor _ in range(999): move(1, turn.legal_actions[0])\n"
        "time.sleep(60)",
        "protocol",
    ),
}


@pytest.mark.parametrize("how", RUDE_CLIENTS)
def test_rude_client_forfeits_and_its_opponent_does_not(how, confine):
    body, kind = RUDE_CLIENTS[how]
    result = play(confine(raw_source(body)), RANDOM, bank=1 if kind == "timeout" else None)
    assert fault_kinds(result) == [(0, kind)]


def test_bot_can_neither_take_another_seat_nor_crowd_it_out(confine):
    body = """
        import socket
        hello()
        time.sleep(0.3)
        for token in ("", "1", os.environ["BOTFRAY_SEAT_TOKEN"]):
            second = pb.PlayRequest(hello=pb.Hello(protocol_version=1, token=token))
            play = channel.stream_stream("/botfray.v1.BotService/Play")
            print(play(iter([second.SerializeToString()])).code().name)
        crowd = [socket.socket(socket.AF_UNIX) for _ in range(40)]
        for each in crowd:
            each.connect(os.environ["BOTFRAY_ADDRESS"][5:])
        for turn in turns:
            move(turn.id, turn.legal_actions[0])
    """
    late = confine(bot_source(RESIGNS_SOON, before="time.sleep(2)"), "late")
    result = play(confine(raw_source(body)), late)
    assert result.faults == []
    assert result.journals[0].text.split() == ["UNAUTHENTICATED"] * 3


def test_signal_is_named_as_the_cause_of_a_crash(confine):
    result = play(confine(bot_source(act="os.kill(os.getpid(), 11)")), RANDOM)
    assert "Segmentation fault" in result.faults[0].detail


def test_bot_cannot_get_its_match_aborted_by_signalling_the_sandboxs_init(confine):
    # Tracing lets signals through to an init that would otherwise never see them.
    act = """
        for number in sorted(signal.valid_signals(), key=lambda each: each == signal.SIGSTOP):
            with contextlib.suppress(PermissionError):
                os.kill(1, number)
        return -5
    """
    result = play(confine(bot_source(act, "import contextlib, signal")), RANDOM)
    assert fault_kinds(result) == [(0, "illegal")]


def test_sandbox_that_cannot_be_set_up_is_the_platforms_fault(confine, tmp_path):
    with pytest.raises(MatchAbortedError, match="failed to start"):
        play(replace(confine(bot_source()), folder=tmp_path / "gone"), RANDOM)


def test_sandbox_killed_from_outside_is_the_platforms_fault(confine):
    player = confine(bot_source(act="time.sleep(60)"))

    def kill_it():
        def ours():
            return [c for c in psutil.Process().children() if str(player.folder) in c.cmdline()]

        wait_for(lambda: ours() and len(ours()[0].children(recursive=True)) > 1, "the sandbox")
        ours()[0].kill()

    threading.Thread(target=kill_it).start()
    with pytest.raises(MatchAbortedError, match="from outside"):
        play(player, RANDOM)


def test_sandbox_that_cannot_be_traced_runs_nothing_and_names_the_fix(confine, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr("botfray.sandbox.tracer._ptrace", refuse)
    with pytest.raises(MatchAbortedError, match="ptrace: Operation not permitted"):
        play(confine(bot_source(act="return RESIGN")), RANDOM)
    with pytest.raises(NoSandboxError, match=r"ptrace: Operation not permitted.*ptrace_scope"):
        find_sandbox()


def test_match_leaves_no_thread_or_descriptor_behind(confine):
    player, us = confine(bot_source(act="return RESIGN")), psutil.Process()
    play(player, RANDOM)  # the first match opens what gRPC keeps
    before = threading.active_count(), us.num_fds()
    play(player, RANDOM)
    wait_for(lambda: threading.active_count() <= before[0] and us.num_fds() <= before[1], "it", 5)


def test_bubblewrap_that_cannot_start_names_the_fix(tmp_path, monkeypatch):
    fake = tmp_path / "bwrap"
    fake.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NoSandboxError, match=r"uid map.*user namespaces"):
        find_sandbox()


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        ("sys.platform = 'darwin'", "It needs Linux"),
        ("ctypes.util.find_library = lambda name: None", "apt install libseccomp2"),
    ],
)
def test_machine_without_libseccomp_imports_the_sandbox_and_is_told_what_it_needs(machine, advice):
    script = f"""
import ctypes.util, sys
from botfray.sandbox import host, probe
assert "pyseccomp" not in sys.modules
{machine}
try:
    probe.find_sandbox()
except probe.NoSandboxError as error:
    print(error)
"""
    assert advice in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize("is_restricted", [True, False])
def test_apparmor_profile_is_named_when_it_is_the_cure(tmp_path, monkeypatch, is_restricted):
    fake = tmp_path / "bwrap"
    fake.write_text("#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: NOBODY)
    setting = tmp_path / probe._APPARMOR_RESTRICTION.name
    setting.write_text(f"{is_restricted:d}\n")
    monkeypatch.setattr(probe, "_APPARMOR_RESTRICTION", setting)
    with pytest.raises(NoSandboxError) as refusal:
        find_sandbox()
    steps = re.findall(r"sudo ([^`&]*[^`& ])", str(refusal.value))
    assert len(steps) == (3 if is_restricted else 0)
    manual = "".join(page.read_text() for page in (CHECKOUT / "docs").glob("*.md"))
    assert [step for step in steps if step not in manual] == []
    if is_restricted:
        assert "  userns,\n" in (CHECKOUT / steps[0].split()[1]).read_text()


if os.geteuid() == 0:  # for anyone else, the tests above are that run already

    @pytest.mark.timeout(900)
    def test_all_of_that_holds_for_an_ordinary_user():
        with tempfile.TemporaryDirectory(dir="/tmp") as home:
            os.chown(home, NOBODY, NOBODY)
            suite = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
            done = subprocess.run(
                [*as_ordinary_user(), *suite],
                cwd=CHECKOUT,
                env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": home, "TMPDIR": home},
                capture_output=True,
                text=True,
            )
        assert done.returncode == 0, done.stdout + done.stderr


def test_only_a_sandboxed_bot_skips_the_last_collection_and_neither_loses_output(confine, tmp_path):
    before = """
        import atexit, gc
        atexit.register(lambda: print("Skipped:", gc.get_freeze_count() > 0))
        left_open = open("notes", "w")
        left_open.write("kept")
    """
    source = bot_source(RESIGNS_SOON, before) + "print('After the match.')\n"
    result = play(confine(source), local_player(tmp_path / "local", source))
    assert [journal.text.splitlines() for journal in result.journals] == [
        ["After the match.", "Skipped: True"],
        ["After the match.", "Skipped: False"],
    ]
    assert (tmp_path / "local/notes").read_text() == "kept"
