"""Refuses requests that are too large or malformed, before they reach a view."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from botfray.bundles import limits
from botfray_webui.middleware import Application, Handler, Message, Receive, Send
from botfray_webui.requests import arrival_time

MAX_ADDRESS_LENGTH = 8192
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)

UPLOAD_PATHS = ("/upload/", "/api/v1/bots")
# Room for the form's other fields.
MAX_UPLOAD_BYTES = limits.MAX_PACKED_BYTES + limits.MEGABYTE
MAX_OTHER_BYTES = 2 * limits.MEGABYTE


def limit_bodies(application: Application) -> Application:
    """ASGI middleware that refuses a large body as it arrives, before Django spools it to disk."""

    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        is_upload = scope.get("path") in UPLOAD_PATHS
        most = MAX_UPLOAD_BYTES if is_upload else MAX_OTHER_BYTES
        received = 0

        async def counting_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return {"type": "http.disconnect"} if received > most else message

        declared = int(dict(scope.get("headers", ())).get(b"content-length", 0))
        if declared <= most:
            await application(scope, counting_receive, send)
        if max(declared, received) > most:
            limit = limits.SUMMARY if is_upload else f"{most // limits.MEGABYTE} MB"
            if scope.get("path") == "/staff/":  # Only a logo can make its forms large.
                # This module is imported before Django's models can be.
                from botfray_arena.accounts.site import LOGO_LIMITS

                limit = LOGO_LIMITS
            body = json.dumps({"detail": f"That is too large. The limit is {limit}."}).encode()
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": body})

    return limited


def guard_request(get_response: Handler) -> Handler:
    """Middleware that refuses long addresses and NUL characters.

    It also gives every error under /api/ the API's shape, and sets the content security policy.
    """

    def guard(request: HttpRequest) -> HttpResponse:
        arrival_time(request)  # A deadline goes by this, so it is noted before any waiting.
        if len(request.path) + len(request.META.get("QUERY_STRING", "")) > MAX_ADDRESS_LENGTH:
            words = f"The address is longer than the limit of {MAX_ADDRESS_LENGTH:,} characters."
            return JsonResponse({"detail": words}, status=414)
        # PostgreSQL raises on a NUL in a query, and no name here has one.
        if _has_nul(request):
            return JsonResponse({"detail": "The request has a NUL character in it."}, status=400)
        response = get_response(request)
        if request.path.startswith("/api/") and _is_foreign_error(response):
            allowed = {"Allow": response["Allow"]} if "Allow" in response else {}
            detail = {"detail": f"{response.reason_phrase}."}
            response = JsonResponse(detail, status=response.status_code, headers=allowed)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return guard


def allow_own_frames(response: HttpResponse) -> HttpResponse:
    """Lets this site's pages, and no others, show the response in a frame."""
    response["Content-Security-Policy"] = _POLICY.replace("ancestors 'none'", "ancestors 'self'")
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response


def _has_nul(request: HttpRequest) -> bool:
    is_form = request.content_type == "application/x-www-form-urlencoded"
    fields = [request.GET, request.POST] if is_form else [request.GET]
    texts = (text for each in fields for _, values in each.lists() for text in values)
    return any("\0" in text for text in (request.path, *texts))


def _is_foreign_error(response: HttpResponse) -> bool:
    """Returns whether this is an error that is not JSON, such as Django's for an unknown route."""
    return response.status_code >= 400 and "json" not in response.get("Content-Type", "")
