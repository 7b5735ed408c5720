"""Where one machine keeps its database, files and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from botfray.errors import BotfrayError


def data_folder() -> Path:
    chosen = os.environ.get("BOTFRAY_DATA") or platformdirs.user_data_path("botfray")
    return Path(chosen).expanduser().resolve()


def make_data_folder() -> Path:
    folder = data_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / "secret-key").exists():
            # Linked into place whole, since several commands may start at once.
            with tempfile.NamedTemporaryFile("w", dir=folder) as file, suppress(FileExistsError):
                file.write(secrets.token_urlsafe(50))
                file.flush()
                os.link(file.name, folder / "secret-key")
    except OSError as error:
        raise BotfrayError(
            f"Cannot keep data in {folder}: {error.strerror}. Pick another folder with --data."
        ) from None
    return folder


def stored_secret_key() -> str:
    path = data_folder() / "secret-key"
    return path.read_text().strip() if path.exists() else ""
