"""Makes a player of an uploaded version, and builds it first if no worker has built it yet.

A version's libraries are resolved and locked as part of its build.
"""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from botfray.builds.building import BuildResult, build
from botfray.builds.program import Program
from botfray.bundles.bundle import zip_folder
from botfray.bundles.runtimes import runtimes
from botfray.errors import MatchAbortedError
from botfray.libraries.installing import Installer, LibraryError, describe
from botfray.libraries.provided import NO_LIBRARIES, SiteLibraries
from botfray.referee.journal import printable
from botfray.referee.players import Player
from botfray.sandbox.working_folder import lay_out
from botfray_arena.attempts.builds import claim_build, record_build
from botfray_arena.files import store_bundle, store_unshared_bundle
from botfray_arena.models import Bot, Build, Match, Version
from botfray_workers.bundle_cache import cached_bundle, cached_libraries
from botfray_workers.context import WorkerContext

_POLL_SECONDS = 0.25


class BuildFailedError(Exception):
    """The version's build failed, by the bot's own fault."""


def hosted_player(
    version: Version,
    match: Match,
    context: WorkerContext,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> Player:
    """Returns a player for an uploaded version, whose files stay cached until `cleanup` closes."""
    if context.upload_problem:
        raise MatchAbortedError(context.upload_problem)
    if version.runtime not in context.runtimes:
        raise MatchAbortedError(f"The worker {context.name} has no {version.runtime} runtime.")
    folder = cleanup.enter_context(cached_bundle(version.bundle))
    program = Program(runtimes()[version.runtime], folder, version.entry_point)
    product = lock = ""
    if program.runtime.build or version.requirements:
        finished = _finished_build(version, program, match, context, called_off, cleanup)
        product, lock = finished.product, finished.lock
    built = cleanup.enter_context(cached_bundle(product)) if product else None
    if version.requirements is not None:
        program = replace(program, libraries=_libraries(version, lock, called_off, cleanup))
    if context.sandbox is None:
        # A sandbox would give it a working folder of its own.
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="botfray-")))
        lay_out(folder).write_to(scratch)
        program = replace(program, folder=scratch)
    return context.host.player(str(version), program, built, match.time_control())


def _libraries(
    version: Version, lock: str, called_off: Callable[[], bool], cleanup: ExitStack
) -> Path:
    """Returns the folder of a built version's libraries. No failure here is the bot's fault."""
    if not lock:
        return NO_LIBRARIES
    # The limit for one bot may have been lowered since this one was accepted.
    max_mb = max(settings.BOTFRAY_LIBRARIES_MB, settings.BOTFRAY_LIBRARY_CACHE_MB)
    try:
        return cleanup.enter_context(cached_libraries(lock, max_mb, called_off))
    except LibraryError as error:
        raise MatchAbortedError(
            f"The libraries that {version} was locked to can no longer be installed.\n"
            f"{error.details or error}"
        ) from None


def _finished_build(
    version: Version,
    program: Program,
    match: Match,
    context: WorkerContext,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> Build:
    """Builds the version, or waits for the attempt that is building it. Returns the build."""
    while not called_off():
        found = claim_build(version, match)
        if found is None:
            time.sleep(_POLL_SECONDS)
        elif found.status == Build.Status.SUCCEEDED:
            return found
        elif found.status == Build.Status.FAILED:
            raise BuildFailedError
        else:
            _build(version, program, match, context, called_off, cleanup)
    raise MatchAbortedError("The match was called off.")


def _build(
    version: Version,
    program: Program,
    match: Match,
    context: WorkerContext,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> None:
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        built, archive = Path(scratch, "built"), Path(scratch, "built.zip")
        result, product, lock = build(program, built, context.host, called_off=called_off), "", ""
        if version.requirements and not result.problem:
            try:
                lock = _lock(version.requirements, Path(scratch), called_off, cleanup)
                result = BuildResult(result.log + describe(lock, SiteLibraries.here()), "")
            except LibraryError as error:
                result = BuildResult(result.log + printable(error.details), str(error))
        if result.problem and context.has_had_sigterm:
            raise MatchAbortedError("The build may have been stopped from outside.")
        if program.runtime.has_product and not result.problem:
            zip_folder(built, archive)
            is_draft = version.bot.name == Bot.DRAFT
            product = (store_unshared_bundle if is_draft else store_bundle)(archive)
    log, problem = result.log, result.problem
    if not record_build(version, match, log=log, problem=problem, product=product, lock=lock):
        raise MatchAbortedError("The match was called off.")


def _lock(
    requirements: list[str], scratch: Path, called_off: Callable[[], bool], cleanup: ExitStack
) -> str:
    """Returns a lock that has been seen to install, or "" if nothing needs installing."""
    site = SiteLibraries.here(installs=settings.BOTFRAY_LIBRARIES)
    index, max_mb = settings.BOTFRAY_PACKAGE_INDEX, settings.BOTFRAY_LIBRARIES_MB
    if lock := Installer(scratch, index, max_mb, called_off).site_lock(requirements, site):
        cleanup.enter_context(cached_libraries(lock, max_mb, called_off))
    return lock
