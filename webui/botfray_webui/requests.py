"""What pages, the API and the admin all need from a request."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from django.utils.http import url_has_allowed_host_and_scheme

from botfray.errors import BotfrayError
from botfray_arena.bots.submission import submit_version
from botfray_arena.errors import NotAllowedError, NotFoundError
from botfray_arena.models import Account, Match, User, Version
from botfray_arena.paging import PAGE_SIZE, Page, page_of

Row = TypeVar("Row", bound=Model)
_MOST_DIGITS = 18


def signed_in(request: HttpRequest) -> User:
    """Returns the request's user, or raises PermissionDenied if nobody is logged in."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def own_accounts(request: HttpRequest) -> dict[str, object]:
    """Gives every template `my_accounts`, the ids of the user's own account and their teams."""

    def ids() -> set[int]:
        own = request.user.memberships.all() if isinstance(request.user, User) else []
        return {each.account_id for each in own}

    return {"my_accounts": SimpleLazyObject(ids)}


def visible_match(request: HttpRequest, match_id: int) -> Match:
    """Returns a match with its players, or raises Http404 if the user may not know of it."""
    return get_object_or_404(Match.objects.visible_to(request.user).with_players(), pk=match_id)


def site_address(request: HttpRequest) -> str:
    """Returns the site's address as users type it, with no slash at its end."""
    return settings.BOTFRAY_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def previous_page(request: HttpRequest) -> str:
    """Returns the address of this site's page that the request came from, or an empty string."""
    referrer = request.headers.get("Referer", "")
    hosts = {request.get_host(), urlsplit(settings.BOTFRAY_PUBLIC_URL).netloc}
    return referrer if url_has_allowed_host_and_scheme(referrer, hosts) else ""


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    """Shows a BotfrayError as a message on the next page. Those for 403 and 404 are raised."""
    try:
        yield
    except (NotAllowedError, NotFoundError):
        raise
    except BotfrayError as error:
        messages.error(request, str(error))


def arrival_time(request: HttpRequest) -> datetime:
    """Returns when the whole of the request had arrived, before it waited for its turn."""
    arrived_at: datetime = request.META.setdefault("botfray.arrived_at", timezone.now())
    return arrived_at


def submit_upload(
    request: HttpRequest, file: UploadedFile, owner: Account, *, name: str, game: str
) -> Version:
    """Submits an uploaded file as the next version of one of the owner's bots."""
    assert isinstance(file, TemporaryUploadedFile)  # FILE_UPLOAD_HANDLERS sees to that
    return submit_version(
        signed_in(request),
        Path(file.temporary_file_path()),
        owner=owner,
        label=file.name or "upload",
        name=name,
        game=game,
        sent_at=arrival_time(request),
    )


def requested_page(request: HttpRequest, rows: QuerySet[Row], size: int = PAGE_SIZE) -> Page[Row]:
    """Returns the page of the rows that `?cursor=` names, or raises Http404 if it is no cursor."""
    try:
        return page_of(rows, request.GET.get("cursor"), size)
    except BotfrayError:
        raise Http404 from None


def number_in(values: Mapping[str, Any], key: str) -> int | None:
    """Returns a whole number from a form or a query, or None if the database could hold no such."""
    text = values.get(key, "")
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else None
