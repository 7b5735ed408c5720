"""Loads a backup, for `botfray-server restore`."""

import gzip
import json
import math
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from botfray.documents import MAX_DOCUMENT_BYTES, parse_json
from botfray.errors import BotfrayError
from botfray_arena.files import reaching_storage
from botfray_webui.backups import layout
from botfray_webui.storage.bucket import ensure_bucket
from botfray_webui.storage.database import using_the_database

_ROWS_AT_ONCE = 2_000
_BYTES_AT_ONCE = 8_000_000
# The limit on one member's headers, with room for the 10 KB that tarfile reads ahead.
_HEADER_BYTES = 32 * 1024


def restore_backup(source: Path, *, replace: bool) -> layout.Contents:
    """Loads a backup. Nothing is erased until all of it has been read once, and found sound."""
    migrations = _examine(source)
    tables = layout.models_after(migrations)
    ensure_bucket()
    with using_the_database():
        if connection.introspection.table_names() and not replace:
            raise BotfrayError("This database already holds a site. --replace erases it first.")
        _drop_tables()
        _migrate_to(migrations)
        return _load(source, tables)


class _Unpacked(gzip.GzipFile):
    """A gzip stream that refuses to be read past its `budget`.

    tarfile reads a member's headers whole, however large they claim to be.
    """

    budget: float = _HEADER_BYTES

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.budget -= len(data)
        if self.budget < 0:
            raise tarfile.ReadError(f"a member's headers are over {_HEADER_BYTES:,} bytes")
        return data


def _members(source: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yields the name and contents of each member, and raises at any that is not a plain file."""
    with _Unpacked(source) as unpacked, tarfile.open(fileobj=unpacked, mode="r|") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            is_plain = member.isreg() and not member.issparse() and not archive.pax_headers
            if not is_plain or {"", ".."} & set(member.name.split("/")):
                raise tarfile.ReadError(f"it holds {member.name[:200]!r}")
            unpacked.budget = math.inf
            if file := archive.extractfile(member):
                yield member.name, file
                while file.read(2**16):
                    pass
            unpacked.budget = _HEADER_BYTES
        # Read to the very end, which is where gzip checks its sum.
        unpacked.budget = math.inf
        while unpacked.read(2**20):
            pass


def _examine(source: Path) -> list[layout.Migration]:
    """Reads and checks the whole backup, and returns the migrations that its rows follow."""
    try:
        members = _members(source)
        name, file = next(members, ("", None))
        if name != layout.MANIFEST or file is None:
            raise BotfrayError(f"{source} is not a backup of Botfray's.")
        manifest = parse_json(file.read(MAX_DOCUMENT_BYTES).decode(), f"{source}: {name}")
        if manifest["format"] > layout.FORMAT_VERSION:
            raise BotfrayError(f"{source} is from a later release. Upgrade Botfray first.")
        migrations = [(app, migration) for app, migration in manifest["migrations"]]
        tables = layout.models_after(migrations)
        wanted = {f"{layout.TABLES}{table}.jsonl": model for table, model in tables.items()}
        mismatch = BotfrayError(f"{source} does not hold the tables that its manifest calls for.")
        for name, file in members:
            if name in wanted:
                for _ in _rows(wanted.pop(name), file):
                    pass
            elif name.startswith(layout.TABLES):
                raise mismatch
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BotfrayError(f"{source} is cut off, damaged or not a backup ({error}).") from None
    except (ValueError, LookupError, TypeError):
        raise BotfrayError(f"{source} is not a backup of Botfray's.") from None
    if wanted or not tables:
        raise mismatch
    return migrations


def _drop_tables() -> None:
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _migrate_to(migrations: list[layout.Migration]) -> None:
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(migrations, plan)


@transaction.atomic
def _load(source: Path, tables: dict[str, type[models.Model]]) -> layout.Contents:
    """Loads the rows and files. Foreign keys are checked at the commit, so any order will do."""
    contents = layout.Contents()
    for name, file in _members(source):
        if name.startswith(layout.TABLES):
            contents.rows += _load_rows(tables[Path(name).stem], file)
        elif name.startswith(layout.FILES):
            with tempfile.SpooledTemporaryFile(2**22) as copy, reaching_storage():
                shutil.copyfileobj(file, copy)
                default_storage.save(name.removeprefix(layout.FILES), File(copy))
            contents.files += 1
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    return contents


def _load_rows(model: type[models.Model], file: IO[bytes]) -> int:
    for field in model._meta.concrete_fields:
        if isinstance(field, models.DateField):
            # These models are made for this load alone, and would stamp each row with today.
            field.auto_now = field.auto_now_add = False
    count, size, batch = 0, 0, []
    for values, length in _rows(model, file):
        batch.append(model(**values))
        size += length
        if len(batch) == _ROWS_AT_ONCE or size > _BYTES_AT_ONCE:
            count += len(model._base_manager.bulk_create(batch))
            size, batch = 0, []
    return count + len(model._base_manager.bulk_create(batch))


def _rows(model: type[models.Model], file: IO[bytes]) -> Iterator[tuple[dict[str, object], int]]:
    """Yields the values of each row, by field, with the length of its line."""
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields, number = [], 0
    for number, line in enumerate(iter(partial(file.readline, layout.MAX_ROW_BYTES + 1), b""), 1):
        place = f"The backup's table {model._meta.db_table}, line {number}"
        if len(line) > layout.MAX_ROW_BYTES:
            raise BotfrayError(
                f"{place}: a row is larger than the limit of {layout.MAX_ROW_BYTES:,} bytes."
            )
        try:
            # Checking the shape is slow, and a short line cannot take much memory.
            if len(line) <= MAX_DOCUMENT_BYTES:
                values = json.loads(line)
            else:
                values = parse_json(line.decode(), place, most_values=layout.MAX_ROW_VALUES)
            if number == 1:
                fields = [by_name[name] for name in values]
                continue
            row = {f.attname: f.to_python(v) for f, v in zip(fields, values, strict=True)}
        except (
            ValueError,
            LookupError,
            TypeError,
            ArithmeticError,
            RecursionError,
            ValidationError,
        ):
            raise BotfrayError(f"{place}: this is not a row of that table.") from None
        yield row, len(line)
    if not number:
        raise BotfrayError(f"The backup's table {model._meta.db_table} is empty, with no heading.")
