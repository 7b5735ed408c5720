"""Makes a contest's report on similar code: reads the teams' source, and has a child compare it."""

import json
import logging
import os
import pickle
import signal
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from botfray import games
from botfray.rules.game import Game
from botfray.starters import LANGUAGES, starter_files
from botfray_arena.contests import similarity
from botfray_arena.contests.similarity import MAX_TEAM_BYTES, MAX_TEAM_FILES, Stored
from botfray_arena.errors import DATABASE_OUTAGES, MissingFileError, StorageDownError
from botfray_arena.files import open_stored_bundle
from botfray_arena.models import SimilarityReport, Version
from botfray_workers.code_matching import OUT_OF_MEMORY
from botfray_workers.code_matching.tokens import language_of

MEMORY_MB = 1024
CPU_SECONDS = 900
CPU_SECONDS_A_TEAM = 10
# The child gives way to matches, so on a busy machine it needs far longer than its CPU time.
WALL_SECONDS = 3600

# Package managers fill these, so two teams that use one library would be the top pair.
_LIBRARY_FOLDERS = {"vendor", "node_modules", "site-packages", "third_party"}
_GENERATED = ("_pb2.py", "_pb2_grpc.py", ".pb.go", ".pb.h", ".pb.cc")
_INHERITED = ("PYTHON", "LD_LIBRARY_PATH")

Files = list[tuple[str, bytes]]

logger = logging.getLogger(__name__)


class _InterruptedError(Exception):
    """The attempt has lost its lease, or its child was stopped from outside."""


class _LimitError(Exception):
    """The child reached a limit. The argument is the kind of note that says which."""


def compare_next() -> bool:
    """Makes one report that was asked for. Returns whether there was one.

    It raises only if the database is down.
    """
    report = similarity.claim_report()
    if report is None:
        return False
    try:
        notes: list[Stored] = []
        given = given_code(games.get(report.contest.game))
        found = compare(given, _sources(report, notes), _lease_keeper(report))
        similarity.record_report(report, found["pairs"], notes + found["notes"])
    except (_InterruptedError, StorageDownError) as error:
        # If the report is still wanted, it is claimed again when the lease has run out.
        logger.warning("%s was interrupted: %s", report, error)
    except _LimitError as error:
        similarity.fail_report(report, str(error))
    except DATABASE_OUTAGES:
        raise
    except Exception:
        logger.exception("Could not make the report: %s", report)
        similarity.fail_report(report, "error")
    return True


def given_code(game: Game) -> list[tuple[str, str]]:
    """Returns the paths and texts that every author is given: the starters and the house bots.

    The organisers' baselines are not among them. Members cannot read those, so two teams that have
    the same part of one are worth seeing.
    """
    files = [each for name in LANGUAGES for each in starter_files(game, name, "bot").items()]
    for module in sorted({bot.target.partition(":")[0] for bot in game.house_bots}):
        spec = find_spec(module)
        if spec and spec.origin and language_of(spec.origin):
            files.append((spec.origin, Path(spec.origin).read_text(encoding="utf-8")))
    return [(path, text) for path, text in files if language_of(path)]


def compare(
    given: list[tuple[str, str]],
    bots: Iterable[tuple[int, Files]],
    keep_alive: Callable[[], None] = lambda: None,
) -> dict[str, list[Stored]]:
    """Returns the `pairs` and the `notes` for these ids and files. It calls `keep_alive` often."""
    # These files have no names, so a worker that is killed leaves nobody's source behind.
    with TemporaryFile() as source, TemporaryFile() as answer, TemporaryFile() as errors:
        pickle.dump(given, source)
        for bot in bots:
            pickle.dump(bot, source)
            keep_alive()
        pickle.dump(None, source)
        source.seek(0)
        status = _run_child(source, answer, errors, keep_alive)
        if status in (OUT_OF_MEMORY, -signal.SIGXCPU):
            raise _LimitError("memory" if status == OUT_OF_MEMORY else "time")
        if status < 0:
            raise _InterruptedError(f"its process was ended by signal {-status}")
        if status:
            errors.seek(0)
            raise RuntimeError(errors.read()[-4_000:].decode(errors="replace"))
        answer.seek(0)
        found: dict[str, list[Stored]] = json.load(answer)
        return found


def _run_child(
    source: IO[bytes], answer: IO[bytes], errors: IO[bytes], keep_alive: Callable[[], None]
) -> int:
    limits = map(str, (MEMORY_MB, CPU_SECONDS, CPU_SECONDS_A_TEAM))
    command = [sys.executable, "-P", "-m", "botfray_workers.code_matching", *limits]
    # It needs none of the site's secrets. numpy would reserve memory for a thread on each core.
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    child = subprocess.Popen(command, stdin=source, stdout=answer, stderr=errors, env=environment)
    try:
        deadline = time.monotonic() + WALL_SECONDS
        while time.monotonic() < deadline:
            keep_alive()
            with suppress(subprocess.TimeoutExpired):
                return child.wait(timeout=0.5)
        raise _LimitError("time")
    finally:
        child.kill()
        child.wait()


def _lease_keeper(report: SimilarityReport) -> Callable[[], None]:
    renewed = time.monotonic()

    def keep_alive() -> None:
        nonlocal renewed
        if time.monotonic() - renewed >= settings.BOTFRAY_LEASE_SECONDS / 4:
            renewed = time.monotonic()
            if not similarity.renew_lease(report):
                raise _InterruptedError("it was asked for again, or another worker has it")

    return keep_alive


def _sources(report: SimilarityReport, notes: list[Stored]) -> Iterator[tuple[int, Files]]:
    """Yields each version's id and source files, and adds to `notes` what it leaves out."""
    for version in list(Version.objects.filter(pk__in=report.versions).order_by("pk")):
        try:
            if not similarity.has_source(version):
                raise MissingFileError
            with open_stored_bundle(version.bundle) as stored, zipfile.ZipFile(stored) as bundle:
                files, left_out = _choose_files(bundle, version.entry_point)
        except (MissingFileError, zipfile.BadZipFile, zlib.error):
            notes.append({"kind": "gone", "version": version.pk})
            continue
        for kind, count in left_out.items():
            if count:
                notes.append({"kind": kind, "version": version.pk, "files": count})
        if files:
            yield version.pk, files
        elif not any(left_out.values()):
            notes.append({"kind": "no_source", "version": version.pk})


def _choose_files(bundle: zipfile.ZipFile, entry: str) -> tuple[Files, dict[str, int]]:
    """Returns the source files that fit the limits, and how many were left out for each reason."""
    sources = [each for each in bundle.infolist() if language_of(each.filename)]
    own = [each for each in sources if each.filename == entry or not _is_library(each.filename)]
    # The largest files are the likeliest to be data or somebody else's library.
    own.sort(key=lambda each: (each.filename != entry, each.file_size, each.filename))
    files: Files = []
    room = MAX_TEAM_BYTES
    for member in own:
        if member.file_size <= room and len(files) < MAX_TEAM_FILES:
            files.append((member.filename, bundle.read(member)))
            room -= member.file_size
    return sorted(files), {"libraries": len(sources) - len(own), "too_large": len(own) - len(files)}


def _is_library(path: str) -> bool:
    folders = PurePosixPath(path).parts[:-1]
    return path.endswith(_GENERATED) or not _LIBRARY_FOLDERS.isdisjoint(folders)
