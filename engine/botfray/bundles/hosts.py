"""Where a program is built and run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from botfray.bundles.program import Program
from botfray.bundles.runtimes import Runtime
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer, Player
from botfray.referee.process import BotProcess


class Host(Protocol):
    def product_folder(self, scratch: Path) -> str:
        """Where a build may write, as it sees that folder."""

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> BotProcess: ...

    def seat(self, name: str, program: Program, built: Path | None, limits: Limits) -> Player:
        """`built` holds the build's product, if there is one."""


@dataclass(frozen=True)
class TrustingHost:
    """This machine, with no sandbox. With no `environment`, programs get this process's."""

    environment: Mapping[str, str] | None = None

    def product_folder(self, scratch: Path) -> str:
        return str(scratch / "built")

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> BotProcess:
        environment = os.environ if self.environment is None else self.environment
        return BotProcess(command, environment, folder=program.folder, pass_fds=[product_fd])

    def seat(self, name: str, program: Program, built: Path | None, limits: Limits) -> LocalPlayer:
        command = program.run_command(str(built), limits.memory_mb)
        return LocalPlayer(name, command, program.folder, self.environment, program.runtime.bridge)


def sandbox_host(runtime: Runtime) -> Host:
    """The workers' own sandbox. Raises `BotfrayError` if the runtime does not start in one here.

    The engine may not import the workers, so they offer it through an entry point.
    """
    host: Host = entry_points(group="botfray.hosts")["sandbox"].load()(runtime)
    return host
