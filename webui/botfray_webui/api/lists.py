"""The shape of every list."""

from typing import Generic, TypeVar

from ninja import Field, Schema

from botfray_webui.paging import MAX_PAGE_SIZE, PAGE_SIZE

Item = TypeVar("Item")


class Listing(Schema, Generic[Item]):
    items: list[Item]
    next: str | None = Field(None, description="Pass this as `cursor` to get the next page.")


class Paging(Schema):
    cursor: str | None = None
    limit: int = Field(PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)
