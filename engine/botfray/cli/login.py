"""`botfray login`: checks an API token, and remembers it."""

import sys

import typer

from botfray.cli.options import Address, Token
from botfray.errors import BotfrayError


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
