"""The API's routes, and its one shape of error: {"detail": "what is wrong"}."""

from django.http import Http404, HttpRequest, HttpResponse
from ninja.errors import AuthenticationError, HttpError, ValidationError

from botfray.errors import BotfrayError
from botfray_arena.errors import (
    MissingFileError,
    NotAllowedError,
    NotFoundError,
    QuotaError,
    StorageDownError,
)
from botfray_webui.api import (
    accounts,
    bots,
    comparisons,
    contests,
    downloads,
    ladders,
    leagues,
    matches,
    notifications,
    queue,
    remote,
    starting,
    teams,
    webhooks,
)
from botfray_webui.api.bodies import StorableJson
from botfray_webui.api.openapi import DocumentedApi
from botfray_webui.middleware.logins import BAD_TOKEN

api = DocumentedApi(
    title="Botfray",
    version="1",
    urls_namespace="api",
    parser=StorableJson(),
    description="What is public needs no login. For the rest, send `Authorization: Bearer TOKEN`.",
)
for module in (
    starting,
    accounts,
    ladders,
    bots,
    remote,
    matches,
    downloads,
    queue,
    comparisons,
    leagues,
    teams,
    contests,
    notifications,
    webhooks,
):
    api.add_router("", module.router)


def _refuse(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(BotfrayError)
def _refused(request: HttpRequest, error: BotfrayError) -> HttpResponse:
    statuses = {
        NotAllowedError: 403,
        NotFoundError: 404,
        MissingFileError: 404,
        QuotaError: 429,
        StorageDownError: 503,
    }
    return _refuse(request, statuses.get(type(error), 400), str(error))


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    # Ninja puts "Cannot parse request body" in place of the parser's own words.
    cause = error.__cause__ if isinstance(error.__cause__, BotfrayError) else error
    return _refuse(request, error.status_code, str(cause))


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problem = error.errors[0]
    place = [str(part) for part in problem["loc"] if part not in ("body", "payload", "query")]
    return _refuse(request, 400, f"{'.'.join(place) or 'The body'}: {problem['msg']}.")


@api.exception_handler(AuthenticationError)
def _unknown_caller(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    return _refuse(request, 401, BAD_TOKEN)


@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Http404) -> HttpResponse:
    return _refuse(request, 404, str(error) or "There is no such thing.")
