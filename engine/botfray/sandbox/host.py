"""Builds and runs programs in the sandbox, and shows it their runtime's tools."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path

from botfray.builds.program import Program, fill_command
from botfray.bundles.runtimes import Runtime
from botfray.errors import BotfrayError
from botfray.libraries.provided import NO_LIBRARIES, STARTUP_FOLDER, with_libraries
from botfray.referee.limits import Limits
from botfray.sandbox.bubblewrap import BOT_FOLDER, BUILD_TMP_MB, ENVIRONMENT, SYSTEM_PATH, Sandbox
from botfray.sandbox.player import SandboxedPlayer, SandboxedProcess
from botfray.sandbox.probe import find_sandbox

_BUILT_FOLDER = "/built"
_LIBRARIES_FOLDER = Path("/run/botfray/site-packages")
_STARTUP_FOLDER = Path("/run/botfray/startup")

# The sandbox shows only these parts of an installation, whose folder may be somebody's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf")


@dataclass(frozen=True)
class SandboxHost:
    """The `Host` for untrusted programs. Each build and each bot gets a sandbox of its own."""

    sandbox: Sandbox

    def product_folder(self, scratch: Path) -> str:
        return "/tmp/built"

    def start_build(
        self, program: Program, command: Sequence[str], memory_mb: int, product_fd: int
    ) -> SandboxedProcess:
        binds = toolchain_binds(program.runtime) | {BOT_FOLDER: program.folder}
        environment = toolchain_environment(program.runtime)
        sandbox = replace(self.sandbox, tmp_mb=BUILD_TMP_MB)
        return SandboxedProcess(
            sandbox, command, binds, environment, memory_mb, pass_fds=[product_fd]
        )

    def player(
        self, name: str, program: Program, built: Path | None, limits: Limits
    ) -> SandboxedPlayer:
        runtime, libraries = program.runtime, program.libraries
        binds = toolchain_binds(runtime) | ({_BUILT_FOLDER: built} if built else {})
        environment = toolchain_environment(runtime)
        if libraries is not None:
            binds[str(_STARTUP_FOLDER)] = STARTUP_FOLDER
            if libraries != NO_LIBRARIES:
                binds[str(_LIBRARIES_FOLDER)], libraries = libraries, _LIBRARIES_FOLDER
            environment = with_libraries(environment, libraries, startup=_STARTUP_FOLDER)
        return SandboxedPlayer(
            name,
            self.sandbox,
            program.folder,
            program.run_command(_BUILT_FOLDER, limits.memory_mb),
            binds,
            environment,
            runtime.bridge,
            program.params,
        )


def find_host(runtime: Runtime) -> SandboxHost:
    """Returns a sandboxed host, or raises `BotfrayError` if the runtime cannot start in one."""
    sandbox = find_sandbox()
    installed_version(runtime, sandbox)
    return SandboxHost(sandbox)


def toolchain_binds(runtime: Runtime) -> dict[str, Path]:
    """Returns the paths outside /usr that a sandbox must show for the runtime's tools to work."""
    homes = runtime.installations()
    outside = [home for home in homes if home.parts[1:2] not in ((), ("usr",))]
    paths = [home / part for home in outside for part in _PARTS]
    patterns = fill_command(runtime.visible, home=str(homes[0]) if homes else "")
    paths += [Path(found) for pattern in patterns for found in glob(pattern)]  # noqa: PTH207
    return {str(path): path for path in paths if path.exists()}


def toolchain_environment(runtime: Runtime) -> dict[str, str]:
    """Returns the environment variables for the runtime's tools inside a sandbox."""
    homes = runtime.installations()
    folders = [str(Path(path).parent) for path in map(shutil.which, runtime.programs) if path]
    values = fill_command(list(runtime.environment.values()), home=str(homes[0]) if homes else "")
    return (
        ENVIRONMENT
        | {"PATH": os.pathsep.join([*folders, SYSTEM_PATH])}
        | dict(zip(runtime.environment, values, strict=True))
    )


def installed_version(runtime: Runtime, sandbox: Sandbox | None) -> str:
    """Returns the first line that the runtime's version command prints, in `sandbox` if given.

    Raises `BotfrayError` if the runtime is missing, or does not start.
    """
    runtime.require()
    if not runtime.version:
        return ""
    command, descriptors = fill_command(runtime.version), []
    environment: Mapping[str, str] = os.environ
    with ExitStack() as cleanup:
        if sandbox is not None:
            launch = sandbox.prepare(command, toolchain_binds(runtime), Limits().memory_mb, cleanup)
            command, descriptors = launch.command, launch.pass_fds
            environment = toolchain_environment(runtime)
        try:
            done = subprocess.run(
                command,
                env=environment,
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=60,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            done = subprocess.CompletedProcess(command, 1, "", type(error).__name__)
    said = (done.stdout + done.stderr).strip().partition("\n")[0][:200]
    if done.returncode:
        where = " in the sandbox" if sandbox else ""
        raise BotfrayError(f"{runtime.title} does not start{where} ({said}). {runtime.install}")
    return said
