"""Authenticates callers of the API. A route takes `auth=TOKEN` or `auth=ANYONE`."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from botfray_arena.accounts.tokens import user_of_token
from botfray_arena.models import User


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User:
        user = user_of_token(token.strip())
        if user is None:
            # This raises, so that a bad token is never quietly taken for a stranger.
            raise AuthenticationError
        request.user = user
        return user


def _stranger_or_browser(request: HttpRequest) -> User | AnonymousUser:
    return request.user


TOKEN = Bearer()
# Use this only for reading. Writing with a browser's session would need CSRF protection.
ANYONE = [TOKEN, _stranger_or_browser]
