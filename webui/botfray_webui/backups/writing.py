"""Writes a backup, for `botfray-server backup`."""

import base64
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from io import BytesIO
from pathlib import Path
from typing import IO

from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder

from botfray.errors import BotfrayError
from botfray_arena.errors import MissingFileError
from botfray_arena.files import open_stored, reaching_storage
from botfray_webui.backups import layout
from botfray_webui.storage.database import using_the_database


def write_backup(target: Path) -> layout.Contents:
    """Writes a backup that only its owner may read. `target` is replaced only once it is whole."""
    if target.is_dir() or not target.parent.is_dir():
        raise BotfrayError(f"Cannot write {target}. Name a file in a folder that exists.")
    contents = layout.Contents()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".botfray-") as scratch:
        partial = Path(scratch, "backup")
        partial.touch(0o600)
        with partial.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as archive:
                # Rows first: a file is stored before the row that names it, so none is missed.
                _add_rows(archive, Path(scratch), contents)
                _add_files(archive, Path(scratch), contents)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    return contents


def _add_rows(archive: tarfile.TarFile, scratch: Path, contents: layout.Contents) -> None:
    with using_the_database(), _snapshot(scratch):
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        if not migrations:
            raise BotfrayError("There is no site here. Check --data and DATABASE_URL.")
        manifest = {"format": layout.FORMAT_VERSION, "migrations": migrations}
        _add(archive, layout.MANIFEST, BytesIO(json.dumps(manifest).encode()))
        for table, model in layout.models_after(migrations).items():
            with tempfile.TemporaryFile(dir=scratch) as rows:
                contents.rows += _dump(model, rows)
                _add(archive, f"{layout.TABLES}{table}.jsonl", rows)


@contextmanager
def _snapshot(scratch: Path) -> Iterator[None]:
    """Makes the queries in the block see one moment, while the site goes on writing."""
    if connection.vendor != "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    # A long read would keep SQLite's writers waiting, and copying its pages is quick.
    live, copy = connection.settings_dict["NAME"], scratch / "snapshot"
    connection.ensure_connection()
    with closing(sqlite3.connect(copy)) as pages:
        connection.connection.backup(pages)
    connection.close()
    connection.settings_dict["NAME"] = copy
    try:
        yield
    finally:
        connection.close()
        connection.settings_dict["NAME"] = live


def _dump(model: type[models.Model], file: IO[bytes]) -> int:
    names = [field.attname for field in model._meta.concrete_fields]
    file.write(f"{json.dumps(names)}\n".encode())
    count = 0
    for row in model._base_manager.order_by("pk").values_list(*names).iterator():
        if file.write(f"{json.dumps(row, default=_as_text)}\n".encode()) > layout.MAX_ROW_BYTES:
            raise BotfrayError(
                f"Row {count + 1} of {model._meta.db_table} is larger than the limit of "
                f"{layout.MAX_ROW_BYTES:,} bytes, so the backup could not be restored."
            )
        count += 1
    return count


def _as_text(value: object) -> str:
    """Returns a value as its field's `to_python` reads it.

    Django's own encoder drops microseconds.
    """
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def _add_files(archive: tarfile.TarFile, scratch: Path, contents: layout.Contents) -> None:
    for name in _stored_names(""):
        # The site may delete a file meanwhile, or still be writing one that no row names yet.
        with (
            suppress(MissingFileError),
            open_stored(name) as stored,
            tempfile.SpooledTemporaryFile(2**22, dir=str(scratch)) as copy,
        ):
            shutil.copyfileobj(stored, copy)
            _add(archive, layout.FILES + name, copy)
            contents.files += 1


def _stored_names(folder: str) -> Iterator[str]:
    try:
        with reaching_storage():
            folders, files = default_storage.listdir(folder)
    except MissingFileError:
        return
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from _stored_names(f"{folder}{name}/")


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
    file.seek(0)
    archive.addfile(member, file)
    # tarfile would keep a record of each of millions of files.
    archive.members.clear()  # type: ignore[attr-defined]
