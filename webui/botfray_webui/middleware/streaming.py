"""Sends files a block at a time. Under ASGI, Django would first read each one whole."""

from collections.abc import AsyncIterator, Iterator
from typing import cast

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import FileResponse, HttpRequest, HttpResponse, StreamingHttpResponse

from botfray_webui.middleware import Handler

BLOCK_BYTES = 2**18


def stream_files(get_response: Handler) -> Handler:
    """Middleware that streams files. It comes before WhiteNoise, so that static files are too."""

    def stream(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.streaming and isinstance(request, ASGIRequest):
            _read_on_demand(cast(StreamingHttpResponse, response))
        return response

    return stream


def _read_on_demand(response: StreamingHttpResponse) -> None:
    if isinstance(response, FileResponse):
        response.block_size = BLOCK_BYTES
    blocks = cast(Iterator[bytes], response.streaming_content)

    def read() -> bytes | None:
        block = next(blocks, None)
        # A slow reader must not pin a connection.
        connection.close()
        return block

    async def each_block() -> AsyncIterator[bytes]:
        while (block := await sync_to_async(read)()) is not None:
            yield block

    response.streaming_content = each_block()
