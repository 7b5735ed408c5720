"""Puts a finished folder into a cache that several processes share."""

import time
from pathlib import Path

_SCANNER_SECONDS = 10


def move_into_place(folder: Path, target: Path) -> None:
    """Renames `folder`, unless another process has made `target` first."""
    deadline = time.monotonic() + _SCANNER_SECONDS
    while not target.exists():
        try:
            folder.rename(target)
        except OSError:
            # Windows renames no folder with an open file, and a virus scanner opens each new one.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def make_world_readable(folder: Path) -> None:
    """Lets every user read and execute all in `folder`, since a bot may run as another user."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755)
