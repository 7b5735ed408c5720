"""Carries a secret, such as a new token, from a form to the page that shows it once.

The form redirects, so that a reload sends nothing. The secret travels in a cookie, since a double
click gets the same cookies again, and since the database must not keep it.
"""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

_COOKIE = "shown_once"
_SECONDS = 120


def redirect_with_secret(request: HttpRequest, secret: str) -> HttpResponse:
    """Returns a redirect to the same page, with the secret in a short-lived cookie."""
    response = redirect(request.path)
    response.set_signed_cookie(
        _COOKIE,
        secret,
        salt=_salt(request),
        max_age=_SECONDS,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def render_with_secret(request: HttpRequest, page: str, context: dict[str, Any]) -> HttpResponse:
    """Renders a page with `secret`, which is empty except after `redirect_with_secret`."""
    secret = request.get_signed_cookie(_COOKIE, "", _salt(request), _SECONDS)
    response = render(request, page, context | {"secret": secret})
    response.delete_cookie(_COOKIE, request.path)
    return response


def _salt(request: HttpRequest) -> str:
    return f"{request.user.pk}{request.path}"
