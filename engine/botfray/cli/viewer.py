"""Shows a finished match in the browser, for `botfray replay view` and `botfray play --browser`."""

import sys
import tempfile
import webbrowser
from collections.abc import Mapping
from pathlib import Path

from botfray.errors import BotfrayError
from botfray.referee.journal import Journal
from botfray.replays.reader import Replay
from botfray.replays.viewing import standalone_page


def show_match(replay: Replay, journals: Mapping[int, Journal], output: Path | None = None) -> Path:
    """Writes the viewer's page, and returns its path. With no `output`, a terminal opens it."""
    page = standalone_page(replay, journals)
    target = output or Path(tempfile.mkdtemp(prefix="botfray-"), "replay.html")
    try:
        target.write_text(page, encoding="utf-8")
    except OSError as error:
        raise BotfrayError(f"Cannot write {target}: {error.strerror}.") from None
    if output is None and sys.stdout.isatty():
        webbrowser.open(target.as_uri())
    return target
