"""Who sits at a seat: a name, and a way to start its program."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil

from botfray import wire
from botfray.referee.limits import Limits
from botfray.referee.process import BotProcess
from botfray.rules.game import HouseBot


@dataclass(frozen=True)
class Invitation:
    """Where a bot dials, and the token that gives it its seat."""

    socket: Path
    token: str
    limits: Limits

    def environment(self) -> dict[str, str]:
        return {
            wire.ADDRESS_VARIABLE: f"unix:{self.socket}",
            wire.TOKEN_VARIABLE: self.token,
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            # With the bot's seed, this makes its play repeatable even if it iterates over sets.
            "PYTHONHASHSEED": "0",
            # CPU time is what is charged, and idle maths threads spin.
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }


class Player(Protocol):
    @property
    def name(self) -> str: ...

    def launch(self, invitation: Invitation) -> BotProcess: ...


@dataclass(frozen=True)
class LocalPlayer:
    """A trusted program, run with no sandbox. With no `environment`, it gets this process's."""

    name: str
    command: Sequence[str]
    folder: Path | None = None
    environment: Mapping[str, str] | None = None

    def launch(self, invitation: Invitation) -> BotProcess:
        environment = dict(os.environ if self.environment is None else self.environment)
        environment.pop("BOTFRAY_TOKEN", None)
        return _LocalProcess(self, environment | invitation.environment())


def house_player(name: str, bot: HouseBot) -> LocalPlayer:
    # -P, so that a random.py in the current folder is not taken for the library's.
    return LocalPlayer(name, [sys.executable, "-P", "-m", "botfray.sdk.house", bot.target])


class _LocalProcess(BotProcess):
    def __init__(self, player: LocalPlayer, environment: Mapping[str, str]) -> None:
        self._token = environment[wire.TOKEN_VARIABLE]
        self._older_pids = set(psutil.pids())
        super().__init__(player.command, environment, folder=player.folder)

    def close(self) -> None:
        super().close()
        # With no pid namespace, a child can leave both the tree and the group. It still has the
        # seat's token in its environment.
        for pid in set(psutil.pids()) - self._older_pids:
            with suppress(psutil.Error, OSError):
                stray = psutil.Process(pid)
                if stray.environ().get(wire.TOKEN_VARIABLE) == self._token:
                    stray.kill()
