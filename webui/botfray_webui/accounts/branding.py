"""Gives pages the site's name, logo and contact address."""

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from botfray_arena.accounts.site import Site, current_site
from botfray_arena.errors import DATABASE_OUTAGES

_KEY = "botfray.site"


def site_of(request: HttpRequest) -> Site:
    """Returns the site's settings, which are read once for a request."""
    if _KEY not in request.META:
        try:
            request.META[_KEY] = current_site()
        except DATABASE_OUTAGES:  # An error page must still be shown.
            request.META[_KEY] = Site()
    site: Site = request.META[_KEY]
    return site


def branding(request: HttpRequest) -> dict[str, object]:
    """Gives every template `branding`, which costs a query only if it is used."""
    return {"branding": SimpleLazyObject(lambda: site_of(request))}
