"""Serves the client's wheels, and tells a client when it is out of date."""

from functools import lru_cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_safe
from packaging.version import InvalidVersion, Version

from botfray.origin import UPDATE_HEADER
from botfray_arena.site_games import chosen_games
from botfray_webui.client.wheels import Package, client_packages, wheel_of
from botfray_webui.middleware import Handler
from botfray_webui.requests import site_address


def client_url(request: HttpRequest) -> str:
    """Returns the argument for `pip install` that brings the client."""
    return _url(site_address(request), client_packages(_games())[0])


def _key() -> str:
    """Returns the secret in a closed site's addresses of wheels, since pip cannot log in."""
    return salted_hmac(__name__, "wheels", algorithm="sha256").hexdigest()[:32]


@login_not_required
@require_safe
def wheel_by_key(request: HttpRequest, key: str, file_name: str) -> HttpResponse:
    if not constant_time_compare(key, _key()):
        raise Http404
    return wheel(request, file_name)


@require_safe
def wheel(request: HttpRequest, file_name: str) -> HttpResponse:
    if file_name not in (each.file_name for each in client_packages(_games())):
        raise Http404
    content = _wheel(file_name, _games(), site_address(request))
    return HttpResponse(content, content_type="application/zip")


def offer_updates(get_response: Handler) -> Handler:
    """Middleware that names the current client in each answer to an outdated one."""

    def offer(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        program, _, version = request.headers.get("User-Agent", "").partition("/")
        user = getattr(request, "user", None)
        may_know = not settings.BOTFRAY_REQUIRE_LOGIN or (user and user.is_authenticated)
        if program == "botfray" and may_know and _is_outdated(version[:100]):
            response[UPDATE_HEADER] = client_url(request)
        return response

    return offer


def _is_outdated(version: str) -> bool:
    current = client_packages(_games())[0]
    try:
        theirs = Version(version)
    except InvalidVersion:
        return False
    # An installation from a checkout has only a release's number to go by.
    return theirs != Version(current.version) if theirs.local else theirs < Version(current.release)


def _games() -> tuple[str, ...]:
    return tuple(game.id for game in chosen_games())


def _url(site: str, package: Package) -> str:
    if settings.BOTFRAY_REQUIRE_LOGIN:
        return site + reverse("client-wheel-by-key", args=[_key(), package.file_name])
    return site + reverse("client-wheel", args=[package.file_name])


@lru_cache(maxsize=16)
def _wheel(file_name: str, games: tuple[str, ...], site: str) -> bytes:
    package = next(each for each in client_packages(games) if each.file_name == file_name)
    return wheel_of(package, games, site, lambda each: _url(site, each))
