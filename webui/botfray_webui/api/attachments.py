"""Answers with a file that the browser saves."""

from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

Response = TypeVar("Response", bound=HttpResponseBase)


def as_download(response: Response, name: str) -> Response:
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


def streamed_download(
    blocks: Iterator[bytes], content_type: str, name: str
) -> StreamingHttpResponse:
    """Sends a file a block at a time.

    The first block is read now, so that a bad request or an outage still gets an error status.
    """
    return as_download(StreamingHttpResponse(chain([next(blocks)], blocks), content_type), name)
