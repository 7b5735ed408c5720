"""Streams running matches to spectators, as server-sent events.

Django says who may watch, as for any other route. The stream itself is served outside Django, where
each would pin a thread and a database connection. Here one thread reads the database, once for each
watched match however many are watching.
"""

import asyncio
import json
import logging
import re
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from botfray.replays.viewing import chunk_json
from botfray_arena.matches.live import read_broadcast
from botfray_webui.middleware import Application, Message, Receive, Send
from botfray_webui.requests import visible_match

POLL_SECONDS = 0.5
# Proxies close a stream that is silent for long.
KEEP_ALIVE_SECONDS = 15
# A spectator of a match that is not public may leave its contest, so Django is asked this often.
RECHECK_SECONDS = 5
CLOSING_SECONDS = 1
_AUDIENCE = "botfray-audience"

_ROUTE = re.compile(r"/api/v1/matches/([0-9]{1,18})/live")
_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-store"),
    (b"x-accel-buffering", b"no"),
]
_END = b"event: end\ndata: {}\n\n"

logger = logging.getLogger(__name__)
_reader = ThreadPoolExecutor(1, "live")


class _Channel:
    """The events of one attempt at a match, kept from its start for as long as anyone watches."""

    def __init__(self, match_id: int) -> None:
        self.events: list[bytes] = []
        self.spectators = 0
        self.changed = asyncio.Event()
        self._match_id = match_id
        self._attempt: int | None = None
        self._last_chunk = 0
        self.task = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        while _END not in self.events[-1:]:
            if news := await asyncio.get_running_loop().run_in_executor(_reader, self._read):
                self.events += news
                changed, self.changed = self.changed, asyncio.Event()
                changed.set()
            await asyncio.sleep(POLL_SECONDS)

    def _read(self) -> list[bytes]:
        try:
            broadcast = read_broadcast(self._match_id, self._last_chunk)
        except DatabaseError as error:
            logger.warning("Could not read a broadcast: %s", error)
            connection.close()
            return []
        self._attempt = self._attempt or broadcast.attempt
        if broadcast.attempt is None or broadcast.attempt != self._attempt:
            return [_END]
        news = []
        for self._last_chunk, chunk in broadcast.chunks:
            # The id tells a spectator who connects again whether these are the steps that it has.
            news.append(f"data: {json.dumps(chunk_json(chunk))}\nid: {self._attempt}\n\n".encode())
        return news


_channels: dict[int, _Channel] = {}


async def _events(match_id: int) -> AsyncIterator[bytes]:
    if match_id not in _channels or _END in _channels[match_id].events[-1:]:
        _channels[match_id] = _Channel(match_id)
    channel, sent = _channels[match_id], 0
    channel.spectators += 1
    try:
        while _END not in channel.events[sent - 1 : sent]:
            if sent < len(channel.events):
                yield channel.events[sent]
                sent += 1
                continue
            try:
                await asyncio.wait_for(channel.changed.wait(), KEEP_ALIVE_SECONDS)
            except TimeoutError:
                yield b":\n\n"
    finally:
        channel.spectators -= 1
        if channel.spectators == 0:
            channel.task.cancel()
            if _channels.get(match_id) is channel:
                del _channels[match_id]


@require_GET
def admit_spectator(request: HttpRequest, match_id: int) -> HttpResponse:
    """The route's Django view. `with_live_streams` sends the stream in place of its answer."""
    match = visible_match(request, match_id)
    is_public = not (match.contest_id or match.is_withheld or settings.BOTFRAY_REQUIRE_LOGIN)
    return HttpResponse(headers={_AUDIENCE: "public" if is_public else "limited"})


async def _ask(application: Application, scope: dict[str, Any]) -> tuple[bytes, list[Message]]:
    """Returns the audience that Django's view names, or nothing if it refuses, and its answer."""
    request: asyncio.Queue[Message] = asyncio.Queue()
    request.put_nowait({"type": "http.request"})
    answer: list[Message] = []

    async def keep(message: Message) -> None:
        answer.append(message)

    # Django must finish even if the spectator goes, or its database connection stays open.
    await asyncio.shield(application(dict(scope), request.get, keep))
    return dict(answer[0]["headers"]).get(_AUDIENCE.encode(), b""), answer


async def _stream(
    application: Application, scope: dict[str, Any], match_id: int, send: Send
) -> None:
    audience, answer = await _ask(application, scope)
    if not audience:
        for message in answer:
            await send(message)
        return
    await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
    checked = time.monotonic()
    try:
        async with aclosing(_events(match_id)) as events:  # type: ignore[type-var]
            async for event in events:
                if audience != b"public" and time.monotonic() - checked > RECHECK_SECONDS:
                    if not (await _ask(application, scope))[0]:
                        await send({"type": "http.response.body", "body": _END, "more_body": True})
                        break
                    checked = time.monotonic()
                await send({"type": "http.response.body", "body": event, "more_body": True})
    except asyncio.CancelledError:
        # A site that stops closes the stream properly, but with no `end`, since the match goes on.
        with suppress(TimeoutError):
            await asyncio.wait_for(send({"type": "http.response.body"}), CLOSING_SECONDS)
        raise
    await send({"type": "http.response.body"})


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def with_live_streams(application: Application) -> Application:
    """ASGI middleware that serves /api/v1/matches/{id}/live, and passes on every other request."""

    async def route(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        found = _ROUTE.fullmatch(scope["path"]) if scope.get("method") == "GET" else None
        if found is None:
            await application(scope, receive, send)
            return
        # The server cancels every stream when it stops, which is no error to log.
        with suppress(asyncio.CancelledError):
            async with asyncio.TaskGroup() as group:
                streaming = group.create_task(_stream(application, scope, int(found[1]), send))
                await _until_gone(receive)
                streaming.cancel()

    return route
