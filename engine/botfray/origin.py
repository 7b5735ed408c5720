"""Where this client came from, and how. An installation from a checkout has no site."""

import json
from functools import cache
from pathlib import Path
from typing import Any

# The site puts this file into the client that it serves.
FILE = "origin.json"
# A site's answer to an outdated client has the address of the current one in this header.
UPDATE_HEADER = "Botfray-Update"


def address() -> str:
    return str(_recorded().get("address", ""))


def games() -> list[str]:
    """Returns the ids of the games that the site offered."""
    return list(_recorded().get("games", ()))


def install_command(what: str) -> str:
    """Returns the command that installs `what` here. An environment that uv made has no pip."""
    # A bot, which imports this module, does not pay for this import.
    from importlib.metadata import distribution

    is_uv = (distribution("botfray").read_text("INSTALLER") or "").strip() == "uv"
    return f"{'uv ' if is_uv else ''}pip install {what}"


@cache
def _recorded() -> dict[str, Any]:
    path = Path(__file__).with_name(FILE)
    return json.loads(path.read_bytes()) if path.exists() else {}
