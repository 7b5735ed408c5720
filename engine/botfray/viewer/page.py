"""The viewer and one replay in a single HTML file."""

import gzip
import json
import re
from base64 import b64encode
from html import escape
from string import Template

from botfray import games
from botfray.replays.reader import Replay
from botfray.viewer import STATIC
from botfray.viewer.feed import chunk_json, match_json


def standalone_page(replay: Replay) -> str:
    game = games.get(replay.header.setup.game)
    chunks = [chunk_json(chunk) for chunk in replay.chunks()]
    feed = json.dumps({"match": match_json(replay), "chunks": chunks}, separators=(",", ":"))
    modules = {f"viewer/{path.name}": path.name for path in sorted(STATIC.glob("*.js"))}
    modules["viewer/board.js"] = f"boards/{game.id}.js"
    imports = {name: module_url(file) for name, file in modules.items()}
    return Template((STATIC.parent / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(" v ".join(replay.players)),
        subtitle=escape(f"{game.name}, {replay.header.setup.variant}"),
        styles=read_static("theme.css") + read_static("viewer.css"),
        imports=json.dumps({"imports": imports}),
        feed=b64encode(gzip.compress(feed.encode(), 6, mtime=0)).decode(),
    )


def read_static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def module_url(name: str) -> str:
    # A module in a data: URL has no folder, so its imports go by name through the import map.
    source = re.sub(r'(?m)^(import .* from ")\./', r"\1viewer/", read_static(name))
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
