"""Builds and seats programs in the sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from botfray.bundles.program import Program
from botfray.bundles.runtimes import Runtime
from botfray.referee.limits import Limits
from botfray_workers.sandbox.bubblewrap import BOT_FOLDER, Sandbox
from botfray_workers.sandbox.player import SandboxedPlayer, SandboxedProcess
from botfray_workers.sandbox.probe import find_sandbox
from botfray_workers.sandbox.toolchains import (
    installed_version,
    toolchain_binds,
    toolchain_environment,
)

_BUILT_FOLDER = "/built"


@dataclass(frozen=True)
class SandboxHost:
    sandbox: Sandbox

    def product_folder(self, scratch: Path) -> str:
        return "/tmp/built"

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> SandboxedProcess:
        binds = toolchain_binds(program.runtime) | {BOT_FOLDER: program.folder}
        environment = toolchain_environment(program.runtime)
        return SandboxedProcess(
            self.sandbox, command, binds, environment, memory_mb, pass_fds=[product_fd]
        )

    def seat(
        self, name: str, program: Program, built: Path | None, limits: Limits
    ) -> SandboxedPlayer:
        runtime = program.runtime
        return SandboxedPlayer(
            name,
            self.sandbox,
            program.folder,
            program.run_command(_BUILT_FOLDER, limits.memory_mb),
            toolchain_binds(runtime) | ({_BUILT_FOLDER: built} if built else {}),
            toolchain_environment(runtime),
            runtime.bridge,
        )


def find_host(runtime: Runtime) -> SandboxHost:
    """For `botfray check`."""
    sandbox = find_sandbox()
    installed_version(runtime, sandbox)
    return SandboxHost(sandbox)
