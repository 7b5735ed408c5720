"""Unpacked bundles on a worker's own disk, by hash, within a size limit."""

import fcntl
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

from django.conf import settings

from botfray.bundles.permissions import open_to_all
from botfray.referee.faults import MatchAbortedError
from botfray_arena.files import open_stored_bundle
from botfray_arena.models import Build, Version


@contextmanager
def cached_bundle(digest: str) -> Iterator[Path]:
    """The bundle's folder, which is not evicted until the block ends."""
    cache: Path = settings.BOTFRAY_DATA / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / digest
    # The locks are files of their own that stay, so that two processes always lock the same one.
    with (cache / f"{digest}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        if not folder.exists():
            _fetch(digest, folder)
            _evict(cache)
        os.utime(folder)
        yield folder


def _fetch(digest: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        copy, unpacked = Path(scratch, "bundle.zip"), Path(scratch, "files")
        with open_stored_bundle(digest) as stored, copy.open("w+b") as file:
            shutil.copyfileobj(stored, file)
            file.seek(0)
            if file_digest(file, "sha256").hexdigest() != digest:
                raise MatchAbortedError(f"The stored bundle {digest} is damaged.")
        # The hash shows that this is the clean zip that the site itself wrote.
        with zipfile.ZipFile(copy) as archive:
            archive.extractall(unpacked)
        open_to_all(unpacked)
        try:
            unpacked.rename(folder)
        except OSError:
            if not folder.exists():  # else another process was quicker
                raise


def _evict(cache: Path) -> None:
    folders = []
    for lock_file in cache.glob("*.lock"):
        with suppress(FileNotFoundError):
            folder = lock_file.with_suffix("")
            size = sum(path.stat().st_size for path in folder.rglob("*"))
            folders.append((folder.stat().st_mtime, size, folder))
    excess = sum(size for _, size, _ in folders) - settings.BOTFRAY_CACHE_MB * 2**20
    for _, size, folder in sorted(folders):
        if excess <= 0:
            return
        if _remove(folder):
            excess -= size


def drop_unused_bundles() -> None:
    """Those that no version has any more, since their owner's account was deleted."""
    used = {
        *Version.objects.values_list("bundle", flat=True),
        *Build.objects.values_list("product", flat=True),
    }
    for lock_file in (settings.BOTFRAY_DATA / "cache").glob("*.lock"):
        if lock_file.stem not in used:
            _remove(lock_file.with_suffix(""))


def _remove(folder: Path) -> bool:
    """False if it is in use, or has gone."""
    with (
        folder.with_suffix(".lock").open("w") as lock,
        suppress(BlockingIOError, FileNotFoundError),
    ):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Moved first, so that a crash never leaves half a bundle under its name.
        with tempfile.TemporaryDirectory(dir=folder.parent) as bin_folder:
            folder.rename(Path(bin_folder, "evicted"))
        return True
    return False
