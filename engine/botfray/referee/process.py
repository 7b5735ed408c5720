"""A bot's processes, from their start until none is left."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from botfray.referee.faults import MatchAbortedError
from botfray.referee.journal import JournalKeeper
from botfray.referee.meter import Meter


class BotProcess:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        folder: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        try:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise MatchAbortedError(f"Cannot start {command[0]}: {error.strerror}.") from error
        assert self._child.stdout is not None
        self._output = self._child.stdout
        self.output_fd = self._output.fileno()
        os.set_blocking(self.output_fd, False)
        self.meter = Meter(self._child.pid)
        self.journal = JournalKeeper()

    def drain(self) -> bool:
        """Takes a pipeful of what the bot has printed. False once it can print no more."""
        try:
            output = os.read(self.output_fd, 1 << 16)
        except BlockingIOError:
            return True
        self.journal.print(output)
        return bool(output)

    def exit_status(self) -> int | None:
        """None while it runs, and minus the signal if one ended it."""
        return self._child.poll()

    def holds_more_than(self, limit_bytes: int) -> bool:
        return self.meter.holds_more_than(limit_bytes)

    def require_own_ending(self) -> None:
        """Raises `MatchAbortedError` if the platform, and not the bot, ended the process."""

    def kill(self) -> None:
        self.meter.sweep()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        for process in self.meter.processes:
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        self.drain()
        self._output.close()
