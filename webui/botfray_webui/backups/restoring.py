"""`botfray-server restore`."""

import gzip
import json
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from botfray.errors import BotfrayError
from botfray_arena.files import reaching_storage
from botfray_webui.backups import layout
from botfray_webui.bucket import ensure_bucket
from botfray_webui.database_errors import using_the_database

_ROWS_AT_ONCE = 2_000


def restore_backup(source: Path, *, replace: bool) -> layout.Contents:
    """Nothing is erased until the whole backup has been read once, and found sound."""
    migrations = _examine(source)
    tables = layout.models_after(migrations)
    ensure_bucket()
    with using_the_database():
        if connection.introspection.table_names() and not replace:
            raise BotfrayError("This database already holds a site. --replace erases it first.")
        _drop_tables()
        _migrate_to(migrations)
        return _load(source, tables)


def _members(source: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with gzip.open(source) as unpacked, tarfile.open(fileobj=unpacked, mode="r|") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            if not member.isreg() or {"", ".."} & set(member.name.split("/")):
                raise tarfile.ReadError(f"it holds {member.name[:200]!r}")
            if file := archive.extractfile(member):
                yield member.name, file
        # To the very end, which is where gzip checks its sum.
        while unpacked.read(2**20):
            pass


def _examine(source: Path) -> list[layout.Migration]:
    try:
        members = _members(source)
        name, file = next(members, ("", None))
        if name != layout.MANIFEST or file is None:
            raise BotfrayError(f"{source} is not a backup of Botfray's.")
        manifest = json.loads(file.read(2**20))
        if manifest["format"] > layout.FORMAT_VERSION:
            raise BotfrayError(f"{source} is from a later release. Upgrade Botfray first.")
        migrations = [(app, migration) for app, migration in manifest["migrations"]]
        tables = {name for name, _ in members if name.startswith(layout.TABLES)}
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BotfrayError(f"{source} is cut off, damaged or not a backup ({error}).") from None
    except (ValueError, LookupError, TypeError):
        raise BotfrayError(f"{source} is not a backup of Botfray's.") from None
    wanted = {f"{layout.TABLES}{table}.jsonl" for table in layout.models_after(migrations)}
    if not wanted or tables != wanted:
        raise BotfrayError(f"{source} does not hold the tables that its manifest calls for.")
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
    """Foreign keys are checked at the commit, so the order of the tables does not matter."""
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
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in json.loads(file.readline())]
    for field in fields:
        if isinstance(field, models.DateField):
            # These models are made for this load alone, and would stamp each row with today.
            field.auto_now = field.auto_now_add = False
    rows = (
        model(**{f.attname: f.to_python(v) for f, v in zip(fields, json.loads(line), strict=True)})
        for line in file
    )
    count = 0
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        count += len(model._base_manager.bulk_create(batch))
    return count
