"""Makes one call to a webhook.

It uses `http.client` on a socket of our own, so the address that was checked is the one that is
called. That knows no proxy, follows no redirect, and reads no further than the answer's headers.
"""

import socket
import ssl
from collections.abc import Mapping
from contextlib import closing
from datetime import timedelta
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, responses

from botfray_arena.events.addresses import (
    RefusedAddressError,
    Target,
    parse_target,
    require_allowed,
)
from botfray_arena.events.deliveries import DeliveryResult
from botfray_arena.events.time_limit import Watch, run_with_deadline

CALL_SECONDS = 15.0
# This leaves time for a host's other addresses when one does not answer.
_CONNECT_SECONDS = 4


def post(url: str, body: str, headers: Mapping[str, str]) -> DeliveryResult:
    """Posts JSON, and says how that went in words that repeat nothing of the answer."""
    try:
        target = parse_target(url)
        return run_with_deadline(
            CALL_SECONDS, lambda watch: _exchange(target, body, headers, watch)
        )
    except RefusedAddressError as error:
        return DeliveryResult(str(error), is_final=True)
    except TimeoutError:
        return DeliveryResult("It did not answer in time.")
    except socket.gaierror:
        return DeliveryResult("Its name could not be looked up.")
    except ssl.SSLCertVerificationError:
        return DeliveryResult(
            "Its certificate is not trusted, is out of date, or is for another name."
        )
    except ssl.SSLError:
        return DeliveryResult("No TLS connection could be made.")
    except OSError:
        return DeliveryResult("The connection was refused or lost.")
    except (HTTPException, ValueError):
        return DeliveryResult("Its answer was not HTTP.")


def look_up(host: str) -> list[str]:
    """Returns a host's IP addresses, in the order in which to try them."""
    return [str(each[4][0]) for each in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _exchange(
    target: Target, body: str, headers: Mapping[str, str], watch: Watch
) -> DeliveryResult:
    addresses = look_up(target.host)
    require_allowed(addresses)
    ours = {
        "Host": target.authority,
        "Content-Type": "application/json",
        "User-Agent": "Botfray",
        "Connection": "close",
    }
    with closing(HTTPConnection(target.host, target.port)) as client:
        client.sock = _connect(addresses, target.port)
        watch(client.sock)
        client.sock.settimeout(CALL_SECONDS)
        if target.is_secure:
            client.sock = _tls().wrap_socket(client.sock, server_hostname=target.host.rstrip("."))
        client.request("POST", target.path, body.encode(), {**ours, **headers})
        with client.getresponse() as answer:
            return _judge(answer.status, answer.headers.get("Retry-After", "").strip())


def _connect(addresses: list[str], port: int) -> socket.socket:
    failure = OSError()
    for address in addresses[:4]:
        try:
            return socket.create_connection((address, port), _CONNECT_SECONDS)
        except OSError as error:
            failure = error
    raise failure


def _judge(status: int, retry_after: str) -> DeliveryResult:
    words = f"It answered {status} {responses.get(status, '')}".rstrip() + "."
    if 200 <= status < 300:
        return DeliveryResult(words, is_sent=True)
    if 300 <= status < 400:
        return DeliveryResult(
            f"{words} Redirects are not followed: give the new address.", is_final=True
        )
    seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 9 else 0
    is_gone = status == HTTPStatus.GONE
    return DeliveryResult(words, is_final=is_gone, asked_pause=timedelta(seconds=seconds))
