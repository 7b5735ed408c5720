"""Many replays at once, for training."""

import json
import os
import tarfile
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from itertools import chain
from typing import IO

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Query, Router

from botfray.errors import UsageError
from botfray.replays.writer import SUFFIX
from botfray_arena.errors import MissingFileError
from botfray_arena.files import open_replay
from botfray_arena.models import Match
from botfray_webui.api.matches import MatchFilters, match_out
from botfray_webui.match_filter import find_matches
from botfray_webui.streaming import BLOCK_BYTES

router = Router(tags=["matches"])


def _member(name: str, file: IO[bytes], modified: datetime) -> Iterator[bytes]:
    info = tarfile.TarInfo(name)
    info.size, info.mtime = file.seek(0, os.SEEK_END), int(modified.timestamp())
    file.seek(0)
    yield info.tobuf()
    yield from iter(lambda: file.read(BLOCK_BYTES), b"")
    yield bytes(-info.size % tarfile.BLOCKSIZE)


def _members(match: Match) -> Iterator[bytes]:
    if not (match.has_replay and match.finished_at):
        return
    try:
        replay = open_replay(match)
    except MissingFileError:
        # A download can be slow, and old replays may be deleted meanwhile.
        if Match.objects.filter(pk=match.pk, has_replay=True).exists():
            raise
        return
    with replay:
        yield from _member(f"{match.pk}{SUFFIX}", replay, match.finished_at)
    facts = json.dumps(match_out(match).model_dump(mode="json")).encode()
    yield from _member(f"{match.pk}.json", BytesIO(facts), match.finished_at)


@router.get("replays.tar", url_name="replays")
def download_replays(request: HttpRequest, query: Query[MatchFilters]) -> StreamingHttpResponse:
    """A bot's or a league's finished matches, each as ID.botfray and ID.json."""
    if not (query.bot or query.league):
        raise UsageError("Say whose replays to send, with `bot` or `league`.")
    filters = query.model_dump() | {"status": "finished"}

    def parts() -> Iterator[bytes]:
        cursor = None
        while True:
            page = find_matches(filters, cursor)
            for match in page.items:
                yield from _members(match)
            if (cursor := page.next) is None:
                break
        yield bytes(2 * tarfile.BLOCKSIZE)

    rest = parts()
    # Before the response starts, so that a bad filter or an outage still gets an error.
    content = chain([next(rest)], rest)
    headers = {"Content-Disposition": 'attachment; filename="replays.tar"'}
    return StreamingHttpResponse(content, content_type="application/x-tar", headers=headers)
