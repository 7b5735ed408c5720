"""HTML that holds the viewer's scripts and its data, and so needs no server."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from google.protobuf.message import Message

from botfray.viewer import STATIC
from botfray.viewer.schema import schema_of


@dataclass(frozen=True)
class PageText:
    """What a replay's page says without its scripts."""

    players: Sequence[str]
    subtitle: str
    result: str
    logs: Mapping[int, str]  # by seat


def replay_page(text: PageText, board: Path, feed: str, chunks: Sequence[str]) -> str:
    """Returns a page that shows a whole match. `feed` and each chunk come from `packed`."""
    modules = {f"viewer/{path.name}": path for path in sorted(STATIC.glob("*.js"))}
    modules["viewer/board.js"] = board
    return Template(_read(STATIC.parent / "page.html")).substitute(
        title=escape(" v ".join(text.players)),
        subtitle=escape(text.subtitle),
        result=escape(text.result),
        players="".join(
            f'<li><span class="seat seat-{seat}">{seat}</span>'
            f'<span class="match-player">{escape(name)}</span></li>'
            for seat, name in enumerate(text.players)
        ),
        logs="".join(
            f'<h2>Log of seat {seat}</h2><pre class="match-log" tabindex="0">{escape(log)}</pre>'
            for seat, log in text.logs.items()
            if log
        ),
        styles=_read(STATIC / "theme.css") + _read(STATIC / "viewer.css"),
        imports=json.dumps({"imports": {name: _url(path) for name, path in modules.items()}}),
        feed=feed,
        chunks=json.dumps(chunks),
    )


def packed(values: object) -> str:
    """Returns the values as JSON, compressed, in base64."""
    text = json.dumps(values, separators=(",", ":"))
    return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def notebook_cell(
    board: Path | None, observation: Message, viewer: int, setup: Mapping[str, Any], text: str
) -> str:
    """Returns one position as its board draws it. With no board or no scripts, it shows the text.

    It is a frame, so that neither its styles nor its script can touch the notebook.
    """
    if board is None or not board.exists():
        return f"<pre>{escape(text)}</pre>"
    descriptor: Any = observation.DESCRIPTOR
    match = {
        "setup": setup,
        "players": [f"Seat {seat}" for seat in range(len(setup["sides"]))],
        "observation": descriptor.full_name,
        "schema": schema_of(descriptor),
    }
    frame = b64encode(observation.SerializeToString()).decode()
    page = Template(_read(STATIC.parent / "notebook.html")).substitute(
        styles=_read(STATIC / "theme.css"),
        text=escape(text),
        board=_url(board),
        elements=_url(STATIC / "elements.js"),
        protobuf=_url(STATIC / "protobuf.js"),
        data=json.dumps({"match": match, "frame": frame, "viewer": viewer}).replace("<", "\\u003c"),
    )
    return (
        f'<iframe title="{escape(setup["game"])}" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width: 100%; max-width: 44rem; height: 32rem; border: 0"></iframe>'
    )


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _url(module: Path) -> str:
    # A module in a data: URL has no folder, so its imports go by name through the import map.
    source = re.sub(rb'(?m)^(import .* from ")\./', rb"\1viewer/", module.read_bytes())
    return f"data:text/javascript;base64,{b64encode(source).decode()}"
