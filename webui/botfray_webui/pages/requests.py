"""What pages need from a request."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import User


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def site_address(request: HttpRequest) -> str:
    return settings.BOTFRAY_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except NotAllowedError as error:
        raise PermissionDenied(str(error)) from None
    except BotfrayError as error:
        messages.error(request, str(error))
