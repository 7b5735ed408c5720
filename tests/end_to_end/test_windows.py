"""The `botfray` command on Windows, as far as Wine can stand in for that."""

import json
import re
import socket
import time
from contextlib import ExitStack

import grpc
import pytest

from botfray import wire
from botfray.replays.reader import Replay
from botfray.v1 import bot_pb2
from tests.rigs.bots import RANDOM, bot_source, local_player, play, write_bot
from tests.rigs.commands import CHECKOUT, botfray, holding_jobs, output_of, refusal_of
from tests.rigs.remote import HOLDS
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import wait_for
from tests.rigs.wine import HOME, Windows

pytestmark = [pytest.mark.xdist_group("windows"), pytest.mark.needs("wine", "windows-python", "ld")]

DUEL = "tech:duel"  # the shortest match, with the fewest processes
# Wine is slow to start a process, and no test here is about speed.
PATIENT = ("--startup", 100, "--bank", 100)
# It leaves a grandchild with no parent, no console and no token, which holds a file open.
LEAVES_A_STRAY = """
    stray = "import time; file = open('stray', 'a'); print(file=file, flush=True); time.sleep(999)"
    command = [sys.executable, "-c", stray]
    start = f"import subprocess as s; s.Popen({command!a}, creationflags=s.DETACHED_PROCESS)"
    environment = {name: it for name, it in os.environ.items() if "BOTFRAY" not in name}
    subprocess.run([sys.executable, "-c", start], env=environment, check=True)
    while not os.path.exists("stray"):
        time.sleep(0.02)
"""
SPEAKS_LINES = """#!/usr/bin/env python3
import json, os, sys
print("Привет")
print('{"hello": {}}', flush=True)
for line in sys.stdin:
    if turn := json.loads(line).get("turn"):
        move = {"turn_id": turn["id"], "action": turn["legal_actions"][0]}
        print(json.dumps({"move": move}), flush=True)
print("The input ended.")
"""
CLOSES_ITS_INPUT = """#!/usr/bin/python3
import ctypes, os, psutil, time
# Under Wine, the process behind its console holds its input too.
console = psutil.Process().children()
ctypes.windll.kernel32.FreeConsole()
psutil.wait_procs(console)
os.close(0)
print('{"hello": {}}')
time.sleep(999)
"""


@pytest.fixture(scope="module")
def site(make_stack):
    # The lag is so that a loaded machine cannot run a held bot's clock down.
    settings = NO_LADDERS | {"BOTFRAY_REMOTE_LAG_SECONDS": "120"}
    with make_stack(*ONE_SLOT, environment=settings) as stack:
        stack.alice = stack.token("alice")
        yield stack


@pytest.fixture(scope="module")
def machine(tmp_path_factory, site):
    with Windows(tmp_path_factory.mktemp("windows")) as machine:
        machine.install_botfray(site.get("client")["url"])
        yield machine


@pytest.fixture
def windows(machine):
    """The machine. The test fails if it leaves a process there, or a scratch folder."""
    before = set(machine.temp.glob("botfray-*"))
    yield machine
    wait_for(lambda: not machine.processes(), "every process to end", 20)
    assert set(machine.temp.glob("botfray-*")) == before


@pytest.fixture(scope="module")
def recorded(machine):
    """A replay from Linux, of the bot in the folder `recorded`."""
    player = local_player(machine.home / "recorded", bot_source())
    result = play(player, RANDOM, game="tech", variant="duel", startup=100, bank=100)
    (machine.home / "linux.botfray").write_bytes(result.replay)
    return "linux.botfray"


def results_of(done):
    return [json.loads(line) for line in output_of(done).splitlines()]


def holding_bot(folder, before=""):
    write_bot(folder, bot_source(HOLDS, before))
    (folder / "hold").touch()
    return folder


def test_client_says_how_to_get_the_compiled_rules(windows):
    assert "`botfray compile`" in output_of(windows.botfray("--version"))


def test_games_are_those_of_linux(windows):
    assert output_of(windows.botfray("games")) == output_of(botfray("games"))


@pytest.mark.parametrize("language", ["python", "node", "java"])
def test_starter_plays_by_the_command_that_new_prints(windows, language):
    said = output_of(
        windows.botfray("new", f"my {language}", "--game", "tactigonium", "--lang", language)
    )
    command = said.splitlines()[1]
    assert command.startswith(f'  botfray play tactigonium "my {language}" greedy')
    script = windows.home / "next.bat"
    script.write_text(f"@{command.replace('greedy', 'random')} --json --startup 100 --bank 100\r\n")
    (result,) = results_of(windows.run("cmd", "/c", script.name))
    assert result["faults"] == []
    assert result["decisions"] > 0


