"""What `botfray league` and `botfray contest` share: the site, settings files and tables."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from botfray.errors import BotfrayError

if TYPE_CHECKING:
    from botfray.site_api import Server


def find_site(server: str | None, token: str | None, *, reading: bool = False) -> "Server":
    """Connects to the site. Reading needs a login only for what is private."""
    from botfray.site_api import Server

    return (Server.for_reading if reading else Server.find)(server, token)


def read_settings_file(path: Path, *, keeps_pack: bool = False) -> dict[str, Any]:
    """Reads a league's or a contest's file, which has the API's keys in TOML, into a body.

    `pack` names a file beside it, whose text is sent. Without that key the site drops any
    pack that it has, unless `keeps_pack`. The site checks the rest.
    """
    from botfray import games
    from botfray.documents import decode_text, parse_toml, read_document

    values = parse_toml(read_document(path), str(path))
    pack = values.get("pack", "") if keeps_pack else values.setdefault("pack", "")
    if not isinstance(pack, str) or not pack.isprintable():
        raise BotfrayError(f"{path}: pack: this must be the name of a file.")
    if pack:
        # Path.expanduser raises at a ~name that is no user's.
        source = path.parent / os.path.expanduser(pack.replace("\\", "/"))  # noqa: PTH111
        data = read_document(source)
        # The pack is checked here too, so that an error names its file.
        if "game" in values:
            games.get(str(values["game"])).parse_pack(data, str(source))
        values["pack"] = decode_text(data)
    try:
        # TOML's dates and times become text.
        return dict(json.loads(json.dumps(values, default=str, allow_nan=False)))
    except ValueError:
        raise BotfrayError(f"{path}: a number cannot be inf or nan.") from None


def print_table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(heads), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
