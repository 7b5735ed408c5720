"""What a backup holds. It is a tar.gz of, in this order:

    manifest.json          the format's version, and the migrations that the rows follow
    tables/TABLE.jsonl     the names of the fields, and then a list of values for each row
    files/NAME             each file of the storage

Rows go in and out through the models as those migrations left them. So any release can load a
backup from an earlier one, and then migrate it as it would a database.
"""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import models
from django.db.migrations.loader import MigrationLoader

from botfray.errors import BotfrayError

FORMAT_VERSION = 1
MANIFEST, TABLES, FILES = "manifest.json", "tables/", "files/"
# These limit one line of a table. The site's longest lines hold a data pack, of up to 1 MB.
MAX_ROW_BYTES = 32_000_000
MAX_ROW_VALUES = 500_000

Migration = tuple[str, str]


@dataclass
class Contents:
    rows: int = 0
    files: int = 0

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.files:,} files"


def models_after(migrations: Collection[Migration]) -> dict[str, type[models.Model]]:
    """Returns the models as these migrations leave them, by the names of their tables."""
    loader = MigrationLoader(None)
    if unknown := sorted(set(migrations) - set(loader.graph.nodes)):
        raise BotfrayError(
            f"That data is from a later release (it has the migration {'.'.join(unknown[0])}). "
            "Upgrade Botfray first."
        )
    apps = loader.project_state(list(migrations)).apps
    found = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if not model._meta.proxy}
