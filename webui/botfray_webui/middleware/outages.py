"""Answers with a plain error while the site's database or storage is down."""

import logging

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from botfray_arena.errors import DATABASE_OUTAGES, MissingFileError, StorageDownError

logger = logging.getLogger(__name__)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, MissingFileError):
            return refusal(request, 404, str(error))
        if isinstance(error, StorageDownError):
            return refusal(request, 503, str(error))
        if isinstance(error, DATABASE_OUTAGES):
            return database_is_down(request, error)
        return None


def database_is_down(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.warning("Could not use the database: %s", error)
    return refusal(request, 503, "The site's database is down. Try again in a while.")


def refusal(request: HttpRequest, status: int, words: str) -> HttpResponse:
    """Returns an error as JSON or as plain text, without reading the database or the session."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": words}, status=status)
    return HttpResponse(f"{words}\n", "text/plain; charset=utf-8", status)
