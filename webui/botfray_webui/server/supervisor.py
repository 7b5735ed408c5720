"""Keeps a set of processes running, and stops them all."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

STOP_SECONDS = 20
_LONGEST_PAUSE = 15.0
_PROBE_SECONDS = 1.0
# Probes are counted and not timed, so that a machine that wakes from sleep kills nothing.
_FAILED_PROBES = 3


@dataclass
class _Role:
    name: str
    command: Sequence[str]
    stdin: str
    answers: Callable[[], bool] | None
    niceness: int
    process: subprocess.Popen[bytes]
    started_at: float
    probed_at: float = 0.0
    failed_probes: int = 0
    pause: float = 0.0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._roles: list[_Role] = []

    def start(
        self,
        name: str,
        command: Sequence[str],
        *,
        stdin: str = "",
        answers: Callable[[], bool] | None = None,
        niceness: int = 0,
    ) -> None:
        """Starts a role. If it has the probe `answers`, it is killed when that keeps failing."""
        process = self._spawn(command, stdin, niceness)
        self._roles.append(
            _Role(name, command, stdin, answers, niceness, process, time.monotonic())
        )

    def stopped_roles(self) -> list[str]:
        return [role.name for role in self._roles if role.process.poll() is not None]

    def kill_the_silent(self) -> None:
        """Probes the roles that are due, and kills any that has failed several probes in a row."""
        for role in self._roles:
            is_due = time.monotonic() >= max(role.probed_at, role.started_at) + _PROBE_SECONDS
            if role.answers is None or role.process.poll() is not None or not is_due:
                continue
            role.failed_probes = 0 if role.answers() else role.failed_probes + 1
            role.probed_at = time.monotonic()
            if role.failed_probes >= _FAILED_PROBES:
                _say(f"The {role.name} no longer answers.")
                _signal_group(role, signal.SIGKILL)

    def restart_the_dead(self) -> None:
        """Restarts the roles that have ended, with growing pauses for one that keeps ending."""
        now = time.monotonic()
        for role in self._roles:
            if role.restart_at is None and role.process.poll() is not None:
                _signal_group(role, signal.SIGKILL)
                died_young = now - role.started_at < _LONGEST_PAUSE
                role.pause = min(_LONGEST_PAUSE, role.pause * 2 + 0.5) if died_young else 0.0
                role.restart_at = now + role.pause
                _say(f"The {role.name} stopped ({role.process.returncode}). Restarting it.")
            if role.restart_at is not None and now >= role.restart_at:
                role.process = self._spawn(role.command, role.stdin, role.niceness)
                role.started_at = now
                role.restart_at, role.failed_probes = None, 0

    def stop(self, last: str, grace: float) -> None:
        """Stops the role named `last` after the others, which need it to the end."""
        for is_last in (False, True):
            roles = [r for r in self._roles if (r.name == last) == is_last and r.restart_at is None]
            deadline = time.monotonic() + grace + STOP_SECONDS
            for role in roles:
                role.process.terminate()
            for role in roles:
                with suppress(subprocess.TimeoutExpired):
                    role.process.wait(max(0.0, deadline - time.monotonic()))
                _signal_group(role, signal.SIGKILL)
                role.process.wait()

    def _spawn(self, command: Sequence[str], stdin: str, niceness: int) -> subprocess.Popen[bytes]:
        # With setpriv, no role outlives a supervisor that is killed outright.
        tether = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []
        # Each role has its own session, so that Ctrl-C reaches only us, and we stop them in order.
        process = subprocess.Popen(
            [*tether, *command],
            env=self._environment,
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        if niceness:
            _lower_priority(process.pid, niceness)
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:  # it has stopped already, which we will see
            process.stdin.write(stdin.encode())
        return process


def _say(news: str) -> None:
    with suppress(OSError):  # the log may be on the disk that is full
        print(news, file=sys.stderr)


def _lower_priority(pid: int, niceness: int) -> None:
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, niceness)
        # Linux may share the cores out among sessions first, and then only this counts.
        Path(f"/proc/{pid}/autogroup").write_text(str(niceness))


def _signal_group(role: _Role, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(role.process.pid, number)
