"""Hosts, which build and run programs. `botfray.sandbox.host` has the one that confines them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from botfray.builds.program import Program
from botfray.libraries.provided import with_libraries
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer, Player
from botfray.referee.process import BotProcess


class Host(Protocol):
    """A place where programs are built and run: a sandbox, or this machine directly."""

    def product_folder(self, scratch: Path) -> str:
        """Returns the folder that a build may write to, by the path that the build sees."""

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> BotProcess:
        """Starts `command` in the program's folder, and passes it the descriptor `product_fd`."""

    def player(self, name: str, program: Program, built: Path | None, limits: Limits) -> Player:
        """Returns a player that runs the program. `built` holds its build's product, if any."""


@dataclass(frozen=True)
class UnsandboxedHost:
    """Runs trusted programs directly. With no `environment`, they get this process's."""

    environment: Mapping[str, str] | None = None

    def product_folder(self, scratch: Path) -> str:
        return str(scratch / "built")

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> BotProcess:
        environment = os.environ if self.environment is None else self.environment
        return BotProcess(command, environment, folder=program.folder, pass_fds=[product_fd])

    def player(
        self, name: str, program: Program, built: Path | None, limits: Limits
    ) -> LocalPlayer:
        command = program.run_command(str(built), limits.memory_mb)
        environment = self.environment
        if program.libraries is not None:
            inherited = os.environ if environment is None else environment
            environment = with_libraries(inherited, program.libraries)
        bridged = program.runtime.bridge
        return LocalPlayer(name, command, program.folder, environment, bridged, program.params)
