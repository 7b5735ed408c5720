"""Decides which addresses a webhook may call. Nothing here looks a name up or connects."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from botfray.errors import BotfrayError

MAX_URL_LENGTH = 2000

_HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_GLOBAL_IPV6 = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some releases of Python take these for global.
_SPECIAL = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # protocol assignments, with Teredo
    ip_network("2002::/16"),  # 6to4
    ip_network("3fff::/20"),  # documentation
]


class RefusedAddressError(BotfrayError):
    """A webhook may not call that address."""


@dataclass(frozen=True)
class Target:
    """The parts of a webhook's URL."""

    is_secure: bool
    host: str
    port: int
    authority: str  # the host and port as they were written
    path: str  # with the query


def allowed_networks() -> list[IPv4Network | IPv6Network]:
    """Returns the networks that the operator allows, or raises if the setting has a mistake."""
    listed = [each.strip() for each in settings.BOTFRAY_WEBHOOK_NETWORKS]
    try:
        return [ip_network(each) for each in listed if each]
    except ValueError as error:
        raise ImproperlyConfigured(
            "BOTFRAY_WEBHOOK_NETWORKS must list addresses or networks, such as "
            f"10.1.0.0/16,192.168.0.7, but {error}"
        ) from None


def is_allowed(text: str) -> bool:
    """Returns whether an IP address is public, or in a network that the operator allows."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return _is_public(address) or any(address in each for each in allowed_networks())


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        # A network with only IPv6 reaches every IPv4 host this way.
        return _is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_IPV6:
        return False
    is_special = address.is_multicast or any(address in each for each in _SPECIAL)
    return address.is_global and not is_special


def require_allowed(addresses: Iterable[str]) -> None:
    """Raises unless every one of a host's addresses is allowed. The error names none of them."""
    if not all(map(is_allowed, addresses)):
        raise RefusedAddressError(
            "That address is private or local, and this site's operator has not allowed it."
        )


def parse_target(url: str) -> Target:
    """Splits a webhook's URL, or raises if it is malformed or spells out a refused address."""
    if len(url) > MAX_URL_LENGTH:
        raise RefusedAddressError(f"An address has at most {MAX_URL_LENGTH:,} characters.")
    if not re.fullmatch(r"[!-~]*", url) or "\\" in url:
        raise RefusedAddressError(
            "An address is in ASCII, with no spaces or backslashes. Percent-encode the rest."
        )
    malformed = RefusedAddressError("An address looks like https://example.org/path.")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        spelled = _spelled_address(host)
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or port == 0:
        raise malformed
    if "@" in parts.netloc:
        raise RefusedAddressError("An address cannot hold a user name or a password.")
    if spelled:
        require_allowed([spelled])
    is_secure = parts.scheme == "https"
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(is_secure, host, port or (443 if is_secure else 80), parts.netloc, path)


def _spelled_address(host: str) -> str:
    """Returns the address that a host is with no lookup, or "". Raises ValueError for no host."""
    if ":" in host and "%" not in host:
        return str(IPv6Address(host))
    if not _HOST_NAME.fullmatch(host):
        raise ValueError(host)
    with suppress(OSError):
        # This also reads the old spellings that a resolver takes, such as 0x7f.1.
        return socket.inet_ntoa(socket.inet_aton(host))
    return "127.0.0.1" if host.rstrip(".").rpartition(".")[2] == "localhost" else ""
