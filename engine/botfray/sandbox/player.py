"""Starts an uploaded bot in a sandbox, and tells its own faults from the sandbox's."""

import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from botfray.errors import MatchAbortedError
from botfray.referee.players import LaunchConfig
from botfray.referee.process import BotProcess
from botfray.sandbox.bubblewrap import (
    BOT_FOLDER,
    ENVIRONMENT,
    SCRATCH_FOLDERS,
    SOCKET,
    Sandbox,
)
from botfray.sandbox.tracer import TracedMeter
from botfray.sandbox.working_folder import Layout, lay_out
from botfray.wire import Params

# A scratch folder's size limits content only, but even an empty file takes the kernel's memory.
_BYTES_A_FILE = 2048


def oom_kills() -> int:
    """Returns how many processes the kernel has killed for lack of memory, in any container."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


@dataclass(frozen=True)
class SandboxedPlayer:
    """A player whose `command` runs in a sandbox, in a private working folder like `folder`."""

    name: str
    sandbox: Sandbox
    folder: Path
    command: Sequence[str]
    binds: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=ENVIRONMENT.copy)
    bridged: bool = False  # it speaks JSON lines, and the stdio bridge dials for it
    params: Params = field(default_factory=dict)

    def launch(self, config: LaunchConfig) -> BotProcess:
        # The token goes in the environment, since any user can read a command line.
        inside = replace(config, socket=Path(SOCKET)).environment()
        try:
            layout = lay_out(self.folder)
        except OSError as error:
            raise MatchAbortedError(f"A sandbox failed to start ({error}).") from error
        return SandboxedProcess(
            self.sandbox,
            self.command,
            {**self.binds, SOCKET: config.socket},
            {**self.environment, **inside},
            config.limits.memory_mb,
            bridge=config.environment() if self.bridged else None,
            layout=layout,
        )


class SandboxedProcess(BotProcess):
    """A bot or a build in a sandbox. A tracer counts its CPU time."""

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
        layout: Layout | None = None,
    ) -> None:
        self._writable = [*SCRATCH_FOLDERS, BOT_FOLDER] if layout else SCRATCH_FOLDERS
        self._uploaded_files = layout.entries if layout else 0
        self._earlier_oom_kills = oom_kills()
        with ExitStack() as cleanup:
            self._launch = sandbox.prepare(command, binds, memory_mb, cleanup, layout)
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
        """Returns how many files the program has added to its writable folders."""
        # The first process is bubblewrap outside, and the second may still be setting up.
        for process in self.meter.processes[2:]:
            with suppress(OSError):
                mounts = [os.statvfs(f"/proc/{process.pid}/root{each}") for each in self._writable]
                files = sum(mount.f_files - mount.f_ffree for mount in mounts)
                return max(0, files - self._uploaded_files)
        return 0

    def raise_if_platform_fault(self) -> None:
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
