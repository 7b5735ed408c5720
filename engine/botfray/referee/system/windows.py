"""Processes, pipes and sockets on Windows."""

import _winapi
import asyncio
import ctypes
import errno
import msvcrt
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import grpc
import psutil

from botfray.referee.meter import Meter
from botfray.referee.system import job_object

assert sys.platform == "win32"

Socket = int  # a TCP port on loopback, since few gRPC clients can dial a unix socket on Windows

# Any user of the machine can dial a port. Only the token gives a seat, and a limit on connections
# would let a stranger take them all.
SERVER_OPTIONS: list[tuple[str, int]] = []

_CREATE_SUSPENDED = 0x4
_EXIT_SECONDS = 5
_LONGEST_PATH = 32_768
# No event loop can wait for an anonymous pipe, so it is polled. It is large enough that a bot
# hardly ever fills it between two looks.
_PIPE_BYTES = 1 << 20
_POLL_SECONDS = 0.02
_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?)?(?:\S*/)?(\S.*)")

_kernel32 = ctypes.WinDLL("kernel32")


def new_event_loop() -> asyncio.AbstractEventLoop:
    """Returns asyncio's own loop, even where a notebook has chosen one that Ctrl-C cannot wake."""
    loop = asyncio.ProactorEventLoop()
    if threading.current_thread() is threading.main_thread():
        # Ctrl-C's wake-up is refused only while another is on its way, so that needs no traceback.
        signal.set_wakeup_fd(signal.set_wakeup_fd(-1), warn_on_full_buffer=False)
    # gRPC shuts down with its last server or channel. On Windows its own thread may be the one to
    # drop that, and then fails to wait for itself. This keeps gRPC running until the process ends.
    loop.call_soon(grpc.aio.init_grpc_aio)
    return loop


@contextmanager
def starting_without_ctrl_c() -> Iterator[None]:
    """A process that is started in this block ignores Ctrl-C. So does this one, meanwhile."""
    _kernel32.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        _kernel32.SetConsoleCtrlHandler(None, False)


@contextmanager
def listening(add_port: Callable[[str], int], count: int) -> Iterator[list[Socket]]:
    """Yields `count` sockets, which it opens with a gRPC server's `add_insecure_port`."""
    yield [add_port(address_of(0)) for _ in range(count)]


def address_of(socket: Socket) -> str:
    return f"127.0.0.1:{socket}"


def inherited_number(descriptor: int) -> int:
    """Returns the handle by which a child knows a descriptor that is in its `pass_fds`."""
    return msvcrt.get_osfhandle(descriptor)


def path_for_tools(folder: Path) -> Path:
    """Returns a path of an existing folder that any compiler can take as an argument.

    Java and GCC read their arguments in the ANSI code page, which may lack a letter of the user's
    name. They get the folder's short name, where the disk keeps those.
    """
    short = ctypes.create_unicode_buffer(_LONGEST_PATH)
    if str(folder).isascii() or not _kernel32.GetShortPathNameW(str(folder), short, len(short)):
        return folder
    return Path(short.value)


