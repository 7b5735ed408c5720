"""`botfray login`, and the options by which every command names a site and a token."""

import sys
from typing import Annotated

import typer

from botfray.errors import BotfrayError

Address = Annotated[
    str | None,
    typer.Option("--server", envvar="BOTFRAY_SERVER", metavar="URL", help="The site's address."),
]
Token = Annotated[str | None, typer.Option(envvar="BOTFRAY_TOKEN", help="Your API token.")]


def login(server: Address = None, token: Token = None) -> None:
    """Check an API token, and remember it and its server."""
    from botfray.site_api import Server, address_of

    if not token and sys.stdin.isatty():
        print(f"Make a token at {address_of(server)}/tokens/ and paste it here.")
        token = typer.prompt("Token", hide_input=True)
    token = token or sys.stdin.readline().strip()
    if not token:
        raise BotfrayError(f"No token was given. Make one at {address_of(server)}/tokens/.")
    site = Server.find(server, token)
    user = site.call("GET", "me")
    site.save()
    print(f"Logged in to {site.address} as {user['name']}.")
