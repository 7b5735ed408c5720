"""The viewer and one replay in a single HTML file."""

import gzip
import json
import re
from base64 import b64encode
from html import escape
from string import Template

from botfray import games
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.viewer import STATIC
from botfray.viewer.feed import chunk_json, match_json

MAX_PAGE_BYTES = 200_000_000


def standalone_page(replay: Replay) -> str:
    game = games.get(replay.header.setup.game)
    # Each chunk is packed apart, so that neither we nor the browser hold the match as one text.
    match, chunks, size = _packed(match_json(replay)), [], 0
    for chunk in replay.chunks():
        chunks.append(_packed(chunk_json(chunk)))
        if (size := size + len(chunks[-1])) > MAX_PAGE_BYTES:
            raise BotfrayError(
                f"{replay.source} makes a page larger than the limit of {MAX_PAGE_BYTES:,} bytes."
            )
    modules = {f"viewer/{path.name}": path.name for path in sorted(STATIC.glob("*.js"))}
    modules["viewer/board.js"] = f"boards/{game.id}.js"
    imports = {name: module_url(file) for name, file in modules.items()}
    return Template((STATIC.parent / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(" v ".join(replay.players)),
        subtitle=escape(f"{game.name}, {replay.header.setup.variant}"),
        styles=read_static("theme.css") + read_static("viewer.css"),
        imports=json.dumps({"imports": imports}),
        match=match,
        chunks=json.dumps(chunks),
    )


def _packed(values: object) -> str:
    text = json.dumps(values, separators=(",", ":"))
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def read_static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def module_url(name: str) -> str:
    # A module in a data: URL has no folder, so its imports go by name through the import map.
    source = re.sub(r'(?m)^(import .* from ")\./', r"\1viewer/", read_static(name))
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