def test_failed_build_shows_the_compilers_words(windows):
    (windows.home / "Broken.java").write_text("class Broken { int x }")
    done = windows.botfray("play", DUEL, "Broken.java", "random")
    assert done.returncode == 1
    assert "Broken.java:1: error: ';' expected" in done.stderr
    assert done.stderr.endswith("The build failed.\n")


def test_series_in_two_jobs_gives_the_results_of_linux(windows):
    bot = write_bot(windows.home / "series", bot_source(before="print(file=open('starts', 'a'))"))
    flags = ["random", "--matches", 6, "--seed", 7, "--json", *PATIENT]
    done = windows.botfray("play", DUEL, "series", *flags, "--jobs", 2, "--replay", "ж.botfray")
    assert len((bot / "starts").read_bytes().splitlines()) <= 2
    assert results_of(done) == results_of(botfray("play", DUEL, bot, *flags))
    assert "Verified" in output_of(botfray("replay", "verify", windows.home / "ж-6.botfray"))


def test_compare_reaches_its_limit(windows):
    flags = ["--game", DUEL, "--max-pairs", 2, "--jobs", 2, "--json", *PATIENT]
    (result,) = results_of(windows.botfray("compare", "random", "random", *flags))
    assert (result["pairs"], result["faults"]) == (2, {"new": 0, "old": 0})


@pytest.mark.parametrize(
    ("act", "limits", "kind", "words"),
    [
        ("raise ValueError('Ошибка')", PATIENT, "crash", "ValueError: Ошибка"),
        ("os._exit(0xC0000005 - 2**32)", PATIENT, "crash", "by Windows (error 0xC0000005)"),
        ("time.sleep(999)", ("--startup", 100, "--bank", 0.1), "timeout", "referee waiting"),
        ("x = b'x' * 600 * 2**20; time.sleep(999)", PATIENT, "memory", "more than 512 MB"),
    ],
    ids=["exception", "access violation", "timeout", "memory"],
)
def test_fault_forfeits(windows, act, limits, kind, words):
    write_bot(windows.home / "faulty", bot_source(act))
    done = windows.botfray("play", DUEL, "faulty", "random", "--json", *limits)
    (result,) = results_of(done)
    assert [(fault["seat"], fault["kind"]) for fault in result["faults"]] == [(0, kind)]
    assert words in done.stdout + done.stderr


def test_bot_that_prints_more_than_a_pipe_holds_is_not_held_up(windows):
    write_bot(windows.home / "loud", bot_source(before="print('x' * 5_000_000, 'done')"))
    done = windows.botfray("play", DUEL, "loud", "random", "--json", "--logs", *PATIENT)
    assert results_of(done)[0]["faults"] == []
    assert "x done\n" in done.stderr


def test_script_speaks_lines_and_sees_its_input_end(windows):
    (windows.home / "lines.sh").write_text(SPEAKS_LINES, encoding="utf-8")
    done = windows.botfray("play", DUEL, "lines.sh", "random", "--json", "--logs", *PATIENT)
    assert results_of(done)[0]["faults"] == []
    assert done.stderr.splitlines()[1:] == ["Привет", "The input ended.", "---"]


def test_bot_that_closes_its_input_is_at_fault_and_not_the_bridge(windows):
    (windows.home / "deaf.sh").write_text(CLOSES_ITS_INPUT)
    done = windows.botfray("play", DUEL, "deaf.sh", "random", "--json", *PATIENT)
    assert [fault["kind"] for fault in results_of(done)[0]["faults"]] == ["disconnect"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"#!/bin/sh\n", "asks for `sh`, which is not on the PATH"), (b"\x7fELF", "a Linux program")],
)
def test_program_that_only_linux_runs_is_refused_with_the_cause(windows, content, cause):
    (windows.home / "linux.sh").write_bytes(content)
    assert cause in refusal_of(windows.botfray("play", DUEL, "linux.sh", "random"))


def test_server_that_grpcs_own_thread_lets_go_of_last_ends_quietly(windows):
    source = """if True:
        import asyncio, gc, threading
        from botfray.referee.service import serve
        from botfray.referee.system import new_event_loop

        loop, stopping, closed, collected = new_event_loop(), *(threading.Event() for _ in "123")
        hand_over = loop.call_soon_threadsafe

        def hand_over_and_linger(*arguments):
            hand_over(*arguments)
            if stopping.is_set() and closed.wait(0.5):
                gc.collect()
                collected.set()

        async def start_and_stop():
            async with serve(1, {}):
                stopping.set()

        gc.disable()
        loop.call_soon_threadsafe = hand_over_and_linger
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(start_and_stop())
        closed.set()
        collected.wait(1)
        threading.Event().wait(0.5)
    """
    done = windows.python("-c", source)
    assert (done.returncode, done.stderr) == (0, "")


