"""Parses and prints the address of a site's gateway."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from botfray.errors import BotfrayError


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class GatewayAddress:
    """A gateway's address, written as grpcs://HOST:PORT with TLS and grpc://HOST:PORT without."""

    host: str
    port: int
    has_tls: bool

    @staticmethod
    def parse(url: str, source: str) -> "GatewayAddress":
        """Returns the address in `url`. `source` says in an error where the URL came from."""
        try:
            parts = urlsplit(url.strip())
            if parts.scheme in ("grpc", "grpcs") and parts.hostname and parts.port:
                return GatewayAddress(parts.hostname, parts.port, parts.scheme == "grpcs")
        except ValueError:
            pass
        raise BotfrayError(f"{source} must look like grpcs://bots.example.org:443, not {url!r}.")

    @property
    def target(self) -> str:
        return host_and_port(self.host, self.port)

    def __str__(self) -> str:
        return f"{'grpcs' if self.has_tls else 'grpc'}://{self.target}"
