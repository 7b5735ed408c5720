"""What every request and response goes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def guard_request(get_response: Handler) -> Handler:
    def guard(request: HttpRequest) -> HttpResponse:
        # PostgreSQL raises on a NUL in a query, and no name here has one.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "The address has a NUL character in it."}, status=400)
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return guard