def test_ctrl_c_is_quiet_when_the_loop_cannot_be_sent_another_wake_up(windows):
    source = """if True:
        import contextlib, signal
        from botfray.referee.system import new_event_loop

        loop = new_event_loop()
        with contextlib.suppress(BlockingIOError):
            while True:
                loop._csock.send(bytes(65536))
        signal.signal(signal.SIGINT, lambda *_: print("Interrupted"))
        signal.raise_signal(signal.SIGINT)
        loop.close()
    """
    done = windows.python("-c", source)
    assert (done.stdout, done.stderr) == ("Interrupted\n", "")


def test_check_ends_a_stray_process_and_removes_the_files_that_it_held(windows):
    write_bot(windows.home / "strays", bot_source(before=LEAVES_A_STRAY))
    (windows.home / "strays/lib").mkdir()
    (windows.home / "strays/lib/more.py").touch()
    said = output_of(windows.botfray("check", "strays", "--game", "tactigonium"))
    assert said.endswith("A server would accept strays.\n")
    assert "backslashes" not in said


@pytest.mark.parametrize("flags", [(), ("--matches", 9), ("--matches", 9, "--jobs", 2)], ids=str)
def test_ctrl_c_ends_a_match_quietly(windows, flags):
    bot = holding_bot(windows.home / f"held {len(flags)}")
    with windows.console("play", DUEL, bot, "random", "--bank", 9999, *flags) as console:
        wait_for((bot / "held").exists, "the third decision")
        assert any("bot.py" in each.cmdline() for each in windows.processes())
        console.press_ctrl_c()
        assert console.wait() == 130
        assert "Traceback" not in console.text


def test_ctrl_c_is_quiet_while_the_jobs_are_starting(windows):
    held = holding_jobs(windows.home / "starting")
    command = ("play", DUEL, "random", "random", "--matches", 999, "--jobs", 2, *PATIENT)
    with windows.console(*command, environment={"PYTHONPATH": windows.path(held)}) as console:
        wait_for(lambda: len(list(held.glob("held *"))) == 2, "both jobs")
        # The command itself misses a Ctrl-C in the moment when it starts them.
        time.sleep(1)
        console.press_ctrl_c()
        time.sleep(1)
        (held / "hold").unlink()
        assert console.wait() == 130
        assert "Traceback" not in console.text


def test_no_bot_outlives_a_command_that_is_killed(windows):
    bot = holding_bot(windows.home / "orphan", before=LEAVES_A_STRAY)
    # Its own id is that of the real python.exe, which the launchers do not end with them.
    source = f"""if __name__ == "__main__":
        import os, threading, time
        from botfray.cli.main import main
        def die():
            while not os.path.exists("{bot.name}/held"):
                time.sleep(0.02)
            os.kill(os.getpid(), 9)
        threading.Thread(target=die).start()
        main()
    """
    flags = ["--matches", 9, "--jobs", 2, "--bank", 9999, "--startup", 100]
    python = windows.tools / "python.exe"
    packages = {"PYTHONPATH": windows.path(windows.home / "env/Lib/site-packages")}
    done = windows.run(
        python, "-c", source, "play", DUEL, bot, "random", *flags, environment=packages
    )
    assert done.returncode == 9
    wait_for(lambda: not windows.processes(), "every process to end", 20)


@pytest.mark.parametrize("command", ["play", "rerun"])
def test_another_user_can_neither_take_a_seat_nor_keep_its_bot_out(windows, recorded, command):
    waits = """
        with open("address", "w") as file:
            file.write(os.environ["BOTFRAY_ADDRESS"])
        while not os.path.exists("go"):
            time.sleep(0.02)
    """
    bot = write_bot(windows.home / f"guarded {command}", bot_source(before=waits))
    arguments, ending = {
        "play": (["play", DUEL, bot, "random", *PATIENT], "To play it again"),
        "rerun": (["replay", "rerun", recorded, "--seat", 0, "--bot", bot], "are the same"),
    }[command]
    with windows.console(*arguments) as console, ExitStack() as cleanup:
        file = bot / "address"
        address = wait_for(lambda: file.exists() and file.read_text(), "the bot's address")
        host, port = address.split(":")
        assert host == "127.0.0.1"
        for _ in range(10):
            cleanup.enter_context(socket.create_connection((host, port)))
        channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        call = cleanup.enter_context(channel).stream_stream(f"/{wire.SERVICE}/Play")
        hello = bot_pb2.Hello(protocol_version=wire.PROTOCOL_VERSION, token="guess")
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            next(call(iter([bot_pb2.PlayRequest(hello=hello).SerializeToString()])))
        (bot / "go").touch()
        assert console.wait() == 0
        assert ending in console.text
        assert "forfeits" not in console.text


