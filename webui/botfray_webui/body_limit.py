"""Refuses large requests as they arrive. Django would first spool the whole body to disk."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from botfray.bundles import limits

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]

UPLOAD_PATHS = ("/upload/", "/api/v1/bots")
# Room for the form's other fields.
MAX_UPLOAD_BYTES = limits.MAX_PACKED_BYTES + limits.MEGABYTE
MAX_OTHER_BYTES = 2 * limits.MEGABYTE


def limit_bodies(application: Application) -> Application:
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
            body = json.dumps({"detail": f"That is too large. The limit is {limit}."}).encode()
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": body})

    return limited
