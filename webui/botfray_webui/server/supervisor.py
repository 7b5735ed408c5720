"""Keeps a set of processes running, and stops them all."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

STOP_SECONDS = 20
_LONGEST_PAUSE = 15.0


@dataclass
class _Role:
    name: str
    command: Sequence[str]
    process: subprocess.Popen[bytes]
    started_at: float
    pause: float = 0.0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._roles: list[_Role] = []

    def start(self, name: str, command: Sequence[str]) -> None:
        self._roles.append(_Role(name, command, self._spawn(command), time.monotonic()))

    def stopped_roles(self) -> list[str]:
        return [role.name for role in self._roles if role.process.poll() is not None]

    def restart_the_dead(self) -> None:
        now = time.monotonic()
        for role in self._roles:
            if role.restart_at is None and role.process.poll() is not None:
                _signal_group(role, signal.SIGKILL)
                died_young = now - role.started_at < _LONGEST_PAUSE
                role.pause = min(_LONGEST_PAUSE, role.pause * 2 + 0.5) if died_young else 0.0
                role.restart_at = now + role.pause
                with suppress(OSError):  # the log may be on the disk that is full
                    status = role.process.returncode
                    print(f"The {role.name} stopped ({status}). Restarting it.", file=sys.stderr)
            if role.restart_at is not None and now >= role.restart_at:
                role.process, role.started_at = self._spawn(role.command), now
                role.restart_at = None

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

    def _spawn(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        # So that no role outlives a supervisor that is killed outright.
        tether = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []
        # A session of its own, so that Ctrl-C reaches only us, and we stop things in order.
        return subprocess.Popen(
            [*tether, *command],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )


def _signal_group(role: _Role, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(role.process.pid, number)