def test_replay_from_linux_is_verified_viewed_and_debugged(windows, recorded):
    assert "Verified" in output_of(windows.botfray("replay", "verify", recorded))
    page = windows.home / "страница.html"
    assert HOME in output_of(windows.botfray("replay", "view", recorded, "--output", page))
    output_of(botfray("replay", "view", windows.home / recorded, "--output", page.with_stem("l")))
    # The replay is in the page as gzip, whose header names the system that wrote it.
    ours, theirs = (each.read_text("utf-8") for each in (page, page.with_stem("l")))
    assert re.sub(r"H4sI[\w+/=]+", "", ours) == re.sub(r"H4sI[\w+/=]+", "", theirs)
    flags = ["--bot", "recorded", "--at", 2]
    said = windows.botfray("replay", "rerun", recorded, *flags, input="p self.decisions + 40\nc\n")
    assert "(Pdb) 41\n" in output_of(said)


def test_closed_pipe_ends_a_command_quietly(windows):
    source = """if True:
        import subprocess
        from subprocess import PIPE
        command = ["botfray", "play", "tech:duel", "random", "random", "--json"]
        child = subprocess.Popen(command, stdout=PIPE, stderr=PIPE)
        child.stdout.close()
        print(child.stderr.read(), child.wait())
    """
    assert output_of(windows.python("-c", source)) == "b'' 1\n"


def test_learning_environments_play_as_on_linux(windows, capsys):
    source = """if True:
        from hashlib import sha256
        from botfray import games, learning
        for game in games.IDS:
            env, digest = learning.env(game), sha256()
            env.reset(seed=1)
            for agent in env.agent_iter(50):
                seen, _, is_over, _, _ = env.last()
                digest.update(seen["observation"].tobytes())
                env.step(None if is_over else int(seen["action_mask"].argmax()))
            print(game, digest.hexdigest())
    """
    exec(source, {})
    assert output_of(windows.python("-c", source)) == capsys.readouterr().out


def test_leagues_times_are_shown_though_windows_has_no_time_zones(windows):
    source = """if True:
        from botfray.cli import league
        print(league._local("2027-01-01T12:00Z", "Asia/Tokyo"))
    """
    assert output_of(windows.python("-c", source)) == "Fri 2027-01-01 21:00 JST\n"


def test_server_says_that_it_needs_linux(windows):
    environment = {"PYTHONPATH": windows.path(CHECKOUT / "webui")}
    done = windows.python("-B", "-m", "botfray_webui", "up", environment=environment)
    assert refusal_of(done).startswith("botfray-server does not run on Windows")


def test_login_is_remembered_and_a_submitted_bot_passes_its_trial(windows, site):
    # As PowerShell pipes it.
    piped = f"\ufeff{site.alice}\r\n"
    assert "as alice" in output_of(windows.botfray("login", "--server", site.url, input=piped))
    bot = write_bot(windows.home / "sent", bot_source(before="from lib.имя import WORD"))
    (bot / "lib").mkdir()
    (bot / "lib/имя.py").write_bytes(b"WORD = 1\r\n")
    done = windows.botfray("submit", "sent", "--game", "tactigonium", "--wait", "--json")
    assert [entry["status"] for entry in results_of(done)[0]["entries"]] == ["active"]
    assert done.stderr == ""


def test_connected_bot_finishes_its_match_after_ctrl_c(windows, site):
    bot = holding_bot(windows.home / "remote", before="print('Готов')")
    flags = ["--game", "tactigonium", "--server", site.url, "--token", site.alice]
    with windows.console("connect", bot, *flags) as console:
        wait_for((bot / "held").exists, "the third decision")
        console.wait_for("Готов")
        console.press_ctrl_c()
        console.wait_for("Finishing the match")
        (bot / "hold").unlink()
        assert console.wait() == 0
        assert "Traceback" not in console.text
    (row,) = site.get("matches", bot="alice/remote", status="finished")["items"]
    replay = Replay(site.request("GET", f"matches/{row['id']}/replay").content, "the trial")
    assert list(replay.ending.faults) == []
