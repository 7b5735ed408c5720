"""Limits how often one address may use the costly routes.

Each process of the site counts in its own memory. Counting in the database would make every read a
write, and make a class behind one address queue for the same row.
"""

from dataclasses import dataclass
from ipaddress import ip_address, ip_network

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.urls import is_valid_path

from botfray_webui.middleware import Handler
from botfray_webui.middleware.outages import refusal

WINDOW_SECONDS = 60


@dataclass(eq=False)
class Limit:
    what: str
    most: int  # in a minute, which starts with the first of them

    def is_reached(self, request: HttpRequest) -> bool:
        return bool(caches["memory"].get(self._key(request), 0) >= self.most)

    def count(self, request: HttpRequest) -> int:
        """Counts this request, and returns how many its address has made in the current minute."""
        rates, key = caches["memory"], self._key(request)
        rates.add(key, 0, WINDOW_SECONDS)
        try:
            return rates.incr(key)
        except ValueError:  # The minute ended just now.
            return 0

    def refusal(self, request: HttpRequest) -> HttpResponse:
        words = f"Your address has reached its limit of {self.most:,} {self.what} a minute."
        response = refusal(request, 429, f"{words} Try again in a minute.")
        response["Retry-After"] = WINDOW_SECONDS
        return response

    def _key(self, request: HttpRequest) -> str:
        return f"{self.what.replace(' ', '-')}:{_network(request.META.get('REMOTE_ADDR', ''))}"


DOWNLOADS = Limit("bulk downloads", 600)
SEARCHES = Limit("searches and tables", 3000)
REPLAYS = Limit("replays and logs", 6000)
FORMS = Limit("forms", 1200)
PREVIEWS = Limit("league forms and previews", 1200)
SAVES = Limit("saved drafts", 6000)
SEATS = Limit("requests from a board", 30_000)
SIGN_UPS = Limit("sign-ups", 400)
LOGINS = Limit("logins", 600)
FAILED_LOGINS = Limit("failed logins", 120)
RESETS = Limit("password resets", 30)

# The limit of each route, by the route's name.
READS = {
    "api:replays": DOWNLOADS,
    "api:source": DOWNLOADS,
    "api:starter": DOWNLOADS,
    "client-wheel": DOWNLOADS,
    "client-wheel-by-key": DOWNLOADS,
    "api:contest-grades": DOWNLOADS,
    "api:contest-sources": DOWNLOADS,
    "download-draft": DOWNLOADS,
    "api:league-results": DOWNLOADS,
    "api:league-standings": DOWNLOADS,
    "api:openapi-json": DOWNLOADS,
    "matches": SEARCHES,
    "season-rounds": SEARCHES,
    "api:list_matches": SEARCHES,
    "api:list_ties": SEARCHES,
    "api:get_record": SEARCHES,
    "chunk": REPLAYS,
    "seat-state": SEATS,
    "featured": REPLAYS,
    "api:replay": REPLAYS,
    "api:get_logs": REPLAYS,
}
WRITES = {
    "new-league": PREVIEWS,
    "edit-league": PREVIEWS,
    "api:preview_league": PREVIEWS,
    "api:preview_void": PREVIEWS,
    "api:preview_reinstate": PREVIEWS,
    "api:import_roster": FORMS,
    "api:add_webhook": FORMS,
    "api:test_webhook": FORMS,
    "save-draft": SAVES,
    "seat-reply": SEATS,
    "account_signup": SIGN_UPS,
    "account_login": LOGINS,
    "sso-start": LOGINS,
    "socialaccount_signup": SIGN_UPS,
    "account_reset_password": RESETS,
    "account_reset_password_from_key": RESETS,
}


def limit_rates(get_response: Handler) -> Handler:
    """Middleware that answers 429 past a limit. It runs before any that uses the database."""

    def within_limits(request: HttpRequest) -> HttpResponse:
        route = is_valid_path(request.path_info)
        name = route.view_name if route else ""
        if request.method in ("GET", "HEAD"):
            limit = READS.get(name)
        else:
            limit = WRITES.get(name, None if name.startswith("api:") else FORMS)
        if limit is not None and limit.count(request) > limit.most:
            return limit.refusal(request)
        return get_response(request)

    return within_limits


def _network(address: str) -> str:
    """Returns what to count by: an IPv4 address, or the /64 that an IPv6 subscriber has."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return "unknown"
    if parsed.version == 4:
        return str(parsed)
    return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
