"""Builds the bubblewrap command line that starts a program in a sandbox."""

import os
import shutil
import site
import socket
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import botfray
from botfray import registry, wire
from botfray.errors import MatchAbortedError
from botfray.sandbox.seccomp import compiled_filter
from botfray.sandbox.tracer import Tracer
from botfray.sandbox.working_folder import Layout

BOT_FOLDER = "/bot"
SOCKET = "/run/botfray/socket"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SCRATCH_FOLDERS = ("/tmp", "/dev/shm")
SCRATCH_MB = 64
BUILD_TMP_MB = 384  # Go compiles its standard library there, and Cargo every crate
MAX_PROCESSES = 64  # threads count too, and gRPC has about ten
MAX_OPEN_FILES = 256

LIBRARY_FOLDER = "/run/botfray/library"  # where nobody installs Python
_ORIGINALS = "/run/botfray/upload"  # the files from which a working folder is filled
_SYSTEM_PATHS = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
# Under root, bots run as these users. systemd leaves the range unassigned.
_BOT_USER_IDS = range(60578, 61184)

ENVIRONMENT = {
    "PATH": SYSTEM_PATH,
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONPATH": LIBRARY_FOLDER,
    "PYTHONDONTWRITEBYTECODE": "1",
    wire.SANDBOX_VARIABLE: "1",
}


@dataclass(frozen=True)
class Launch:
    """A command that is ready to start, with the descriptors that it must inherit."""

    command: list[str]
    pass_fds: list[int]
    status: IO[bytes]
    tracer: Tracer
    instructions: IO[bytes] | None  # for the working folder. It is empty once that is filled

    def ran_to_its_end(self) -> bool:
        """Returns False if the sandbox could not be set up, or was killed from outside."""
        if self.instructions and os.fstat(self.instructions.fileno()).st_size:
            return False
        self.status.seek(0)
        return b'"exit-code"' in self.status.read()


