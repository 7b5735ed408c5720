"""Players: what can take a seat in a match, and how its program is started."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

import psutil

from botfray import wire
from botfray.referee.limits import Limits
from botfray.referee.process import BotProcess
from botfray.referee.seat import Seat
from botfray.referee.system import Socket, address_of
from botfray.rules.game import HouseBot

_BRIDGE_VARIABLES = (wire.ADDRESS_VARIABLE, wire.TOKEN_VARIABLE, "PYTHONUNBUFFERED", "PYTHONUTF8")


@dataclass(frozen=True)
class LaunchConfig:
    """What a bot is started with: the socket to dial, the token for its seat, and its limits."""

    socket: Socket
    token: str
    limits: Limits

    def environment(self) -> dict[str, str]:
        """Returns the environment variables that the bot's process needs."""
        return {
            wire.ADDRESS_VARIABLE: address_of(self.socket),
            wire.TOKEN_VARIABLE: self.token,
            # With this, a bot in any language can start the rules server.
            "BOTFRAY_PYTHON": sys.executable,
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            # With the bot's seed, this makes its play repeatable even if it iterates over sets.
            "PYTHONHASHSEED": "0",
            # CPU time is what is charged, and idle maths threads spin.
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }


class Player(Protocol):
    """A bot whose program the referee starts on this machine."""

    @property
    def name(self) -> str: ...

    @property
    def params(self) -> wire.Params: ...

    def launch(self, config: LaunchConfig) -> BotProcess: ...


@runtime_checkable
class RemotePlayer(Protocol):
    """A bot whose program already runs somewhere else, and so provides its own seat."""

    @property
    def name(self) -> str: ...

    def take_seat(self, number: int, limits: Limits) -> Seat: ...


@dataclass(frozen=True)
class LocalPlayer:
    """A trusted program, run with no sandbox. With no `environment`, it gets this process's."""

    name: str
    command: Sequence[str]
    folder: Path | None = None
    environment: Mapping[str, str] | None = None
    bridged: bool = False  # it speaks JSON lines, and the stdio bridge dials for it
    params: wire.Params = field(default_factory=dict)

    def launch(self, config: LaunchConfig) -> BotProcess:
        environment = dict(os.environ if self.environment is None else self.environment)
        environment.pop("BOTFRAY_TOKEN", None)
        return _LocalProcess(self, environment | config.environment())


def house_player(name: str, bot: HouseBot) -> LocalPlayer:
    """Returns a player that runs one of a game's built-in bots in a process of its own."""
    # -P, so that a random.py in the current folder is not taken for the library's.
    return LocalPlayer(name, [sys.executable, "-P", "-m", "botfray.sdk.house", bot.target])


class _LocalProcess(BotProcess):
    """A bot's process with no sandbox, whose stray children are found and killed when it closes."""

    def __init__(self, player: LocalPlayer, environment: Mapping[str, str]) -> None:
        self._token = environment[wire.TOKEN_VARIABLE]
        self._older_pids = set(psutil.pids())
        variables = {name: environment[name] for name in _BRIDGE_VARIABLES}
        bridge = variables if player.bridged else None
        super().__init__(player.command, environment, folder=player.folder, bridge=bridge)

    def close(self) -> None:
        super().close()
        # With no pid namespace, a child can leave both the tree and the group. It still has the
        # seat's token in its environment.
        for pid in set(psutil.pids()) - self._older_pids:
            with suppress(psutil.Error, OSError):
                stray = psutil.Process(pid)
                if stray.environ().get(wire.TOKEN_VARIABLE) == self._token:
                    stray.kill()
