"""Heartbeat files, which each role touches as it works, so that health probes need no broker."""

import time
from contextlib import suppress
from pathlib import Path

SILENT_SECONDS = 120


def _file(data: Path, role: str) -> Path:
    return data / f"{role}.alive"


def touch_heartbeat(data: Path, role: str) -> None:
    with suppress(OSError):  # a full disk must not stop the role
        _file(data, role).touch()


def has_recent_heartbeat(data: Path, role: str) -> bool:
    """Returns whether the role has touched its file in the last `SILENT_SECONDS`."""
    try:
        return time.time() - _file(data, role).stat().st_mtime < SILENT_SECONDS
    except FileNotFoundError:
        return False
