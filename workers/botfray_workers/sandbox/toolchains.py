"""What a sandbox must show of a runtime's programs, wherever they are installed."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack
from glob import glob
from pathlib import Path

from botfray.bundles.runtimes import Runtime, fill
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray_workers.sandbox.bubblewrap import ENVIRONMENT, SYSTEM_PATH, Sandbox

# Not the whole installation, whose folder may be somebody's home.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf")


def toolchain_binds(runtime: Runtime) -> dict[str, Path]:
    homes = [home for home in runtime.installations() if home.parts[1:2] not in ((), ("usr",))]
    paths = [home / part for home in homes for part in _PARTS]
    paths += [Path(found) for pattern in runtime.visible for found in glob(pattern)]  # noqa: PTH207
    return {str(path): path for path in paths if path.exists()}


def toolchain_environment(runtime: Runtime) -> dict[str, str]:
    homes = runtime.installations()
    folders = [str(Path(path).parent) for path in map(shutil.which, runtime.programs) if path]
    values = fill(list(runtime.environment.values()), home=str(homes[0]) if homes else "")
    return (
        ENVIRONMENT
        | {"PATH": os.pathsep.join([*folders, SYSTEM_PATH])}
        | dict(zip(runtime.environment, values, strict=True))
    )


def installed_version(runtime: Runtime, sandbox: Sandbox | None) -> str:
    """What the runtime calls itself. Raises if it is missing, or does not start in the sandbox."""
    runtime.require()
    if not runtime.version:
        return ""
    command, descriptors = fill(runtime.version), []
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