@dataclass(frozen=True)
class Sandbox:
    """A way to run bubblewrap that works on this machine, as `find_sandbox` returns it."""

    bwrap: str
    has_proc: bool  # mounting /proc fails inside most containers
    hidden: tuple[Path, ...] = ()  # kept out of sight even if they lie inside a visible folder
    tmp_mb: int = SCRATCH_MB

    def prepare(
        self,
        command: Sequence[str],
        binds: Mapping[str, Path],
        memory_mb: int,
        cleanup: ExitStack,
        layout: Layout | None = None,
    ) -> Launch:
        """Returns the launch that runs `command` in a new sandbox.

        `binds` maps paths inside the sandbox to the files and folders that appear there, read-only.
        With a `layout`, the command starts in a writable folder that holds those files. `cleanup`
        must outlive the process.
        """
        rules, status = (cleanup.enter_context(tempfile.TemporaryFile()) for _ in range(2))  # noqa: SIM115
        rules.write(compiled_filter())
        rules.seek(0)
        tracer = cleanup.enter_context(closing(Tracer()))
        descriptors = [rules.fileno(), status.fileno(), *tracer.pass_fds]
        instructions, filling = None, []
        if layout:
            binds = {**binds, _ORIGINALS: layout.source}
            instructions = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            instructions.write(layout.instructions())
            instructions.flush()
            descriptors.append(instructions.fileno())
            script = f"{LIBRARY_FOLDER}/botfray/sandbox/filling.py"
            filling = [sys.executable, "-I", "-S", script, str(instructions.fileno()), _ORIGINALS]
        as_root = os.geteuid() == 0
        arguments = [
            self.bwrap,
            *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
            *(
                "--unshare-cgroup-try",
                "--hostname",
                "sandbox",
                "--new-session",
                "--die-with-parent",
            ),
            # Root gets no user namespace: in one it would still read root's files, and be exempt
            # from the process limit. It becomes a real user of its own instead.
            *(_KEEP_ONLY_SETUID if as_root else ("--unshare-user", "--disable-userns")),
            *(layout.mount_options(BOT_FOLDER) if layout else ()),
            *self._mounts(binds),
            *tracer.options,
            *("--chdir", BOT_FOLDER if layout or BOT_FOLDER in binds else "/tmp"),
            *("--seccomp", str(rules.fileno()), "--json-status-fd", str(status.fileno()), "--"),
            *(_become_own_user(cleanup) if as_root else ()),
            *filling,
            shutil.which("prlimit", path=SYSTEM_PATH) or "prlimit",
            # A backstop for what the referee's watchdog is too slow to see. It counts reserved
            # memory too, such as each thread's stack, so it is well above the real limit.
            f"--data={(2 * memory_mb + 256) * 2**20}",
            f"--nproc={MAX_PROCESSES}",
            f"--nofile={MAX_OPEN_FILES}",
            *("--core=0", "--msgqueue=0", "--"),
            *command,
        ]
        return Launch(arguments, descriptors, status, tracer, instructions)

    def _mounts(self, binds: Mapping[str, Path]) -> list[str]:
        arguments = ["--dev", "/dev", *(("--proc", "/proc") if self.has_proc else ())]
        # /dev/full stands in for /dev/zero. It reads as zeros too, but cannot be mapped, which
        # would give unmetered shared memory.
        arguments += ["--dev-bind", "/dev/full", "/dev/zero"]
        for scratch in SCRATCH_FOLDERS:
            size = self.tmp_mb if scratch == "/tmp" else SCRATCH_MB
            arguments += ["--perms", "1777", "--size", str(size * 2**20), "--tmpfs", scratch]
        visible = _visible_paths()
        shared = {str(path): path for path in visible}
        shared[f"{LIBRARY_FOLDER}/botfray"] = Path(botfray.__file__).parent
        for path in registry.plugin_paths():
            # A plug-in may have been uninstalled since the worker started.
            if path.exists() and not any(path.is_relative_to(other) for other in visible):
                shared.setdefault(f"{LIBRARY_FOLDER}/{path.name}", path)
        for inside, outside in (shared | dict(binds)).items():
            # The parents are made here, since bubblewrap would let only root read them.
            for parent in reversed(Path(inside).parents[:-1]):
                arguments += ["--dir", str(parent)]
            arguments += ["--ro-bind", str(outside), inside]
        for secret in (path.resolve() for path in self.hidden if path.is_dir()):
            for place, path in shared.items():
                if secret.is_relative_to(path.resolve()):
                    inside = str(place / secret.relative_to(path.resolve()))
                    arguments += ["--tmpfs", inside, "--remount-ro", inside]
        return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/"]


_KEEP_ONLY_SETUID = ("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")


def _visible_paths() -> list[Path]:
    """Returns what every sandbox shows: the system's programs, and this Python's installation."""
    wanted = [*_SYSTEM_PATHS, sys.base_prefix, sys.prefix, *site.getsitepackages()]
    program = Path(sys.executable)
    # A virtual environment may reach its Python through links in other installations.
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        wanted.append(str(program))
    wanted.append(str(Path(sys.base_prefix).resolve()))
    visible: list[Path] = []
    for path in map(Path, wanted):
        if path.exists() and not any(path.is_relative_to(other) for other in visible):
            visible.append(path)
    return visible


def _become_own_user(cleanup: ExitStack) -> list[str]:
    """Reserves a user id until `cleanup` closes, and returns the command that switches to it.

    No two running bots share a user, or they would share its process limit.
    """
    for user in _BOT_USER_IDS:
        # An abstract socket's name is a lock that needs no file, and dies with its holder.
        lock = socket.socket(socket.AF_UNIX)
        try:
            lock.bind(f"\0botfray-user-{user}")
        except OSError:
            lock.close()
            continue
        cleanup.callback(lock.close)
        return [
            "setpriv",
            f"--reuid={user}",
            f"--regid={user}",
            "--clear-groups",
            "--inh-caps=-all",
        ]
    raise MatchAbortedError("Every user id for sandboxed bots is in use.")
