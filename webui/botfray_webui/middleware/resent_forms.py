"""Makes a form that is sent twice take effect once. A view only has to redirect on success.

Django masks the CSRF token anew for each page that it renders. So the same token with the same
fields is the same form sent again, by a double click, a reload or the Back button.
"""

import asyncio
import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from http.cookies import SimpleCookie
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import cache, caches
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from botfray_arena.errors import DATABASE_OUTAGES
from botfray_webui.middleware import Application, Handler, Receive, Send
from botfray_webui.middleware.late_forms import is_sent_to_log_in
from botfray_webui.middleware.outages import database_is_down, refusal

REMEMBERED_SECONDS = 24 * 3600
DOUBLE_CLICK_SECONDS = 10
# This is longer than any view takes. If its process dies, a form can be sent again after it.
_WORKING_SECONDS = 300
_PATIENCE_SECONDS = 60
_WORKING = "working"


def finish_posts(application: Application) -> Application:
    """ASGI middleware that lets a POST finish although its client has hung up.

    A double click hangs up on the first request, and Django would then drop it half way.
    """

    async def finishing(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        has_body = False

        async def receive_only_the_body() -> Mapping[str, Any]:
            nonlocal has_body
            if has_body:
                await asyncio.Event().wait()  # Django cancels this once it has answered.
            message = await receive()
            has_body = not message.get("more_body")
            return message

        is_post = scope.get("method") == "POST"
        await application(scope, receive_only_the_body if is_post else receive, send)

    return finishing


def take_forms_once(get_response: Handler) -> Handler:
    """Middleware that answers a repeated form as it answered the first, without running the view.

    It comes before the middleware that sets cookies, since it repeats those too.
    """

    def take_once(request: HttpRequest) -> HttpResponse:
        # The API and htmx's previews get no redirect, so there is nothing to remember of them.
        is_page = not (request.path.startswith("/api/") or "HX-Request" in request.headers)
        if not (request.method == "POST" and is_page and "csrfmiddlewaretoken" in request.POST):
            return get_response(request)
        key = _fingerprint(request)
        try:
            if earlier := _claim(request, key):
                return earlier
        except DATABASE_OUTAGES as error:
            return database_is_down(request, error)
        response = get_response(request)
        with suppress(*DATABASE_OUTAGES):
            if _took_effect(request, response):
                # The cookies may hold a new token, which the database must not see.
                caches["memory"].set(key, response.cookies, DOUBLE_CLICK_SECONDS)
                cache.set(key, response["Location"], REMEMBERED_SECONDS)
            else:
                cache.delete(key)
        return response

    return take_once


def _fingerprint(request: HttpRequest) -> str:
    """Returns the form's cache key. It is a keyed hash, since the form may hold a password."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = sha256()
            for block in upload.chunks():
                digest.update(block)
            files.append((name, upload.name, digest.hexdigest()))
            upload.seek(0)
    browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
    sent = json.dumps([browser, request.get_full_path(), list(request.POST.lists()), files])
    return f"form:{salted_hmac(__name__, sent, algorithm='sha256').hexdigest()}"


def _claim(request: HttpRequest, key: str) -> HttpResponse | None:
    """Returns None if this request is the first with its key, and else the first one's answer.

    It waits for that answer if the first is still being worked on.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        found = cache.get(key)
        if found is None and cache.add(key, _WORKING, _WORKING_SECONDS):
            return None
        if found not in (None, _WORKING):
            return _repeat(request, found, caches["memory"].get(key))
        time.sleep(0.1)
    return refusal(request, 409, "The site is still working on that form. Look again in a while.")


def _repeat(request: HttpRequest, location: str, cookies: SimpleCookie | None) -> HttpResponse:
    response = HttpResponseRedirect(location)
    if cookies is not None:
        # A browser drops the first answer of a double click, with any login and message in it.
        response.cookies = cookies
    else:
        storage = CookieStorage(request)
        storage.add(messages.INFO, "That form was sent before, so nothing was done again.")
        storage.update(response)
    return response


def _took_effect(request: HttpRequest, response: HttpResponse) -> bool:
    """Returns whether the form succeeded. One that was refused may be sent again."""
    earlier, now = CookieStorage(request), messages.get_messages(request)
    is_refused = _count_errors(now) > _count_errors(earlier)
    return response.status_code == 302 and not (is_refused or is_sent_to_log_in(response))


def _count_errors(storage: Iterable[Message]) -> int:
    return sum(each.level == messages.ERROR for each in storage)
