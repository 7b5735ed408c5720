"""What a visitor gets while the database or the storage is down, or a file has gone."""

import logging

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from botfray_arena.errors import DATABASE_OUTAGES, MissingFileError, StorageDownError

logger = logging.getLogger(__name__)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, MissingFileError):
            return _answer(request, 404, str(error))
        if isinstance(error, StorageDownError):
            return _answer(request, 503, str(error))
        if isinstance(error, DATABASE_OUTAGES):
            logger.warning("Could not use the database: %s", error)
            return _answer(request, 503, "The site's database is down. Try again in a while.")
        return None


def _answer(request: HttpRequest, status: int, words: str) -> HttpResponse:
    # No template, since those read the session from the database.
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": words}, status=status)
    return HttpResponse(f"{words}\n", "text/plain; charset=utf-8", status)
