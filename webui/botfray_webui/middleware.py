"""What every request and response goes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

MAX_ADDRESS_LENGTH = 8192
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def guard_request(get_response: Handler) -> Handler:
    def guard(request: HttpRequest) -> HttpResponse:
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


def _has_nul(request: HttpRequest) -> bool:
    is_form = request.content_type == "application/x-www-form-urlencoded"
    fields = [request.GET, request.POST] if is_form else [request.GET]
    texts = (text for each in fields for _, values in each.lists() for text in values)
    return any("\0" in text for text in (request.path, *texts))


def _is_foreign_error(response: HttpResponse) -> bool:
    """One that Django made itself, such as for an unknown route, and not in the API's shape."""
    return response.status_code >= 400 and "json" not in response.get("Content-Type", "")
