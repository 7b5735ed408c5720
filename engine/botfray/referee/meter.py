"""Measures the CPU time and memory of a process and all its descendants."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# Without these lists, psutil finds a process's children by reading every process on the machine.
_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
# How long a process must have used no CPU to count as asleep. Only Linux also says whether it is
# waiting for a core, and Windows counts CPU time in ticks of 16 ms.
QUIET_SECONDS = 0.0 if sys.platform == "linux" else 0.05


def _thread_files(pid: int, name: str) -> Iterator[tuple[str, bytes]]:
    """Yields the id of each of a process's threads, with its file of that name in /proc."""
    with suppress(OSError):
        for thread in os.listdir(folder := f"/proc/{pid}/task"):  # noqa: PTH208
            with suppress(OSError), open(f"{folder}/{thread}/{name}", "rb", 0) as file:  # noqa: PTH123
                if text := file.read():
                    yield thread, text


def process_cpu_seconds(pid: int) -> float:
    """Returns the CPU time of a process and its threads, on Linux, without its children's."""
    if sys.platform != "linux":
        raise NotImplementedError
    # The id that clock_getcpuclockid(3) gives. Unlike /proc it is exact, and takes 1 µs.
    return time.clock_gettime(~pid << 3 | 2)


def _own_cpu_seconds(process: psutil.Process) -> float:
    if sys.platform == "linux":
        return process_cpu_seconds(process.pid)
    times = process.cpu_times()
    return times.user + times.system


class Meter:
    """Follows a process and its descendants.

    `cpu_seconds` is cheap enough for every decision. `sweep` is slow, and belongs on a timer.
    """

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self.processes = [self._root]
        self._seen_seconds: dict[int, float] = {}
        self._vanished_seconds = 0.0
        self._ended_seconds = 0.0
        self._most_seconds = 0.0
        self._queued_by_thread: dict[str, int] = {}

    def sweep(self) -> None:
        """Finds new processes, and takes in the time of children that have ended."""
        with suppress(psutil.Error):
            self.processes += [
                child for child in self._descendants() if child not in self.processes
            ]
        # Parents first, then whether the child still runs: a child that ends meanwhile may be
        # missed until the next sweep, but is never counted twice.
        alive, reaped = [], 0.0
        for process in self.processes:
            with suppress(psutil.Error):
                times = process.cpu_times()
                if process.is_running():
                    alive.append(process)
                    reaped += times.children_user + times.children_system
        for process in set(self.processes) - set(alive):
            self._vanished_seconds += self._seen_seconds.pop(process.pid, 0.0)
        # A parent that ignores SIGCHLD is never credited with its children's time, so what they
        # were last seen to have used counts too. Neither figure can exceed the truth, but
        # both can fall short of it, so the sandbox takes its time from a tracer instead.
        self.processes, self._ended_seconds = alive, max(reaped, self._vanished_seconds)

    def cpu_seconds(self) -> float:
        """Returns the CPU time of all the processes that sweeps have found. It never goes down."""
        for process in self.processes:
            try:
                self._seen_seconds[process.pid] = _own_cpu_seconds(process)
            except (OSError, psutil.Error):
                continue
        total = self._ended_seconds + sum(self._seen_seconds.values())
        self._most_seconds = max(self._most_seconds, total)
        return self._most_seconds

    def newly_queued_seconds(self) -> float:
        """Returns how long its threads have waited for a core since the last call.

        Only Linux reports that, so elsewhere it is 0.
        """
        before = self._queued_by_thread
        now = {thread: int(text.split()[1]) for thread, text in self._thread_files("schedstat")}
        self._queued_by_thread = now
        return sum(max(0, now[thread] - before.get(thread, 0)) for thread in now) / 1e9

    def is_runnable(self) -> bool:
        """Returns whether any of its threads is running, ready to run or waiting for the disk.

        Only Linux reports that, so elsewhere it is False.
        """
        states = (text.rpartition(b")")[2].split()[0] for _, text in self._thread_files("stat"))
        return any(state in b"RD" for state in states)

    def _thread_files(self, name: str) -> Iterator[tuple[str, bytes]]:
        for process in self.processes:
            yield from _thread_files(process.pid, name)

    def _descendants(self) -> list[psutil.Process]:
        if not _LISTS_CHILDREN or not self._root.is_running():
            return self._root.children(recursive=True)
        found, pids = [], [self._root.pid]
        for parent in pids:
            for _, children in _thread_files(parent, "children"):
                pids += [pid for pid in map(int, children.split()) if pid not in pids]
        for pid in pids[1:]:
            with suppress(psutil.Error):
                found.append(psutil.Process(pid))
        return found

    def holds_more_than(self, limit_bytes: int) -> bool:
        # Resident sizes are quick to read, but count a page once for each process that shares it.
        return all(self._memory(exact) > limit_bytes for exact in (False, True))

    def _memory(self, exact: bool) -> int:
        total = 0
        for process in self.processes:
            with suppress(psutil.Error):
                size = process.memory_info().rss
                if exact and sys.platform == "linux":
                    with suppress(psutil.AccessDenied):
                        size = process.memory_full_info().pss
                total += size
        return total
