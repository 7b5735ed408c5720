"""Probes."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse

from botfray_arena.models import Ladder


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    """The site needs its database, and can do without the broker."""
    try:
        problem = "" if Ladder.objects.exists() else "not prepared"
    except DatabaseError:
        problem = "no database"
    return HttpResponse(f"{problem or 'ok'}\n", "text/plain", status=503 if problem else 200)
