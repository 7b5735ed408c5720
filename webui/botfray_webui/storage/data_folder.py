"""The folder in which one machine keeps its database, files and secret key."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from botfray.errors import BotfrayError


def data_folder() -> Path:
    chosen = os.environ.get("BOTFRAY_DATA") or platformdirs.user_data_path("botfray")
    return Path(chosen).expanduser().resolve()


def make_data_folder() -> Path:
    """Returns the data folder, after making it and its secret key if they are missing."""
    folder = data_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / "secret-key").exists():
            # The key is linked into place whole, since several commands may start at once.
            with tempfile.NamedTemporaryFile("w", dir=folder) as file, suppress(FileExistsError):
                file.write(secrets.token_urlsafe(50))
                file.flush()
                os.link(file.name, folder / "secret-key")
    except OSError as error:
        raise BotfrayError(
            f"Cannot keep data in {folder}: {error.strerror}. Pick another folder with --data."
        ) from None
    return folder


@contextmanager
def holding_folder(folder: Path) -> Iterator[None]:
    """Locks the folder for a command that must run alone, or raises BotfrayError."""
    with (folder / "up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BotfrayError(
                f"Botfray is already running on {folder}. Stop it, or pick another folder with "
                "--data."
            ) from None
        yield


def stored_secret_key() -> str:
    path = data_folder() / "secret-key"
    return path.read_text().strip() if path.exists() else ""
