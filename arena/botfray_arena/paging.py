"""Pages through rows from the newest, by id, so that a deep page costs no more than the first.

django-ninja's CursorPagination does not fit. Its `next` is an address, where the API promises a
cursor, and it serves neither the site's pages nor the search of matches.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

from botfray.errors import UsageError

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 50
MAX_PAGE_SIZE = 200


@dataclass(frozen=True)
class Page(Generic[Row]):
    """One page of rows. `next` is the cursor of the following page, or None on the last."""

    items: list[Row]
    next: str | None


def cursor_position(cursor: str) -> int:
    """Returns the number that a cursor holds, or raises UsageError."""
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
        raise UsageError("That cursor did not come from this list.")
    return int(cursor)


def page_of(rows: QuerySet[Row], cursor: str | None, size: int = PAGE_SIZE) -> Page[Row]:
    """Returns the `size` newest rows after the cursor, or from the start if there is none."""
    if cursor:
        rows = rows.filter(pk__lt=cursor_position(cursor))
    found = list(rows.order_by("-pk")[: size + 1])
    return Page(found[:size], str(found[size - 1].pk) if len(found) > size else None)
