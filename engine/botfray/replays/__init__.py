"""Writes, reads and verifies replay files. replay.proto gives the format.

These functions import on demand, since the referee imports this package for less.
"""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.replays.reader import Replay


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.startswith(("http://", "https://"))


def read(source: str | PathLike[str]) -> "Replay":
    """Returns the replay in a file, or at the address of a replay or of a match's page."""
    from botfray.replays.limits import MAX_FILE_BYTES
    from botfray.replays.reader import Replay

    if not is_url(source):
        return Replay.open(Path(source))
    from botfray.site_api import download_replay

    return Replay(download_replay(str(source), MAX_FILE_BYTES), str(source))


def read_all(source: str | PathLike[str]) -> "Iterator[Replay]":
    """Yields the replays in a folder, or in a site's replays.tar, reading one at a time."""
    import tarfile

    from botfray.replays.limits import MAX_FILE_BYTES
    from botfray.replays.reader import Replay
    from botfray.replays.writer import SUFFIX

    path = Path(source)
    if path.is_dir():
        yield from map(Replay.open, sorted(path.rglob(f"[!.]*{SUFFIX}")))
        return
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                is_replay = member.isfile() and Path(member.name).match(f"[!.]*{SUFFIX}")
                if is_replay and (file := archive.extractfile(member)):
                    yield Replay(file.read(MAX_FILE_BYTES + 1), f"{member.name} in {path}")
    except OSError as error:
        raise BotfrayError(f"Cannot read {path}: {error.strerror}.") from None
    except tarfile.TarError as error:
        raise BotfrayError(f"{path} is not a whole tar file of replays: {error}.") from None
