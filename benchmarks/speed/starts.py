"""What it takes to start a bot, a whole short match, and the command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import grpc
import psutil

from benchmarks.speed.rows import at_most, by_turns, ratio_row
from botfray import games, wire
from botfray.referee.limits import Limits
from botfray.referee.match import play_match
from botfray.referee.players import LaunchConfig, LocalPlayer, Player
from botfray.sandbox.player import SandboxedPlayer
from botfray.sandbox.probe import find_sandbox
from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import PROGRAMS

ROUNDS = 21
# It has no messages, so it does not even import protobuf.
BARE_CLIENT = f"""
import os, grpc
channel = grpc.insecure_channel(os.environ["{wire.ADDRESS_VARIABLE}"])
list(channel.stream_stream("/{wire.SERVICE}/Play")(iter([b"hello"])))
"""


def hello_timer(socket: Path, cleanup: ExitStack) -> Callable[[Player], float]:
    """Its measure is the milliseconds from a player's launch to its first message."""
    arrivals: SimpleQueue[float] = SimpleQueue()

    def play(requests: Iterator[bytes], _context: object) -> Iterator[bytes]:
        next(requests)
        arrivals.put(time.monotonic())
        return iter(())

    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    handler = grpc.method_handlers_generic_handler(wire.SERVICE, methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    server.add_insecure_port(f"unix:{socket}")
    socket.chmod(0o666)
    server.start()
    cleanup.callback(lambda: server.stop(None).wait())

    def measure(player: Player) -> float:
        began = time.monotonic()
        with closing(player.launch(LaunchConfig(socket, "token", Limits()))):
            return 1000 * (arrivals.get(timeout=60) - began)

    return measure


def milliseconds(*command: str | Path) -> float:
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.monotonic() - began)


def cpu_milliseconds(job: Callable[[], object], times: int = 5) -> float:
    """Returns the whole machine's CPU time for one `job`, since a sandbox hides its processes'."""
    before = psutil.cpu_times()
    for _ in range(times):
        job()
    after = psutil.cpu_times()
    return 1000 * (after.user + after.system - before.user - before.system) / times


def duel(player: Player) -> None:
    assert not play_match(games.get("tech").setup("duel"), [player, player], 0, Limits()).faults


def rows() -> Iterator[str]:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        measure = hello_timer(folder / "socket", cleanup)
        bot = write_bot(folder / "bot", bot_source())
        ours = SandboxedPlayer("bot", find_sandbox(), bot, [sys.executable, "bot.py"])
        bare = LocalPlayer("bare", [sys.executable, "-c", BARE_CLIENT])
        pairs = by_turns(partial(measure, ours), partial(measure, bare), ROUNDS)
        yield ratio_row("A sandboxed bot's start, ms", "a bare gRPC client", pairs, at_most(1.6))
        pairs = by_turns(
            partial(cpu_milliseconds, partial(duel, ours)),
            partial(cpu_milliseconds, lambda: (measure(bare), measure(bare))),
            ROUNDS // 3,
        )
    yield ratio_row("A Tech duel in fresh sandboxes, CPU ms", "two such starts", pairs, None)
    pairs = by_turns(
        partial(milliseconds, PROGRAMS / "botfray", "--help"),
        partial(milliseconds, sys.executable, "-c", "pass"),
        ROUNDS,
    )
    yield ratio_row("`botfray --help`, ms", "`python -c pass`", pairs, at_most(10))
