"""Fetches one of the user's own uploaded versions, which a command names as owner/name@3."""

import re
from pathlib import Path
from typing import Any

from botfray.bundles.runtimes import HOUSE, REMOTE
from botfray.errors import BotfrayError, UsageError

_NAME = re.compile(r"(?P<owner>[^/\\@]+)/(?P<bot>[^/\\@]+)@(?P<number>\d{1,9})")


def names_a_version(text: str) -> bool:
    return _NAME.fullmatch(text) is not None and not Path(text).exists()


def find_version(text: str, game: str = "") -> Any:
    """Returns the version as the API of the user's site gives it."""
    from botfray.site_api import own_site

    site, name = own_site(), _NAME.fullmatch(text)
    assert name is not None
    owned = site.all_pages("bots", owner=name["owner"], game=game)
    bots = [bot for bot in owned if bot["name"].rpartition("/")[2] == name["bot"].lower()]
    if not bots:
        kind = f"{game} bot" if game else "bot"
        raise BotfrayError(
            f"There is no such file or folder, and {site.address} has no such {kind}."
        )
    if len(bots) > 1:
        raise UsageError("Bots of several games have that name. Pick a game, with --game.")
    for version in site.all_pages(f"bots/{bots[0]['id']}/versions"):
        if version["number"] == int(name["number"]):
            return version
    raise BotfrayError(f"That bot has no version {name['number']} on {site.address}.")


def download_version(text: str, game: str, folder: Path) -> Path:
    """Saves the version's files as a zip in `folder`, and returns that."""
    from botfray.site_api import Server, own_site

    version, site = find_version(text, game), own_site()
    if version["runtime"] in (HOUSE, REMOTE):
        raise BotfrayError("It was not uploaded, so the site has none of its files.")
    source = Server.find(site.address, site.token).fetch("GET", f"versions/{version['id']}/source")
    (folder / "version.zip").write_bytes(source.content)
    return folder / "version.zip"
