"""Authenticates callers of the API. A route takes `auth=TOKEN` or `auth=ANYONE`."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from botfray_arena.models import User
from botfray_webui.middleware.logins import token_user


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User:
        user = token_user(request)
        if user is None:
            # This raises, so that a bad token is never quietly taken for a stranger.
            raise AuthenticationError
        return user


class NoToken:
    """Admits a stranger, or a browser's session."""

    # With this, Ninja lists it in the OpenAPI document, where `DocumentedApi` makes it "optional".
    openapi_security_schema: dict[str, str] = {}

    def __call__(self, request: HttpRequest) -> User | AnonymousUser:
        return request.user


TOKEN = Bearer()
# Use this only for reading. Writing with a browser's session would need CSRF protection.
ANYONE = [TOKEN, NoToken()]
