"""Talks to a Botfray site's API, and remembers the login."""

import json
import os
import re
import sys
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import httpx
import platformdirs

from botfray import origin
from botfray.errors import BotfrayError, UsageError

DEFAULT_ADDRESS = "http://127.0.0.1:8000"
_TIMEOUT = httpx.Timeout(120, connect=10)


def _login_file() -> Path:
    # Each site's client has its own, or a login for one class would take the token for another.
    site = f"-{sha256(origin.address().encode()).hexdigest()[:12]}" if origin.address() else ""
    return platformdirs.user_config_path("botfray") / f"login{site}.json"


def _saved_login() -> dict[str, str]:
    try:
        return dict(json.loads(_login_file().read_text()))
    except (OSError, ValueError, TypeError):
        return {}


def address_of(given: str | None) -> str:
    """Returns the given site's URL, or else the saved, the client's own or the default one."""
    address = given or _saved_login().get("address") or origin.address() or DEFAULT_ADDRESS
    address = address.strip().rstrip("/")
    if "://" not in address:
        local = address.startswith(("localhost", "127.", "[::1]"))
        address = f"{'http' if local else 'https'}://{address}"
    return address


@dataclass(frozen=True)
class Server:
    address: str
    token: str

    @staticmethod
    def find(address: str | None, token: str | None) -> "Server":
        """Returns the site to talk to, taking whatever is not given from the saved login.

        The saved token is only ever sent to the site that it was saved for.
        """
        address, saved = address_of(address), _saved_login()
        if not token and saved.get("address") == address:
            token = saved.get("token")
        if not token:
            raise BotfrayError(
                f"You are not logged in to {address}. Run `botfray login`, or set BOTFRAY_TOKEN."
            )
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise UsageError("That is not an API token. Copy it again from the site.")
        return Server(address, token.strip())

    @staticmethod
    def for_reading(address: str | None, token: str | None) -> "Server":
        """Returns the site with a token if there is one, since only what is private needs it."""
        try:
            return Server.find(address, token)
        except BotfrayError:
            return Server(address_of(address), "")

    def save(self) -> None:
        path = _login_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            json.dump(asdict(self), file)

    def fetch(self, method: str, route: str, **request: Any) -> httpx.Response:
        url = f"{self.address}/api/v1/{route}"
        headers = _identity() | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        try:
            response = httpx.request(method, url, headers=headers, timeout=_TIMEOUT, **request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _unreachable(self.address, error) from None
        _mention_update(response.headers.get(origin.UPDATE_HEADER, ""))
        _require_success(response)
        return response

    def call(self, method: str, route: str, **request: Any) -> Any:
        response = self.fetch(method, route, **request)
        try:
            return response.json()
        except ValueError:
            raise BotfrayError(f"{self.address} does not answer like a Botfray site.") from None

    def all_pages(self, route: str, **parameters: Any) -> list[dict[str, Any]]:
        """Returns the items of every page of a list."""
        wanted = {"limit": 200} | {key: value for key, value in parameters.items() if value}
        page = self.call("GET", route, params=wanted)
        items: list[dict[str, Any]] = page["items"]
        while page["next"]:
            page = self.call("GET", route, params=wanted | {"cursor": page["next"]})
            items += page["items"]
        return items


def download_replay(url: str, most_bytes: int) -> bytes:
    """Returns a replay, given its address or its match's. It stops reading past `most_bytes`."""
    if page := re.fullmatch(r"(.*?)(?:/api/v1)?/matches/(\d+)/?(?:[?#].*)?", url):
        url = f"{page[1]}/api/v1/matches/{page[2]}/replay"
    site = own_site()
    response = _download(url, site, {}, most_bytes)
    # A replay can be anywhere, and only the user's own site gets their token.
    if response.status_code in (401, 404) and site.token and url.startswith(f"{site.address}/"):
        response = _download(url, site, {"Authorization": f"Bearer {site.token}"}, most_bytes)
    _require_success(response)
    return response.content


def download_logs(url: str, most_bytes: int) -> bytes:
    """Returns the logs route's answer for a match, or nothing if the user may read none of it."""
    site = own_site()
    own = rf"{re.escape(site.address)}(?:/api/v1)?/matches/(\d+)(?:/|/replay)?(?:[?#].*)?"
    if not (site.token and (match := re.fullmatch(own, url))):
        return b""
    route = f"{site.address}/api/v1/matches/{match[1]}/logs"
    response = _download(route, site, {"Authorization": f"Bearer {site.token}"}, most_bytes)
    if response.status_code == httpx.codes.FORBIDDEN:
        return b""
    _require_success(response)
    return response.content


def own_site() -> Server:
    """Returns the site that the environment or the saved login names."""
    return Server.for_reading(os.environ.get("BOTFRAY_SERVER"), os.environ.get("BOTFRAY_TOKEN"))


def _download(url: str, site: Server, login: dict[str, str], most_bytes: int) -> httpx.Response:
    data = bytearray()
    try:
        with httpx.stream(
            "GET", url, headers=_identity() | login, timeout=_TIMEOUT, follow_redirects=True
        ) as response:
            # Only the user's own site may tell them what to install.
            if str(response.url).startswith(f"{site.address}/"):
                _mention_update(response.headers.get(origin.UPDATE_HEADER, ""))
            for block in response.iter_bytes():
                data += block
                if len(data) > most_bytes:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _unreachable(url, error) from None
    return httpx.Response(response.status_code, content=bytes(data), request=response.request)


def _identity() -> dict[str, str]:
    return {"User-Agent": f"botfray/{version('botfray')}"}


@cache
def _mention_update(url: str) -> None:
    """Says, once, how to get the site's client. A URL that a shell might misread is not shown."""
    if re.fullmatch(r"https?://[\w.:/+%\[\]-]+", url, re.ASCII):
        command = origin.install_command(url)
        print(f"This botfray is out of date for the site. Run: {command}", file=sys.stderr)


def _require_success(response: httpx.Response) -> None:
    if response.is_success:
        return
    try:
        message = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        message = f"{response.url} answered {response.status_code} {response.reason_phrase}."
    raise BotfrayError(str(message))


def _unreachable(address: str, error: Exception) -> BotfrayError:
    return BotfrayError(f"Cannot reach {address}: {str(error) or type(error).__name__}.")
