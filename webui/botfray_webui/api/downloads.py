"""Many replays at once, for training."""

import json
import tarfile
from collections.abc import AsyncIterator
from typing import Any

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpRequest, StreamingHttpResponse
from ninja import Query, Router

from botfray.errors import UsageError
from botfray.replays.writer import SUFFIX
from botfray_arena.files import read_replay
from botfray_webui.api.matches import MatchFilters, match_out
from botfray_webui.match_filter import find_matches

router = Router(tags=["matches"])


def _member(name: str, content: bytes, modified: float) -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.mtime = len(content), int(modified)
    return info.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE)


def _batch(filters: dict[str, Any], cursor: str | None) -> tuple[bytes, str | None]:
    page, members = find_matches(filters, cursor), []
    for match in page.items:
        if match.has_replay and match.finished_at:
            facts = json.dumps(match_out(match).model_dump(mode="json")).encode()
            for suffix, content in ((SUFFIX, read_replay(match)), (".json", facts)):
                members.append(
                    _member(f"{match.pk}{suffix}", content, match.finished_at.timestamp())
                )
    # A slow reader must not pin a connection.
    if not connection.in_atomic_block:
        connection.close()
    return b"".join(members), page.next


@router.get("replays.tar", url_name="replays")
def download_replays(request: HttpRequest, query: Query[MatchFilters]) -> StreamingHttpResponse:
    """A bot's or a league's finished matches, each as ID.botfray and ID.json."""
    if not (query.bot or query.league):
        raise UsageError("Say whose replays to send, with `bot` or `league`.")
    filters = query.model_dump() | {"status": "finished"}
    # Before the response starts, so that a bad filter still gets an error.
    first = _batch(filters, None)

    async def stream() -> AsyncIterator[bytes]:
        content, cursor = first
        yield content
        while cursor is not None:
            content, cursor = await sync_to_async(_batch)(filters, cursor)
            yield content
        yield bytes(2 * tarfile.BLOCKSIZE)

    headers = {"Content-Disposition": 'attachment; filename="replays.tar"'}
    return StreamingHttpResponse(stream(), content_type="application/x-tar", headers=headers)
