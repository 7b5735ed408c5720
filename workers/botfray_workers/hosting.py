"""An uploaded version at a seat. It is built first, if no worker has built it yet."""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from botfray.bundles.building import build
from botfray.bundles.bundle import zip_folder
from botfray.bundles.program import Program
from botfray.bundles.runtimes import runtimes
from botfray.referee.faults import MatchAbortedError
from botfray.referee.players import Player
from botfray_arena.bots.builds import claim_build, record_build
from botfray_arena.files import store_bundle
from botfray_arena.models import Build, Match, Version
from botfray_workers.bundle_cache import cached_bundle
from botfray_workers.station import Station

_POLL_SECONDS = 0.25


class BuildFailedError(Exception):
    """By the bot's own fault."""


def hosted_player(
    version: Version,
    match: Match,
    station: Station,
    called_off: Callable[[], bool],
    cleanup: ExitStack,
) -> Player:
    if station.upload_problem:
        raise MatchAbortedError(station.upload_problem)
    if version.runtime not in station.runtimes:
        raise MatchAbortedError(f"The worker {station.name} has no {version.runtime} runtime.")
    folder = cleanup.enter_context(cached_bundle(version.bundle))
    program = Program(runtimes()[version.runtime], folder, version.entry_point)
    product = (
        _product(version, program, match, station, called_off) if program.runtime.build else ""
    )
    built = cleanup.enter_context(cached_bundle(product)) if product else None
    return station.host.seat(str(version), program, built, match.time_control())


def _product(
    version: Version,
    program: Program,
    match: Match,
    station: Station,
    called_off: Callable[[], bool],
) -> str:
    """Its hash, or nothing if the build only checks the source."""
    while not called_off():
        found = claim_build(version, match)
        if found is None:
            time.sleep(_POLL_SECONDS)
        elif found.status == Build.Status.SUCCEEDED:
            return found.product
        elif found.status == Build.Status.FAILED:
            raise BuildFailedError
        else:
            _build(version, program, match, station, called_off)
    raise MatchAbortedError("The match was called off.")


def _build(
    version: Version,
    program: Program,
    match: Match,
    station: Station,
    called_off: Callable[[], bool],
) -> None:
    with tempfile.TemporaryDirectory(prefix="botfray-") as scratch:
        built, archive, product = Path(scratch, "built"), Path(scratch, "built.zip"), ""
        result = build(program, built, station.host, called_off=called_off)
        if result.problem and station.has_had_sigterm:
            raise MatchAbortedError("The build may have been stopped from outside.")
        if program.runtime.has_product and not result.problem:
            zip_folder(built, archive)
            product = store_bundle(archive)
    if not record_build(version, match, log=result.log, problem=result.problem, product=product):
        raise MatchAbortedError("The match was called off.")
