"""Who is calling the API."""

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
            # Raised, so that a bad token is never quietly taken for a stranger.
            raise AuthenticationError
        request.user = user
        return user


def _stranger_or_browser(request: HttpRequest) -> User | AnonymousUser:
    return request.user


TOKEN = Bearer()
# For reading only: a browser's session would need protection from forged requests to write.
ANYONE = [TOKEN, _stranger_or_browser]
