"""Knows whether a user has just shown who they are, by their password or through a provider."""

from allauth.account import app_settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

_KEY = "logged_in_at"


def note_login(request: HttpRequest) -> None:
    request.session[_KEY] = timezone.now().timestamp()


def is_login_recent(request: HttpRequest) -> bool:
    seconds = timezone.now().timestamp() - request.session.get(_KEY, 0)
    return bool(seconds <= app_settings.REAUTHENTICATION_TIMEOUT)


def ask_to_log_in_again(then: str) -> HttpResponse:
    """Returns a redirect to the page that checks who the user is, and then leads to `then`."""
    return redirect_to_login(then, "account_reauthenticate")
