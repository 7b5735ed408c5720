"""Makes TLS to PostgreSQL check the server, which libpq's `sslmode=require` does not."""

import os
import ssl
from collections.abc import Mapping


def verifying_options(options: Mapping[str, object]) -> dict[str, str]:
    """Returns what to add to libpq's options, which come from DATABASE_URL."""
    mode = options.get("sslmode") or os.environ.get("PGSSLMODE")
    if options.get("sslrootcert") or os.environ.get("PGSSLROOTCERT"):
        # libpq's default would go on without TLS when the certificate is false.
        return {} if mode else {"sslmode": "verify-full"}
    # With this file, libpq checks the server by itself. Path would raise for a user with no home.
    has_own_authority = os.path.exists(os.path.expanduser("~/.postgresql/root.crt"))  # noqa: PTH110, PTH111
    if mode in ("require", "verify-full") and not has_own_authority:
        # Python's path, since the OpenSSL in psycopg's wheel does not know where the system's is.
        authorities = ssl.get_default_verify_paths().cafile or "system"
        return {"sslmode": "verify-full", "sslrootcert": authorities}
    return {}
