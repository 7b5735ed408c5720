"""Streams many replays as one tar file, for training."""

import json
import os
import tarfile
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import IO

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Query, Router

from botfray.errors import UsageError
from botfray.replays.writer import SUFFIX
from botfray_arena.errors import MissingFileError
from botfray_arena.files import open_replay
from botfray_arena.matches.search import MatchFilters, find_matches
from botfray_arena.models import Match
from botfray_webui.api.attachments import streamed_download
from botfray_webui.api.matches import match_out
from botfray_webui.api.openapi import sends_file
from botfray_webui.middleware.streaming import BLOCK_BYTES

router = Router(tags=["matches"])


def _member(name: str, file: IO[bytes], modified: datetime) -> Iterator[bytes]:
    """Yields a file as a member of a tar: its header, its blocks and its padding."""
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


@router.get("replays.tar", url_name="replays", openapi_extra=sends_file("application/x-tar"))
def download_replays(request: HttpRequest, query: Query[MatchFilters]) -> StreamingHttpResponse:
    """Sends the finished matches of a game, bot, league or contest, as ID.botfray and ID.json."""
    if not (query.game or query.bot or query.league or query.contest):
        raise UsageError("Say whose replays to send, with `game`, `bot`, `league` or `contest`.")
    filters = query.model_copy(update={"status": "finished"})

    def parts() -> Iterator[bytes]:
        cursor = None
        while True:
            page = find_matches(request.user, filters, cursor)
            for match in page.items:
                yield from _members(match)
            if (cursor := page.next) is None:
                break
        yield bytes(2 * tarfile.BLOCKSIZE)

    return streamed_download(parts(), "application/x-tar", "replays.tar")
