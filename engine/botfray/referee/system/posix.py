"""Processes, pipes and sockets on Linux and macOS."""

import asyncio
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from botfray.referee.meter import Meter

assert sys.platform != "win32"

Socket = Path  # of a unix socket

SERVER_OPTIONS = [
    # For each socket. Every seat has its own, so that none can crowd another out.
    ("grpc.max_allowed_incoming_connections", 4),
]

# The path of a unix socket stops at 103 bytes on macOS, and gRPC reads it as part of a URI.
_SUITABLE_FOLDER = re.compile(r"[\w/.-]{1,59}", re.ASCII)


def new_event_loop() -> asyncio.AbstractEventLoop:
    """Returns a uvloop, which is quicker: each decision takes several turns of the loop."""
    import uvloop

    return uvloop.new_event_loop()


@contextmanager
def starting_without_ctrl_c() -> Iterator[None]:
    """A process that is started in this block does not get Ctrl-C, until it unblocks SIGINT."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def listening(add_port: Callable[[str], int], count: int) -> Iterator[list[Socket]]:
    """Yields `count` sockets, which it opens with a gRPC server's `add_insecure_port`."""
    parent = None if _SUITABLE_FOLDER.fullmatch(tempfile.gettempdir()) else "/tmp"
    with tempfile.TemporaryDirectory(prefix="botfray-", dir=parent) as folder:
        sockets = [Path(folder, f"seat-{number}") for number in range(count)]
        for socket in sockets:
            add_port(address_of(socket))
            # Sandboxed bots run as other users. The folder around it keeps everyone else out.
            socket.chmod(0o666)
        yield sockets


def address_of(socket: Socket) -> str:
    return f"unix:{socket}"


def inherited_number(descriptor: int) -> int:
    """Returns the number by which a child knows a descriptor that is in its `pass_fds`."""
    return descriptor


def path_for_tools(folder: Path) -> Path:
    """Returns a path of an existing folder that any compiler can take as an argument."""
    return folder


class ProcessGroup(subprocess.Popen[bytes]):
    """A child and its descendants, in a session of their own, which Ctrl-C does not reach.

    `needs_console` matters only on Windows.
    """

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        folder: Path | None = None,
        pass_fds: Sequence[int] = (),
        *,
        needs_console: bool = True,
        **streams: Any,
    ) -> None:
        super().__init__(
            command,
            cwd=folder,
            env=environment,
            pass_fds=pass_fds,
            start_new_session=True,
            **streams,
        )

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.pid)

    def kill_all(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def close(self) -> None:
        """Waits for the child, which has ended or been killed."""
        self.wait()


class OutputPipe:
    """A pipe that is read without blocking. The caller closes `write_fd` once a child has it."""

    def __init__(self) -> None:
        self._fd, self.write_fd = os.pipe()
        os.set_blocking(self._fd, False)
        self._poll = select.poll()
        self._poll.register(self._fd, select.POLLIN)

    def read(self) -> bytes | None:
        """Returns up to a pipeful, which may be nothing, or None once the writers have all gone."""
        # It polls first, since it is called at every decision and a read of nothing raises.
        if not self._poll.poll(0):
            return b""
        return os.read(self._fd, 1 << 16) or None

    def wait(self, seconds: float) -> None:
        """Returns when it is worth reading again, and after `seconds` at the latest."""
        self._poll.poll(seconds * 1000)

    def watch(self, read: Callable[[], bool]) -> None:
        """Has the running loop call `read` whenever there is output, until it returns False."""
        asyncio.get_running_loop().add_reader(
            self._fd, lambda: None if read() else self.stop_watching()
        )

    def stop_watching(self) -> None:
        asyncio.get_running_loop().remove_reader(self._fd)

    def close(self) -> None:
        os.close(self._fd)
