"""Runs a bot's build command on a host, within limits of time, memory and size."""

import errno
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from botfray.builds.hosts import Host
from botfray.builds.program import Program
from botfray.bundles import limits
from botfray.bundles.unpacking import unpack
from botfray.errors import BotfrayError, MatchAbortedError
from botfray.folders import make_world_readable
from botfray.referee.process import BotProcess
from botfray.referee.system import inherited_number, path_for_tools

BUILD_CPU_SECONDS = 120
BUILD_MEMORY_MB = 1024
# CPU time is what counts, so that a busy worker rejects nobody. This stops a build that sleeps.
_WALL_FACTOR = 4
_CHECK_SECONDS = 0.1


@dataclass(frozen=True)
class BuildResult:
    log: str
    problem: str  # one sentence that quotes no source. Empty if the build succeeded


def build(
    program: Program,
    target: Path,
    host: Host,
    *,
    called_off: Callable[[], bool] = lambda: False,
) -> BuildResult:
    """Builds a program, and unpacks its product into the folder `target` if its runtime has one.

    A build that fails by the bot's fault is a result with a `problem`. A fault of the platform
    raises `MatchAbortedError` or `OSError`.
    """
    runtime = program.runtime
    if not runtime.build:
        return BuildResult("", "")
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
        product = cleanup.enter_context((scratch / "product.zip").open("wb"))
        built = host.product_folder(path_for_tools(scratch))
        command = program.build_command(built)
        # The command is shown above the log, unless it is our own Python check, which explains
        # itself.
        heading = "" if command[0] == sys.executable else f"$ {shlex.join(command)[:1_000]}\n"
        descriptor = inherited_number(product.fileno())
        packer = [sys.executable, "-P", "-m", "botfray.builds.packer", str(descriptor)]
        if runtime.has_product:
            command = [*packer, built, *command]
        process = host.start_build(program, command, BUILD_MEMORY_MB, product.fileno())
        try:
            problem = _supervise(process, Path(product.name), called_off)
        finally:
            process.close()
        if runtime.has_product and not problem:
            problem = _take_product(Path(product.name), target)
        if problem and shutil.disk_usage(scratch).free < limits.MEGABYTE:
            raise OSError(errno.ENOSPC, "The disk is too full for a build", str(scratch))
    return BuildResult(heading + process.journal.close().text, problem)


def _supervise(process: BotProcess, product: Path, called_off: Callable[[], bool]) -> str:
    """Waits for a build to end or pass a limit. Returns the problem, or "" if it succeeded."""
    deadline = time.monotonic() + BUILD_CPU_SECONDS * _WALL_FACTOR
    while (status := process.exit_status()) is None:
        process.output.wait(_CHECK_SECONDS)
        if not process.drain():
            time.sleep(0.005)
        if called_off():
            raise MatchAbortedError("The build was called off.")
        process.meter.sweep()
        if process.meter.cpu_seconds() > BUILD_CPU_SECONDS or time.monotonic() > deadline:
            return f"The build took more than its {BUILD_CPU_SECONDS} s."
        if process.holds_more_than(BUILD_MEMORY_MB * limits.MEGABYTE):
            return f"The build used more than {BUILD_MEMORY_MB} MB of memory."
        if product.stat().st_size > limits.MAX_PACKED_BYTES:
            most = limits.MAX_PACKED_BYTES // limits.MEGABYTE
            return f"The build's output is past the limit of {most} MB."
    process.raise_if_platform_fault()
    return "The build failed." if status else ""


def _take_product(archive: Path, target: Path) -> str:
    """Unpacks a build's product into `target`. Returns the problem, or "" if it is usable."""
    # A build may run its author's code, so the product is trusted no more than an upload.
    try:
        unpack(archive, target, "It")
    except BotfrayError as error:
        return f"The build's product cannot be used. {error}"
    make_world_readable(target)
    return ""
