"""Stores and reads bundles, replays and journals, in the site's folder or bucket."""

import gzip
import json
import logging
import os
import secrets
import stat
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import file_digest
from io import BytesIO
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from botfray.referee.journal import Journal
from botfray.referee.match import MatchResult
from botfray_arena.errors import MissingFileError, StorageDownError
from botfray_arena.models import Match

REPLAY, JOURNALS = "botfray", "journals.gz"

logger = logging.getLogger(__name__)


@contextmanager
def reaching_storage() -> Iterator[None]:
    """Turns any error of the storage into a MissingFileError or a StorageDownError."""
    try:
        yield
    except FileNotFoundError as error:
        raise MissingFileError("That file is no longer in the site's storage.") from error
    except Exception as error:  # a disk and an object store have errors of their own kinds
        logger.warning("The storage failed: %s", error)
        raise StorageDownError(
            "The site's storage is full or out of reach. Try again in a while."
        ) from error


def _bundle_name(digest: str) -> str:
    return f"bundles/{digest[:2]}/{digest}.zip"


def store_bundle(archive: Path) -> str:
    """Stores a bundle's zip, and returns the hash that it is stored under."""
    with archive.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
    ensure_bundle(archive, digest)
    return digest


def store_unshared_bundle(archive: Path) -> str:
    """Stores a zip under a hash that no other has, so that it can be deleted without a lock."""
    with zipfile.ZipFile(archive, "a") as changed:
        changed.comment = secrets.token_hex(16).encode()
    return store_bundle(archive)


def zip_bytes(contents: Mapping[str, bytes]) -> bytes:
    """Returns a zip of these files, by their paths, whose bytes depend on nothing else."""
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in contents.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def ensure_bundle(archive: Path, digest: str) -> None:
    """Stores the archive under its hash, unless it is there already."""
    with archive.open("rb") as file, reaching_storage():
        name, size = _bundle_name(digest), archive.stat().st_size
        # A file of the wrong size is what a crash or a full disk left behind.
        if not default_storage.exists(name) or default_storage.size(name) != size:
            default_storage.save(name, File(file))


def open_stored(name: str) -> IO[bytes]:
    with reaching_storage():
        file = default_storage.open(name)
        file.seek(0)  # An object store fetches the file only now, and may fail.
        return file


def open_stored_bundle(digest: str) -> IO[bytes]:
    return open_stored(_bundle_name(digest))


def delete_bundle(digest: str) -> None:
    with reaching_storage():
        default_storage.delete(_bundle_name(digest))


def _match_file(match: Match, kind: str) -> str:
    # With the attempt in the name, a worker that lost its lease cannot overwrite the real files.
    return f"matches/{match.pk // 1000}/{match.pk}-{match.attempt}.{kind}"


def store_match_files(match: Match, result: MatchResult) -> None:
    store_replay(match, result.replay)
    store_journals(match, result.journals)


def store_replay(match: Match, replay: bytes) -> None:
    with reaching_storage():
        default_storage.save(_match_file(match, REPLAY), ContentFile(replay))


def store_journals(match: Match, journals: Sequence[Journal]) -> None:
    packed = gzip.compress(json.dumps([asdict(journal) for journal in journals]).encode(), 6)
    with reaching_storage():
        default_storage.save(_match_file(match, JOURNALS), ContentFile(packed))


def delete_match_file(match: Match, kind: str) -> None:
    with reaching_storage():
        default_storage.delete(_match_file(match, kind))


def open_replay(match: Match) -> IO[bytes]:
    return open_stored(_match_file(match, REPLAY))


def read_replay(match: Match) -> bytes:
    with open_replay(match) as file:
        return file.read()


def read_journals(match: Match) -> list[Journal]:
    """Returns the logs and notes of every seat. `matches.privacy` says who may see which."""
    with open_stored(_match_file(match, JOURNALS)) as file:
        return [Journal(**journal) for journal in json.loads(gzip.decompress(file.read()))]


class FolderStorage(FileSystemStorage):
    """The storage of a site that has no bucket.

    It replaces a file all at once, as a bucket does, so that nobody ever reads half of one.
    """

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File[bytes]) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{secrets.token_hex(8)}")
        try:
            with partial.open("wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return name
