"""Hands an uploaded file to arena."""

from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from botfray_arena.bots.submission import submit_version
from botfray_arena.models import User, Version


def submit_upload(owner: User, file: UploadedFile, *, name: str, game: str) -> Version:
    assert isinstance(file, TemporaryUploadedFile)  # FILE_UPLOAD_HANDLERS sees to that
    path = Path(file.temporary_file_path())
    return submit_version(owner, path, label=file.name or "upload", name=name, game=game)
