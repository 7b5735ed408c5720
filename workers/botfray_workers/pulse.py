"""A file that each role touches as it works, for probes that must not depend on the broker."""

import time
from contextlib import suppress
from pathlib import Path

SILENT_SECONDS = 120


def _file(data: Path, role: str) -> Path:
    return data / f"{role}.alive"


def show_pulse(data: Path, role: str) -> None:
    with suppress(OSError):  # a full disk must not stop the role
        _file(data, role).touch()


def has_pulse(data: Path, role: str) -> bool:
    try:
        return time.time() - _file(data, role).stat().st_mtime < SILENT_SECONDS
    except FileNotFoundError:
        return False
