"""An uploaded bot at a seat."""

import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from botfray.referee.faults import MatchAbortedError
from botfray.referee.players import Invitation
from botfray.referee.process import BotProcess
from botfray_workers.sandbox.bubblewrap import (
    BOT_FOLDER,
    ENVIRONMENT,
    SCRATCH_FOLDERS,
    SOCKET,
    Sandbox,
)
from botfray_workers.sandbox.tracer import TracedMeter

# A scratch folder's size limits content only, but even an empty file takes the kernel's memory.
_BYTES_A_FILE = 2048


def oom_kills() -> int:
    """How many processes the kernel has killed for want of memory, in any container."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


@dataclass(frozen=True)
class SandboxedPlayer:
    name: str
    sandbox: Sandbox
    folder: Path
    command: Sequence[str]
    binds: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=ENVIRONMENT.copy)
    bridged: bool = False  # it speaks JSON lines, and the stdio bridge dials for it

    def launch(self, invitation: Invitation) -> BotProcess:
        # The token goes in the environment, since any user can read a command line.
        inside = replace(invitation, socket=Path(SOCKET)).environment()
        return SandboxedProcess(
            self.sandbox,
            self.command,
            {**self.binds, BOT_FOLDER: self.folder, SOCKET: invitation.socket},
            {**self.environment, **inside},
            invitation.limits.memory_mb,
            bridge=invitation.environment() if self.bridged else None,
        )


class SandboxedProcess(BotProcess):
    def __init__(
        self,
        sandbox: Sandbox,
        command: Sequence[str],
        binds: Mapping[str, Path],
        environment: Mapping[str, str],
        memory_mb: int,
        *,
        pass_fds: Sequence[int] = (),
        bridge: Mapping[str, str] | None = None,
    ) -> None:
        self._earlier_oom_kills = oom_kills()
        with ExitStack() as cleanup:
            self._launch = sandbox.prepare(command, binds, memory_mb, cleanup)
            descriptors = [*self._launch.pass_fds, *pass_fds]
            super().__init__(self._launch.command, environment, pass_fds=descriptors, bridge=bridge)
            self.meter = TracedMeter(self._child.pid, self._launch.tracer)
            self._cleanup = cleanup.pop_all()

    def exit_status(self) -> int | None:
        status = super().exit_status()
        # bubblewrap reports a signal as a shell does.
        by_signal = status is not None and status - 128 in signal.valid_signals()
        return 128 - status if status and by_signal else status

    def holds_more_than(self, limit_bytes: int) -> bool:
        return super().holds_more_than(limit_bytes - self._scratch_files() * _BYTES_A_FILE)

    def _scratch_files(self) -> int:
        # The first process is bubblewrap outside, and the second may still be setting up.
        for process in self.meter.processes[2:]:
            with suppress(OSError):
                mounts = [os.statvfs(f"/proc/{process.pid}/root{each}") for each in SCRATCH_FOLDERS]
                return sum(mount.f_files - mount.f_ffree for mount in mounts)
        return 0

    def require_own_ending(self) -> None:
        if problem := self._launch.tracer.problem:
            raise MatchAbortedError(f"A sandbox failed to start, or to be traced ({problem}).")
        if not self._launch.ran_to_its_end():
            raise MatchAbortedError("A sandbox failed to start, or was stopped from outside.")
        # A bot's own limits never end it this way, but it could send itself the same signal.
        if self.exit_status() == -signal.SIGKILL and oom_kills() > self._earlier_oom_kills:
            raise MatchAbortedError("The worker's machine ran out of memory, and killed a bot.")

    def close(self) -> None:
        with self._cleanup:
            super().close()
