"""The stdio bridge's process. It runs beside the bot's, so that it is never on the bot's meter."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from botfray.referee.faults import MatchAbortedError


class BridgeProcess:
    """`invitation` is the environment that says where to dial. `log` takes the bot's own prints."""

    def __init__(self, invitation: Mapping[str, str], log: int) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "botfray.sdk.bridge"],
            env={**os.environ, **invitation},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
        assert self._child.stdin is not None
        assert self._child.stdout is not None
        self.to_bot, self.from_bot = self._child.stdout, self._child.stdin

    def let_go(self) -> None:
        """Once the bot holds the pipes, so that each side sees the other's end."""
        self.to_bot.close()
        self.from_bot.close()

    def require_sound(self) -> None:
        if self._child.poll():
            raise MatchAbortedError("The stdio bridge failed, or was stopped from outside.")

    def close(self) -> None:
        # It ends by itself once it has copied the bot's last words to the log.
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self._child.kill()
        self._child.wait()
