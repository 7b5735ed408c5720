"""Says who is calling the API, and closes the site to strangers if the operator asks for that."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse

from botfray_arena.accounts.tokens import user_of_token
from botfray_arena.models import User
from botfray_webui.middleware import Handler

BAD_TOKEN = "The API token is missing, wrong or revoked. Make one at /tokens/."


def token_user(request: HttpRequest) -> User | None:
    """Returns the user whose valid token the request bears, if it bears one."""
    if "botfray.token_user" not in request.META:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        found = user_of_token(token.strip()) if scheme.lower() == "bearer" else None
        request.META["botfray.token_user"] = found
    user: User | None = request.META["botfray.token_user"]
    return user


def read_api_tokens(get_response: Handler) -> Handler:
    """Middleware by which a token counts on every route of the API, even one that needs none.

    What a route lists depends on who asks, since contests can be private.
    """

    def identify(request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/api/") and (user := token_user(request)):
            request.user = user
        return get_response(request)

    return identify


class RequireLogin(LoginRequiredMiddleware):
    """With BOTFRAY_REQUIRE_LOGIN, a stranger gets only the views marked `login_not_required`."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        return super().process_view(request, *view) if settings.BOTFRAY_REQUIRE_LOGIN else None

    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseBase:
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": f"This site needs a login. {BAD_TOKEN}"}, status=401)
        return super().handle_no_permission(request, view_func)
