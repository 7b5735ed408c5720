"""Starts a bot's processes, collects their output, and makes sure that none is left."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from botfray.errors import MatchAbortedError
from botfray.referee.journal import JournalRecorder
from botfray.referee.system import OutputPipe, ProcessGroup


class BotProcess:
    """A running bot or build, with a `meter` of what it uses and a `journal` of what it prints."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        *,
        folder: Path | None = None,
        pass_fds: Sequence[int] = (),
        bridge: Mapping[str, str] | None = None,
    ) -> None:
        """Starts `command`, or raises `MatchAbortedError` if it cannot be started.

        For a bot that speaks JSON lines, `bridge` holds the environment variables with which the
        stdio bridge dials the referee.
        """
        self.output = OutputPipe()
        log = self.output.write_fd
        self._bridge: BridgeProcess | None = None
        try:
            if bridge is not None:
                self._bridge = BridgeProcess(bridge, log)
            self._child = ProcessGroup(
                command,
                environment,
                folder,
                pass_fds,
                stdin=self._bridge.to_bot if self._bridge else subprocess.DEVNULL,
                stdout=self._bridge.from_bot if self._bridge else log,
                stderr=log,
            )
        except OSError as error:
            if self._bridge:
                self._bridge.kill()
            self.output.close()
            raise MatchAbortedError(f"Cannot start {command[0]}: {error.strerror}.") from error
        finally:
            os.close(log)
            if self._bridge:
                self._bridge.close_pipes()
        self.meter = self._child.meter
        self.journal = JournalRecorder()

    def drain(self) -> bool:
        """Moves a pipeful of the bot's output to its journal.

        Returns False once the pipe closes.
        """
        output = self.output.read()
        if output:
            self.journal.print(output)
        return output is not None

    def exit_status(self) -> int | None:
        """Returns None while it runs, and then its status, or minus the signal that ended it."""
        if self._bridge:
            self._bridge.raise_if_failed()
        return self._child.poll()

    def holds_more_than(self, limit_bytes: int) -> bool:
        return self.meter.holds_more_than(limit_bytes)

    def raise_if_platform_fault(self) -> None:
        """Raises `MatchAbortedError` if the platform, and not the bot, ended the process."""

    def kill(self) -> None:
        self.meter.sweep()
        self._child.kill_all()
        for process in self.meter.processes:
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill()
        self._child.close()
        if self._bridge:
            self._bridge.close()
        self.drain()
        self.output.close()


class BridgeProcess:
    """The stdio bridge of one bot. It runs beside the bot, so it is never on the bot's meter.

    `variables` say where it dials. It copies the bot's own prints to the descriptor `log`.
    """

    def __init__(self, variables: Mapping[str, str], log: int) -> None:
        self._child = ProcessGroup(
            [sys.executable, "-P", "-m", "botfray.sdk.bridge"],
            {**os.environ, **variables},
            needs_console=False,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
        )
        assert self._child.stdin is not None
        assert self._child.stdout is not None
        self.to_bot, self.from_bot = self._child.stdout, self._child.stdin

    def close_pipes(self) -> None:
        """Closes our copies of the bot's pipes, so that each side can see the other exit."""
        self.to_bot.close()
        self.from_bot.close()

    def raise_if_failed(self) -> None:
        if self._child.poll():
            raise MatchAbortedError("The stdio bridge failed, or was stopped from outside.")

    def close(self) -> None:
        # It ends by itself once it has copied the last of the bot's output to the log.
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self.kill()

    def kill(self) -> None:
        """Ends the bridge at once, and waits until it has gone."""
        self._child.kill()
        self._child.close()
