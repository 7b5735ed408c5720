"""Checks an address before anything is started on it."""

import errno
import socket
from contextlib import suppress

from botfray.errors import BotfrayError

GATEWAY_PORT = 50051


def claim_port(host: str, port: int, flag: str = "--port") -> int:
    """Returns the port if it is free, or any free one for 0. Raises BotfrayError otherwise."""
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        with socket.create_server((host, port), family=family) as listener:
            if port == 0:
                _reserve(listener)
            return int(listener.getsockname()[1])
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise BotfrayError(f"Port {port} is in use. Pick another with {flag}.") from None
        why = getattr(error, "strerror", None) or "that is not an address"
        raise BotfrayError(f"Cannot listen on {host}, port {port}: {why}.") from None


def _reserve(listener: socket.socket) -> None:
    """Keeps the system from giving the port to another program before our role listens on it.

    A connection that the listener closes first leaves the port in TIME_WAIT for about a minute.
    A server that asks for the port by number still gets it.
    """
    listener.settimeout(1)
    # A firewall may refuse the connection, and the port is free all the same.
    with suppress(OSError), socket.create_connection(listener.getsockname()[:2], 1):
        listener.accept()[0].close()


def local_url(host: str, port: int) -> str:
    """Returns the address at which this machine reaches a server that listens on `host`."""
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
