"""The gateway's TLS certificate, which may be renewed while it runs."""

import logging
import ssl
from pathlib import Path

import grpc

from botfray.errors import BotfrayError

logger = logging.getLogger(__name__)


def renewable_credentials(chain: Path, key: Path) -> grpc.ServerCredentials:
    """Returns credentials that give each new connection the latest valid pair in these files.

    Connections that are already open are not affected by a renewal.
    """
    files = _CertificateFiles(chain, key)
    try:
        first = files.load()
    except OSError as error:
        raise BotfrayError(
            "BOTFRAY_GATEWAY_CERTIFICATE and BOTFRAY_GATEWAY_KEY must name a PEM certificate and "
            f"its key ({error.strerror})."
        ) from None
    return grpc.dynamic_ssl_server_credentials(first, files.renewal)  # type: ignore[arg-type]


class _CertificateFiles:
    def __init__(self, chain: Path, key: Path) -> None:
        self._chain, self._key = chain, key
        self._served: tuple[bytes, bytes] | None = None
        self._has_warned = False

    def load(self) -> grpc.ServerCertificateConfiguration:
        """Reads the files, and raises `OSError` unless they hold a certificate and its key."""
        pair = self._read()
        # The ssl module checks the pair, since gRPC does not say what is wrong with one.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self._chain, self._key, password="")
        if self._read() != pair:
            raise OSError(0, "they are being written")
        self._served = pair
        return grpc.ssl_server_certificate_configuration([pair])

    def renewal(self) -> grpc.ServerCertificateConfiguration | None:
        """Returns a new pair if there is one, or else None.

        gRPC calls this before each handshake.
        """
        try:
            renewed = None if self._read() == self._served else self.load()
        except OSError as error:
            if not self._has_warned:
                logger.warning(
                    "%s and %s are not a certificate and its key (%s), so the last pair stays.",
                    *(self._chain, self._key, error.strerror),
                )
            self._has_warned = True
            return None
        self._has_warned = False
        return renewed

    def _read(self) -> tuple[bytes, bytes]:
        return self._key.read_bytes(), self._chain.read_bytes()
