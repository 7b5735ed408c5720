"""What pages need from a request."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import User


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def site_address(request: HttpRequest) -> str:
    return settings.BOTFRAY_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def previous_page(request: HttpRequest) -> str:
    """The address of our own page that the request came from, or nothing."""
    referrer = request.headers.get("Referer", "")
    hosts = {request.get_host(), urlsplit(settings.BOTFRAY_PUBLIC_URL).netloc}
    return referrer if url_has_allowed_host_and_scheme(referrer, hosts) else ""


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except NotAllowedError as error:
        raise PermissionDenied(str(error)) from None
    except BotfrayError as error:
        messages.error(request, str(error))
