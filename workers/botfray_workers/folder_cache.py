"""A cache of folders on a worker's own disk, which its processes share, within a size limit."""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from botfray.errors import MatchAbortedError
from botfray.libraries.installing import folder_bytes

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class FolderCache:
    """Keeps folders in `root`, by key. Only those that are in use can take it past `limit_mb`.

    The locks are files of their own that stay, so that two processes always lock the same one.
    """

    root: Path
    limit_mb: int

    @contextmanager
    def folder(
        self,
        key: str,
        make: Callable[[Path], None],
        called_off: Callable[[], bool] = lambda: False,
    ) -> Iterator[Path]:
        """Yields the key's folder, which is not evicted until the block ends.

        If it is missing, one process calls `make` with the path at which to create it, and others
        wait. `make` may keep scratch files beside that path.
        """
        self.root.mkdir(parents=True, exist_ok=True)
        folder = self.root / key
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            while not folder.exists():
                if called_off():
                    raise MatchAbortedError("The match was called off.")
                if not self._try_making(folder, make):
                    time.sleep(_POLL_SECONDS)
            os.utime(folder)
            yield folder

    def keep_only(self, keys: Collection[str]) -> None:
        """Removes every other folder that is not in use."""
        for folder in self._folders():
            if folder.name not in keys:
                _remove(folder)

    def _folders(self) -> list[Path]:
        return [lock_file.with_suffix("") for lock_file in self.root.glob("*.lock")]

    def _try_making(self, folder: Path, make: Callable[[Path], None]) -> bool:
        """Makes the folder, or returns False if another process is doing so."""
        with folder.with_suffix(".making").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            if folder.exists():
                return True
            scratch = folder.with_suffix(".partial")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                make(scratch / "files")
                (scratch / "files").rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
        self._evict()
        return True

    def _evict(self) -> None:
        """Removes what crashes left, and then the least recently used folders over the limit."""
        for scratch in self.root.glob("*.partial"):
            if not scratch.with_suffix("").exists():
                _remove(scratch.with_suffix(""))
        folders = []
        for folder in self._folders():
            with suppress(FileNotFoundError):
                folders.append((folder.stat().st_mtime, folder_bytes(folder), folder))
        excess = sum(size for _, size, _ in folders) - self.limit_mb * 2**20
        for _, size, folder in sorted(folders):
            if excess > 0 and _remove(folder):
                excess -= size


def _remove(folder: Path) -> bool:
    """Removes a folder and its scratch files. Returns False if it is in use."""
    with folder.with_suffix(".lock").open("w") as lock, suppress(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        scratch = folder.with_suffix(".partial")
        shutil.rmtree(scratch, ignore_errors=True)
        # It is moved first, so that a crash never leaves half a folder under its name.
        with suppress(FileNotFoundError):
            shutil.rmtree(folder.rename(scratch))
        return True
    return False
