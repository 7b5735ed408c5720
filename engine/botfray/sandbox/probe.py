"""Finds out whether a sandbox really starts on this machine, and if not, what to do."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.sandbox.bubblewrap import ENVIRONMENT, Sandbox
from botfray.sandbox.seccomp import ARCHITECTURES, compiled_filter

_APPARMOR_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class NoSandboxError(BotfrayError):
    """No sandbox starts on this machine. The message says how to fix that."""


def find_sandbox(hidden: Sequence[Path] = ()) -> Sandbox:
    """Returns a sandbox in which Python has really started, or raises `NoSandboxError`.

    The folders in `hidden` are never shown inside it.
    """
    if sys.platform != "linux" or platform.machine() not in ARCHITECTURES:
        raise NoSandboxError("It needs Linux on x86-64 or ARM64: run the worker on such a machine.")
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise NoSandboxError(
            "Install bubblewrap (`apt install bubblewrap`), and restart the worker."
        )
    try:
        compiled_filter()
    except (ImportError, RuntimeError, OSError) as error:
        raise NoSandboxError(
            f"Its system call filter cannot be made ({error}). Install or update libseccomp "
            "(`apt install libseccomp2`), and restart the worker."
        ) from None
    for has_proc in (True, False):
        sandbox = Sandbox(bwrap, has_proc, tuple(hidden))
        if not (complaint := _try_python(sandbox)):
            return sandbox
    raise NoSandboxError(f"It says: {complaint.rstrip('.')}. {_advice(complaint)}")


def _try_python(sandbox: Sandbox) -> str:
    """Imports the SDK in the sandbox. Returns the last line of the error, or "" if it worked."""
    with ExitStack() as cleanup:
        command = [sys.executable, "-c", "from botfray import run"]
        launch = sandbox.prepare(command, {}, Limits().memory_mb, cleanup)
        try:
            done = subprocess.run(
                launch.command,
                env=ENVIRONMENT,
                pass_fds=launch.pass_fds,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=60,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return type(error).__name__
    complaint = done.stderr.strip() or launch.tracer.problem
    lines = complaint.splitlines() or [f"exit status {done.returncode}"]
    return lines[-1] if done.returncode else ""


def _advice(complaint: str) -> str:
    """Returns what an operator should do about an error from `_try_python`."""
    if "Unknown option" in complaint:
        return "Install bubblewrap 0.8 or later."
    if "execvp" in complaint:
        return "Install util-linux, which has prlimit and setpriv."
    if complaint.startswith("ptrace:"):
        return (
            "Let the worker trace its own children, which is how it counts their CPU time: set "
            "kernel.yama.ptrace_scope to 2 or less, and allow ptrace in its seccomp profile."
        )
    if not complaint.startswith("bwrap:"):
        return "Install Botfray in a virtual environment that every user may read."
    if _apparmor_restricts_us():
        return (
            "AppArmor keeps bubblewrap from using user namespaces. In Botfray's checkout, run "
            "`sudo cp deploy/botfray-bwrap.apparmor /etc/apparmor.d/botfray-bwrap && "
            "sudo apparmor_parser -r /etc/apparmor.d/botfray-bwrap`. For a container, run "
            f"`sudo sysctl -w kernel.{_APPARMOR_RESTRICTION.name}=0` on its host instead. "
            "Then restart the worker."
        )
    return (
        "Let bubblewrap make user namespaces (in a container, with seccomp and AppArmor profiles "
        "that allow them), and restart the worker."
    )


def _apparmor_restricts_us() -> bool:
    """Returns whether AppArmor denies this user namespaces, as on Ubuntu 24.04 by default.

    It never matters to root, whose sandboxes need no user namespace.
    """
    with suppress(OSError):
        return os.geteuid() != 0 and _APPARMOR_RESTRICTION.read_text().strip() == "1"
    return False
