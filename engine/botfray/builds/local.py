"""Makes a player of an author's own program on their own machine, and caches its builds."""

import os
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

from botfray.builds.building import build
from botfray.builds.hosts import UnsandboxedHost
from botfray.builds.program import Program
from botfray.errors import BotfrayError
from botfray.folders import move_into_place
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer
from botfray.referee.system import path_for_tools

_BUILDS_KEPT = 50


def local_player_for(name: str, program: Program) -> LocalPlayer:
    """Returns a player that runs the program with no sandbox, building it if it has changed."""
    program.runtime.require()
    built = _cached_build(name, program) if program.runtime.has_product else None
    return UnsandboxedHost().player(name, program, built, Limits())


def _cached_build(name: str, program: Program) -> Path:
    cache = platformdirs.user_cache_path("botfray", ensure_exists=True) / "builds"
    cache.mkdir(exist_ok=True)
    built = cache / _fingerprint(program)
    if not built.exists():
        print(f"Building {name}...", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory(dir=cache.parent, ignore_cleanup_errors=True) as scratch:
            result = build(program, Path(scratch, "built"), UnsandboxedHost())
            if result.problem:
                raise BotfrayError(f"{result.log.rstrip()}\n{name}: {result.problem}")
            move_into_place(Path(scratch, "built"), built)
        for old in sorted(cache.iterdir(), key=os.path.getmtime)[:-_BUILDS_KEPT]:
            _evict(old)
    os.utime(built)
    return path_for_tools(built)


def _evict(built: Path) -> None:
    """Removes a build whole or not at all, since Windows cannot delete the files that are open."""
    with (
        suppress(OSError),
        tempfile.TemporaryDirectory(dir=built.parent.parent, ignore_cleanup_errors=True) as scratch,
    ):
        built.rename(Path(scratch, "old"))


def _fingerprint(program: Program) -> str:
    """Returns a hash of all that a build depends on: its command, its tools and its files."""
    runtime = program.runtime
    digest = sha256(repr((program.build_command(""), runtime.installations())).encode())
    if program.is_lone_file:
        # A single file may include any file near it, so it is built every time.
        digest.update(os.urandom(16))
    else:
        for path in sorted(path for path in program.folder.rglob("*") if path.is_file()):
            digest.update(bytes(path.relative_to(program.folder)))
            digest.update(sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]
