"""Keeps what bots need on a worker's own disk: their unpacked bundles, and their libraries."""

import shutil
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from hashlib import file_digest
from pathlib import Path

from django.conf import settings

from botfray.errors import MatchAbortedError
from botfray.folders import make_world_readable
from botfray.libraries.installing import Installer, lock_id
from botfray_arena.files import open_stored_bundle
from botfray_arena.models import Build, Version
from botfray_workers.folder_cache import FolderCache


def _bundles() -> FolderCache:
    return FolderCache(settings.BOTFRAY_DATA / "cache", settings.BOTFRAY_CACHE_MB)


def _libraries() -> FolderCache:
    return FolderCache(settings.BOTFRAY_DATA / "libraries", settings.BOTFRAY_LIBRARY_CACHE_MB)


def cached_bundle(digest: str) -> AbstractContextManager[Path]:
    """Yields a bundle's folder, fetching it if need be. It is not evicted until the block ends."""
    return _bundles().folder(digest, partial(_fetch, digest))


def _fetch(digest: str, folder: Path) -> None:
    copy = folder.with_name("bundle.zip")
    with open_stored_bundle(digest) as stored, copy.open("w+b") as file:
        shutil.copyfileobj(stored, file)
        file.seek(0)
        if file_digest(file, "sha256").hexdigest() != digest:
            raise MatchAbortedError(f"The stored bundle {digest} is damaged.")
    # The hash shows that this is the clean zip that the site itself wrote.
    with zipfile.ZipFile(copy) as archive:
        archive.extractall(folder)
    make_world_readable(folder)


def cached_libraries(
    lock: str, max_mb: int, called_off: Callable[[], bool]
) -> AbstractContextManager[Path]:
    """Yields the folder of a lock's libraries, as `cached_bundle` does. Equal locks share one."""

    def install(folder: Path) -> None:
        installer = Installer(folder.parent, settings.BOTFRAY_PACKAGE_INDEX, max_mb, called_off)
        installer.install(lock, folder)

    return _libraries().folder(lock_id(lock), install, called_off)


def drop_unused_bundles() -> None:
    """Removes the files that no version has any more, since their owner's account was deleted."""
    _bundles().keep_only(
        {
            *Version.objects.values_list("bundle", flat=True),
            *Build.objects.values_list("product", flat=True),
        }
    )
    locks = Build.objects.exclude(lock="").values_list("lock", flat=True)
    # Not iterator(), whose cursor would not outlive a transaction behind PgBouncer.
    _libraries().keep_only(set(map(lock_id, locks.distinct())))
