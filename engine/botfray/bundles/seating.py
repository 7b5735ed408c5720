"""Makes a player of an author's own program, on their own machine."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

from botfray.bundles.building import build
from botfray.bundles.hosts import TrustingHost
from botfray.bundles.program import Program
from botfray.errors import BotfrayError
from botfray.referee.limits import Limits
from botfray.referee.players import LocalPlayer

_BUILDS_KEPT = 50


def own_player(name: str, program: Program) -> LocalPlayer:
    """It is built only if its files have changed."""
    program.runtime.require()
    built = _cached_build(name, program) if program.runtime.has_product else None
    return TrustingHost().seat(name, program, built, Limits())


def _cached_build(name: str, program: Program) -> Path:
    cache = platformdirs.user_cache_path("botfray", ensure_exists=True) / "builds"
    cache.mkdir(exist_ok=True)
    built = cache / _fingerprint(program)
    if not built.exists():
        print(f"Building {name}...", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as scratch:
            result = build(program, Path(scratch, "built"), TrustingHost())
            if result.problem:
                raise BotfrayError(f"{result.log.rstrip()}\n{name}: {result.problem}")
            with suppress(OSError):  # another command was quicker
                Path(scratch, "built").rename(built)
        for old in sorted(cache.iterdir(), key=os.path.getmtime)[:-_BUILDS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    os.utime(built)
    return built


def _fingerprint(program: Program) -> str:
    runtime = program.runtime
    digest = sha256(repr((program.build_command(""), runtime.installations())).encode())
    if program.is_lone_file:
        # It may include any file near it, so it is built every time.
        digest.update(os.urandom(16))
    else:
        for path in sorted(path for path in program.folder.rglob("*") if path.is_file()):
            digest.update(bytes(path.relative_to(program.folder)))
            digest.update(sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]
