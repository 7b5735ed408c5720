"""A bot's processes, from their start until none is left."""

import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from botfray.referee.bridge_process import BridgeProcess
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
        bridge: Mapping[str, str] | None = None,
    ) -> None:
        """With a `bridge`, which is an invitation's environment, the bot speaks JSON lines."""
        self.output_fd, log = os.pipe()
        self._bridge: BridgeProcess | None = None
        try:
            if bridge is not None:
                self._bridge = BridgeProcess(bridge, log)
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=self._bridge.to_bot if self._bridge else subprocess.DEVNULL,
                stdout=self._bridge.from_bot if self._bridge else log,
                stderr=log,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            os.close(self.output_fd)
            raise MatchAbortedError(f"Cannot start {command[0]}: {error.strerror}.") from error
        finally:
            os.close(log)
            if self._bridge:
                self._bridge.let_go()
        os.set_blocking(self.output_fd, False)
        self._output = select.poll()
        self._output.register(self.output_fd, select.POLLIN)
        self.meter = Meter(self._child.pid)
        self.journal = JournalKeeper()

    def drain(self) -> bool:
        """Takes a pipeful of what the bot has printed. False once it can print no more."""
        # Asked first, since it is called at every decision and a read of nothing raises.
        if not self._output.poll(0):
            return True
        output = os.read(self.output_fd, 1 << 16)
        self.journal.print(output)
        return bool(output)

    def exit_status(self) -> int | None:
        """None while it runs, and minus the signal if one ended it."""
        if self._bridge:
            self._bridge.require_sound()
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
        if self._bridge:
            self._bridge.close()
        self.drain()
        os.close(self.output_fd)
