"""Resolves requirements to a lock, and installs a lock into a folder, with uv.

Only wheels are taken. Installing one unpacks it and compiles its source to bytecode, which runs
none of its code.
"""

import errno
import os
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from sysconfig import get_platform

import psutil
from uv import find_uv_bin

from botfray.bundles.limits import MEGABYTE
from botfray.errors import BotfrayError, MatchAbortedError
from botfray.folders import make_world_readable, move_into_place
from botfray.libraries import MAX_LIBRARIES_MB
from botfray.libraries.provided import SiteLibraries, game_packages, is_fixed, provided_libraries
from botfray.libraries.requirements import LIBRARIES_ARE_OFF, applicable, needs_installing

INSTALLER_SECONDS = 600
INSTALLER_MEMORY_MB = 2048

# With none of these set, uv uses the public index.
_INDEX_VARIABLES = ("BOTFRAY_PACKAGE_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
# uv gets only these variables, so that none gives it another index, or a secret of the site's.
_PASSED_ON = re.compile(
    r"PATH|HOME|NETRC|SYSTEMROOT|USERPROFILE|TE?MP|SSL_\w+|\w+_PROXY|UV_HTTP_\w+", re.IGNORECASE
)
_OUTAGE = re.compile(
    r"Failed to fetch|Request failed|error sending request|HTTP status|network timeout|"
    r"response body|could not be queried|40[13] (Unauthorized|Forbidden)|Failed to read `?--index"
)
_CHECK_SECONDS = 0.5
# Even an empty file takes this much of a disk.
_BLOCK_BYTES = 4096


class LibraryError(BotfrayError):
    """The libraries cannot be had as the bot asks for them. `details` has the installer's words."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class IndexUnreachableError(BotfrayError):
    """The package index did not answer, which is no fault of the bot's."""

    def __init__(self, details: str) -> None:
        super().__init__(f"The package index is out of reach. {details}")


def lock_id(lock: str) -> str:
    """Returns a name for the folder that installing `lock` gives with this machine's Python."""
    return sha256(f"{sys.implementation.cache_tag} {get_platform()}\n{lock}".encode()).hexdigest()


def pins(lock: str) -> list[str]:
    """Returns the libraries of a lock, each as `name==version`."""
    return re.findall(r"^\w\S*==\S+", lock, re.MULTILINE)


def describe(lock: str, site: SiteLibraries) -> str:
    """Returns the lines of a build log that tell an author which libraries their bot got."""
    own = {pin.partition("==")[0] for pin in pins(lock)}
    shared = [
        f"{name}=={site.provided[name]}"
        for name in ("grpcio", "numpy", "protobuf")
        if name in site.provided and name not in own
    ]
    return (
        f"Libraries, locked by hash: {', '.join(pins(lock)) or 'none'}.\n"
        f"With Botfray, on Python {site.python}: "
        f"{', '.join(shared)}.\n"
    )


def folder_bytes(folder: Path) -> int:
    """Returns about how much of a disk a folder takes. Its files may be changing meanwhile."""
    total = 0
    for parent, _, names in os.walk(folder):
        total += _BLOCK_BYTES
        for name in names:
            with suppress(OSError):
                total += max(_BLOCK_BYTES, os.lstat(f"{parent}/{name}").st_size)
    return total


@dataclass(frozen=True)
class Installer:
    """Runs uv against one index, within limits of size, time and memory.

    Its methods raise `LibraryError` for a fault in what was asked for, `IndexUnreachableError` for
    an outage, and `MatchAbortedError` or `OSError` for any other fault of this machine.
    """

    workspace: Path  # where it makes scratch folders, on the same disk as any target
    index: str = ""
    max_mb: int = MAX_LIBRARIES_MB
    called_off: Callable[[], bool] = lambda: False

    def resolve(
        self, requirements: Sequence[str], site: SiteLibraries | None, held: Sequence[str] = ()
    ) -> str:
        """Returns a lock: every library that is needed, with its version and its files' hashes.

        It is for a worker of `site`, or with None for this machine. A library that is pinned in
        `held` has that version, if it is needed at all.
        """
        wanted = "\n".join(map(str, applicable(requirements, site)))
        target = site or SiteLibraries.here()
        limits = _sdk_limits(target)
        compiling = ["compile", "--no-header", "--no-annotate", "--python-version", target.python]
        if site and sys.platform != "linux":
            compiling += ["--python-platform", "x86_64-manylinux_2_34"]
        with self._scratch() as scratch:
            (scratch / "wanted.txt").write_text(wanted)
            (scratch / "limits.txt").write_text("\n".join([*limits.values(), *held]))
            (scratch / "never.txt").write_text("\n".join(game_packages()))
            arguments = [
                *(*compiling, "wanted.txt", "--generate-hashes", "--output-file", "lock.txt"),
                *("--constraints", "limits.txt", "--excludes", "never.txt"),
                *(f"--no-emit-package={name}" for name in limits if is_fixed(name)),
            ]
            try:
                self._run(arguments, scratch, "No set of wheels meets the bot's requirements.")
            except LibraryError as error:
                raise LibraryError(str(error), _explained(error.details, target)) from None
            arguments = [*compiling, "lock.txt", "--no-deps", "--output-file", "pylock.toml"]
            self._run(arguments, scratch, "The sizes of the bot's libraries cannot be read.")
            self._require_small_wheels((scratch / "pylock.toml").read_text("utf-8"))
            return (scratch / "lock.txt").read_text("utf-8")

    def site_lock(self, requirements: Sequence[str], site: SiteLibraries) -> str:
        """Returns the lock that `site` gives a bot now, or "" if it installs nothing for it."""
        if not needs_installing(requirements, site):
            return ""
        if not site.installs:
            raise LibraryError(LIBRARIES_ARE_OFF)
        return self.resolve(requirements, site)

    def install(self, lock: str, target: Path) -> None:
        """Installs exactly the files of `lock` as the new folder `target`, all at once or not."""
        with self._scratch() as scratch:
            (scratch / "lock.txt").write_text(lock, "utf-8")
            (files := scratch / "files").mkdir()
            arguments = [
                *("install", "--requirements", "lock.txt", "--require-hashes", "--no-deps"),
                # A bot cannot write here, and without bytecode it starts several times slower.
                *("--target", "files", "--compile-bytecode"),
            ]
            self._run(arguments, scratch, "The bot's libraries cannot be installed.")
            make_world_readable(files)
            move_into_place(files, target)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        self.workspace.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            dir=self.workspace, prefix=".", ignore_cleanup_errors=True
        ) as scratch:
            yield Path(scratch).absolute()

    def _require_small_wheels(self, pylock: str) -> None:
        """Refuses libraries that are too large before any is fetched, if the index gives sizes."""
        sizes = {
            each["name"]: min(wheel.get("size", 0) for wheel in each["wheels"]) // MEGABYTE
            for each in tomllib.loads(pylock).get("packages", ())
        }
        if sum(sizes.values()) > self.max_mb:
            largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]
            listed = ", ".join(f"{name} ({sizes[name]:,} MB)" for name in largest)
            raise self._too_large(f"The largest wheels: {listed}.")

    def _too_large(self, details: str = "") -> LibraryError:
        return LibraryError(
            f"The bot's libraries take more than the limit of {self.max_mb:,} MB. List only what "
            "it imports. A large framework's model can be exported to ONNX and run with "
            "onnxruntime, and a remote bot may use any library.",
            details,
        )

    def _run(self, arguments: list[str], scratch: Path, problem: str) -> None:
        """Runs `uv pip`. If it fails by the bot's fault, `problem` is the error's message."""
        command = [
            *(find_uv_bin(), "pip", *arguments, "--only-binary", ":all:", "--quiet"),
            *("--python", sys.executable, "--no-python-downloads", "--no-config"),
            *("--cache-dir", "cache", "--system-certs", "--color", "never"),
        ]
        environment = {key: value for key, value in os.environ.items() if _PASSED_ON.fullmatch(key)}
        # Matches are being played meanwhile, so it takes one core.
        environment |= {"UV_CONCURRENT_INSTALLS": "1", "UV_NO_WRAP": "1"}
        # The address may hold a password, so it stays off the command line.
        if index := next(filter(None, [self.index, *map(os.environ.get, _INDEX_VARIABLES)]), ""):
            environment["UV_DEFAULT_INDEX"] = index
        with (scratch / "log").open("w+b") as log:
            process = psutil.Popen(
                command,
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
            try:
                status = self._supervise(process, scratch)
            finally:
                _kill(process)
            log.seek(0)
            # The index's address is the operator's own business.
            said = re.sub(
                r"\w+://[^\s`)]+", "...", log.read(8_000).decode(errors="replace")
            ).strip()
        if status == 0:
            return
        if os.strerror(errno.ENOSPC) in said:
            raise OSError(errno.ENOSPC, "The disk is too full for libraries", str(self.workspace))
        cause = said.rpartition("\n")[2].strip().partition(": ")[2]
        if _OUTAGE.search(said):
            raise IndexUnreachableError(cause)
        # uv exits with 1 if what was asked for is at fault.
        if status != 1:
            raise MatchAbortedError(f"The installer failed with status {status}. {said}")
        # Its hints are of flags, which an author cannot give.
        lines = [line for line in said.splitlines() if line.strip() and "hint:" not in line]
        raise LibraryError(problem, "\n".join(lines))

    def _supervise(self, process: psutil.Popen, scratch: Path) -> int:
        """Returns the exit status of uv, or raises as soon as it passes a limit."""
        deadline, status = time.monotonic() + INSTALLER_SECONDS, None
        while status is None:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(_CHECK_SECONDS)
            if self.called_off():
                raise MatchAbortedError("The installation was called off.")
            # uv unpacks into its cache, and links the files from there.
            if max(folder_bytes(scratch / each) for each in ("cache", "files")) > (
                self.max_mb * MEGABYTE
            ):
                raise self._too_large()
            if _resident_bytes(process) > INSTALLER_MEMORY_MB * MEGABYTE:
                raise LibraryError(
                    f"Installing the libraries took over {INSTALLER_MEMORY_MB:,} MB of memory."
                )
            if status is None and time.monotonic() > deadline:
                raise MatchAbortedError(f"The installer did not end in {INSTALLER_SECONDS} s.")
        return int(status)


def _sdk_limits(site: SiteLibraries) -> dict[str, str]:
    """Returns, by name, a requirement for the versions of each library that the SDK can run on."""
    return {
        name: f"{name}=={site.provided.get(name, each.version)}"
        if is_fixed(name)
        else f"{name}{each.allowed}"
        for name, each in provided_libraries().items()
    }


def _explained(said: str, site: SiteLibraries) -> str:
    """Returns the resolver's words, with what an author needs to know to act on them."""
    lines = [said]
    if "no usable wheels" in said:
        lines.append(
            "Only wheels are installed, never source. Take the version out, or pick one that has "
            f"a wheel for Python {site.python}."
        )
    lines += (
        f"Botfray itself needs {limit}."
        for name, limit in _sdk_limits(site).items()
        if limit != name and limit in said
    )
    return "\n".join(lines)


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def _resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in _family(process))
    return 0


def _kill(process: psutil.Popen) -> None:
    for each in _family(process):
        with suppress(psutil.Error):
            each.kill()
    process.wait()
