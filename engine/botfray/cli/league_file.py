"""A league file: the API's keys, in TOML. The site checks them."""

import json
import os
from pathlib import Path
from typing import Any

from botfray import games
from botfray.documents import decode_text, parse_toml, read_document
from botfray.errors import BotfrayError


def read_league_file(path: Path) -> dict[str, Any]:
    """`pack` names a file beside this one, and is sent as that file's text."""
    values = parse_toml(read_document(path), str(path))
    pack = values.setdefault("pack", "")
    if not isinstance(pack, str) or not pack.isprintable():
        raise BotfrayError(f"{path}: pack: this must be the name of a file.")
    if pack:
        # Path.expanduser raises at a ~name that is no user's.
        source = path.parent / os.path.expanduser(pack.replace("\\", "/"))  # noqa: PTH111
        data = read_document(source)
        # Checked here too, so that an error names the file.
        if "game" in values:
            games.get(str(values["game"])).parse_pack(data, str(source))
        values["pack"] = decode_text(data)
    try:
        # TOML's dates and times become text.
        return dict(json.loads(json.dumps(values, default=str, allow_nan=False)))
    except ValueError:
        raise BotfrayError(f"{path}: a number cannot be inf or nan.") from None
