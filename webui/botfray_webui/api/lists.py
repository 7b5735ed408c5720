"""The parameters and the JSON shape that every list in the API shares."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from ninja import Field, Schema

from botfray_arena.paging import MAX_PAGE_SIZE, PAGE_SIZE, cursor_position, page_of

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


class Listing(Schema, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="Pass this as `cursor` to get the next page.")


class Paging(Schema):
    cursor: str | None = None
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


def slice_of(rows: Sequence[object], paging: Paging) -> dict[str, object]:
    """Returns one page of a table that is worked out whole. Its cursor is a row's index."""
    start = cursor_position(paging.cursor or "0")
    end = start + paging.limit
    return {"items": rows[start:end], "next": str(end) if end < len(rows) else None}


def listing(
    rows: QuerySet[Row], paging: Paging, convert: Callable[[Row], object]
) -> dict[str, object]:
    """Returns one page of the rows, newest first, each as `convert` gives it."""
    page = page_of(rows, paging.cursor, paging.limit)
    return {"items": [convert(row) for row in page.items], "next": page.next}
