"""File modes for a bot that may run as another user."""

from pathlib import Path


def open_to_all(folder: Path) -> None:
    """Lets every user read and execute the folder, and all that is in it."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
