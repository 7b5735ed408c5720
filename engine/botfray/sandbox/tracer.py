"""Counts all the CPU time used in a sandbox, by tracing its processes with ptrace(2).

The kernel forgets a child's time if its parent ignores SIGCHLD. It always shows a process that has
ended to its tracer first, so the time is read then. System calls are not traced: a bot stops only
when it starts a process or a thread, or gets a signal. Control groups and performance counters
could count the time too, but an ordinary user often has neither.
"""

import ctypes
import json
import os
import signal
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from botfray.referee.meter import Meter, process_cpu_seconds

_CONTINUE, _SEIZE, _LISTEN = 7, 0x4206, 0x4208
# PTRACE_O_TRACEFORK, TRACEVFORK, TRACECLONE and EXITKILL.
_FOLLOW_CHILDREN = 0x2 | 0x4 | 0x8 | 0x100000
_EVENT_STOP = 128
# __WALL and __WNOTHREAD: all that this thread traces, and nothing of another thread's.
_OWN_TRACEES = 0x40000000 | 0x20000000


@cache
def _libc() -> ctypes.PyDLL:
    # PyDLL keeps the interpreter's lock, which would take longer to get back than the call takes.
    return ctypes.PyDLL(None, use_errno=True)


def _ptrace(request: int, pid: int, data: int = 0) -> None:
    if _libc().ptrace(request, pid, None, ctypes.c_long(data)) < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))


class Tracer:
    """Follows one sandbox, on a thread of its own, until `close`.

    bubblewrap takes `options` and `pass_fds`, and then runs nothing until it is being traced.
    """

    def __init__(self) -> None:
        self.problem = ""  # why the sandbox could not be traced, and was therefore ended
        self._info, self._their_info = os.pipe()
        self._their_start, self._start = os.pipe()
        self.options = ["--info-fd", str(self._their_info), "--block-fd", str(self._their_start)]
        self.pass_fds = [self._their_info, self._their_start]
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._ended_seconds = 0.0
        self._is_closed = False
        self._thread = threading.Thread(target=self._trace, name="tracer", daemon=True)
        self._thread.start()

    def cpu_seconds(self) -> float:
        """Returns the CPU time of every process that the sandbox has had. It is cheap."""
        with self._lock:
            return self._ended_seconds + sum(_cpu_seconds(pid) or 0 for pid in self._running)

    def delay_seconds(self) -> float:
        """Returns how long the tracer has run or waited for a core, which holds a bot up."""
        with suppress(OSError):
            times = Path(f"/proc/self/task/{self._thread.native_id}/schedstat").read_bytes()
            return sum(map(int, times.split()[:2])) / 1e9
        return 0.0

    def close(self) -> None:
        """Ends what is left of the sandbox, and waits until it has gone."""
        with self._lock:
            self._is_closed = True
            for pid in self._running:
                _kill(pid)
        os.close(self._their_info)
        self._thread.join()
        for descriptor in (self._info, self._their_start, self._start):
            os.close(descriptor)

    def _trace(self) -> None:
        if (first := self._first_process()) is None:
            return
        try:
            _ptrace(_SEIZE, first, _FOLLOW_CHILDREN)
            with self._lock:
                self._running.add(first)
                if self._is_closed:
                    _kill(first)
            os.write(self._start, b"1")
            with suppress(ChildProcessError):  # once nothing is left to trace
                while True:
                    self._handle_event()
        except ProcessLookupError:
            pass  # bubblewrap has already failed, and says why
        except OSError as error:
            self.problem = f"ptrace: {error.strerror}"
            _kill(first)

    def _first_process(self) -> int | None:
        """Returns the id of the sandbox's init, or None if bubblewrap did not get that far."""
        info = b""
        while b"}" not in info:
            if not (more := os.read(self._info, 4096)):
                return None
            info += more
        return int(json.loads(info)["child-pid"])

    def _handle_event(self) -> None:
        # WNOWAIT leaves the process unreaped, since its clock is gone once it has been waited for.
        event = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | _OWN_TRACEES)
        assert event is not None
        pid = event.si_pid
        if event.si_code != os.CLD_TRAPPED:
            with self._lock:
                self._running.discard(pid)
                self._ended_seconds += _cpu_seconds(pid) or 0
            os.waitpid(pid, _OWN_TRACEES)
            return
        kind, number = divmod(event.si_status, 256)
        # Each new process or thread begins with such a stop.
        if kind == _EVENT_STOP and _cpu_seconds(pid) is not None:
            with self._lock:
                self._running.add(pid)
        with suppress(OSError):  # it was killed meanwhile, which is the next event
            if kind == _EVENT_STOP and number != signal.SIGTRAP:
                _ptrace(_LISTEN, pid)  # it stays stopped until SIGCONT, as it would with no tracer
            else:
                _ptrace(_CONTINUE, pid, 0 if kind else number)


class TracedMeter(Meter):
    """A meter that takes CPU time from a tracer, which misses none. Memory still needs sweeps."""

    def __init__(self, pid: int, tracer: Tracer) -> None:
        super().__init__(pid)
        self._tracer = tracer
        self._delay_seconds = 0.0

    def cpu_seconds(self) -> float:
        return self._tracer.cpu_seconds()

    def newly_queued_seconds(self) -> float:
        before, self._delay_seconds = self._delay_seconds, self._tracer.delay_seconds()
        return super().newly_queued_seconds() + max(0.0, self._delay_seconds - before)


def _cpu_seconds(pid: int) -> float | None:
    """Returns a process's CPU time, or None for a thread, whose time is part of its process's."""
    try:
        return process_cpu_seconds(pid)
    except OSError:
        return None


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)
