"""Pages through rows from the newest, by id, at a cost that does not grow with the page number."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

from botfray.errors import UsageError

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 50
MAX_PAGE_SIZE = 200


@dataclass(frozen=True)
class Page(Generic[Row]):
    items: list[Row]
    next: str | None


def cursor_position(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
        raise UsageError("That cursor did not come from this list.")
    return int(cursor)


def page_of(rows: QuerySet[Row], cursor: str | None, size: int = PAGE_SIZE) -> Page[Row]:
    if cursor:
        rows = rows.filter(pk__lt=cursor_position(cursor))
    found = list(rows.order_by("-pk")[: size + 1])
    return Page(found[:size], str(found[size - 1].pk) if len(found) > size else None)
