"""Installs a bot's libraries on its author's machine, in a cache apart from their own Python."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import platformdirs

from botfray.bundles.limits import MEGABYTE
from botfray.libraries import MAX_LIBRARIES_MB
from botfray.libraries.installing import Installer, LibraryError, folder_bytes, lock_id, pins
from botfray.libraries.provided import SiteLibraries
from botfray.libraries.requirements import applicable

LOCAL_CACHE_MB = 4096


def _cache() -> Path:
    return platformdirs.user_cache_path("botfray") / "libraries"


def are_installed(requirements: Sequence[str]) -> bool:
    """Returns whether this Python already has a version of each library that meets its line."""
    with suppress(metadata.PackageNotFoundError):
        return all(
            each.specifier.contains(metadata.version(each.name), prereleases=True)
            for each in applicable(requirements, None)
        )
    return False


def site_lock(requirements: Sequence[str], site: SiteLibraries) -> str:
    """Returns the lock that the site would make now, or "" if it would install nothing."""
    return Installer(_cache(), max_mb=site.max_mb).site_lock(requirements, site)


def nearest_lock(requirements: Sequence[str], lock: str, site: SiteLibraries) -> str:
    """Returns a lock for this machine, with the versions of the site's `lock` if it has wheels."""
    if sys.platform != "linux" or site.python != SiteLibraries.here().python:
        installer = Installer(_cache(), max_mb=site.max_mb)
        try:
            lock = installer.resolve(requirements, None, held=pins(lock))
        except LibraryError:
            lock = installer.resolve(requirements, None)
    _lock_file(requirements).write_text(lock, "utf-8")
    return lock


def remembered_lock(requirements: Sequence[str]) -> str:
    """Returns the last lock that was made here for the requirements, or else makes one."""
    file = _lock_file(requirements)
    with suppress(FileNotFoundError):
        if (_cache() / _short_id(lock := file.read_text("utf-8"))).exists():
            return lock
    lock = Installer(_cache()).resolve(requirements, None)
    file.write_text(lock, "utf-8")
    return lock


def installed(lock: str, max_mb: int = MAX_LIBRARIES_MB) -> Path:
    """Returns a folder with the libraries of `lock`, and installs them if it is not there yet."""
    folder = _cache() / _short_id(lock)
    if not folder.exists():
        print(f"Installing {', '.join(pins(lock))}...", file=sys.stderr, flush=True)
        Installer(_cache(), max_mb=max_mb).install(lock, folder)
        _evict(keep=folder)
    os.utime(folder)
    return folder


def _short_id(text: str) -> str:
    # Windows limits the length of a path.
    return lock_id(text)[:16]


def _lock_file(requirements: Sequence[str]) -> Path:
    return _cache() / f"{_short_id(' '.join(requirements))}.txt"


def _evict(keep: Path) -> None:
    """Removes the least recently used folders until the cache is within its limit."""
    others = [path for path in _cache().glob("[!.]*") if path.is_dir() and path != keep]
    total = folder_bytes(keep)
    for folder in sorted(others, key=os.path.getmtime, reverse=True):
        total += folder_bytes(folder)
        if total > LOCAL_CACHE_MB * MEGABYTE:
            # It is moved first, so that half a folder is never left under its name.
            with suppress(OSError):
                shutil.rmtree(folder.rename(folder.with_name(f".{folder.name}")))