class ProcessGroup(subprocess.Popen[bytes]):
    """A child and its descendants, in a job object, which ends them if this process dies.

    They get a hidden console of their own, so Ctrl-C does not reach them and no window opens.
    Only a child that starts no other can do without one: each of those would open a window.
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
        command = _runnable(command, folder or Path())
        python = getattr(sys, "_base_executable", sys.executable)
        if command[0] == sys.executable != python:
            # A virtual environment's python.exe only starts the real one, and would hold its pipes
            # open. This is how multiprocessing gets around it.
            command[0] = python
            environment = {**environment, "__PYVENV_LAUNCHER__": sys.executable}
        handles = [inherited_number(descriptor) for descriptor in pass_fds]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        console = subprocess.CREATE_NO_WINDOW if needs_console else subprocess.DETACHED_PROCESS
        super().__init__(
            command,
            cwd=folder,
            env=environment,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            # Suspended, so that it starts no child before it is in the job.
            creationflags=_CREATE_SUSPENDED | console,
            **streams,
        )
        self._killed: list[psutil.Process] = []
        try:
            self._job = job_object.JobObject(self.pid)
            # Now, since psutil cannot see a process that has ended.
            self.meter: Meter = _JobMeter(self.pid, self._job)
            psutil.Process(self.pid).resume()
        except BaseException:
            self.kill()
            raise

    def kill_all(self) -> None:
        self._killed += _processes_in(self._job)
        self._job.terminate()

    def close(self) -> None:
        """Ends them all and waits for that, since their files cannot be deleted until then."""
        self.kill_all()
        self.wait()
        psutil.wait_procs(self._killed, _EXIT_SECONDS)
        self._job.close()


def _runnable(command: Sequence[str], folder: Path) -> list[str]:
    """Returns the command that does on Windows what `command` does in `folder` elsewhere.

    Windows looks for a program from the parent's folder, and does not know what #! means.
    """
    program, *arguments = command
    if Path(program).name == program:
        return [shutil.which(program) or program, *arguments]
    path = (folder / program).absolute()
    if not path.is_file() or path.suffix.lower() in (".exe", ".bat", ".cmd"):
        return [str(path), *arguments]
    with path.open("rb") as file:
        start = file.readline(256)
    if start.startswith(b"\x7fELF"):
        raise OSError(errno.ENOEXEC, "it is a Linux program, which only a site can run")
    if not (shebang := _SHEBANG.match(start)):
        return [str(path), *arguments]
    name, *flags = shebang[1].decode(errors="replace").split()
    # A python3 on the PATH is usually only a link to the Microsoft Store.
    interpreter = sys.executable if re.fullmatch(r"python[\d.]*", name) else shutil.which(name)
    if interpreter is None:
        raise OSError(errno.ENOENT, f"its first line asks for `{name}`, which is not on the PATH")
    return [interpreter, *flags, program, *arguments]


def _processes_in(job: job_object.JobObject) -> list[psutil.Process]:
    found = []
    for pid in job.pids():
        with suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return found


class _JobMeter(Meter):
    """A meter that asks a job object, which misses no process and keeps the time of ended ones."""

    def __init__(self, pid: int, job: job_object.JobObject) -> None:
        super().__init__(pid)
        self._job = job

    def sweep(self) -> None:
        self.processes = _processes_in(self._job)

    def cpu_seconds(self) -> float:
        return self._job.cpu_seconds()


class OutputPipe:
    """A pipe that is read without blocking. The caller closes `write_fd` once a child has it."""

    def __init__(self) -> None:
        self._handle, theirs = _winapi.CreatePipe(None, _PIPE_BYTES)
        self._fd = msvcrt.open_osfhandle(self._handle, os.O_RDONLY | os.O_NOINHERIT)
        self.write_fd = msvcrt.open_osfhandle(theirs, os.O_WRONLY | os.O_NOINHERIT)
        self._timer: asyncio.TimerHandle | None = None

    def read(self) -> bytes | None:
        """Returns up to a pipeful, which may be nothing, or None once the writers have all gone."""
        try:
            waiting = _winapi.PeekNamedPipe(self._handle)[-2]
        except BrokenPipeError:
            return None
        return os.read(self._fd, waiting) if waiting else b""

    def wait(self, seconds: float) -> None:
        """Returns when it is worth reading again, and after `seconds` at the latest."""
        time.sleep(min(seconds, _POLL_SECONDS))

    def watch(self, read: Callable[[], bool]) -> None:
        """Has the running loop call `read` again and again, until it returns False."""
        self._timer = asyncio.get_running_loop().call_later(
            _POLL_SECONDS, lambda: self.watch(read) if read() else None
        )

    def stop_watching(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def close(self) -> None:
        self.stop_watching()
        os.close(self._fd)
