"""Secures the connection to the database, and explains the database's errors to an operator."""

import os
import sqlite3
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.conf import settings
from django.db import Error as DatabaseError

from botfray.errors import BotfrayError
from botfray_arena.errors import DATABASE_OUTAGES

_POSTGRES_UNDEFINED_TABLE = "42P01"


def verifying_options(options: Mapping[str, object]) -> dict[str, str]:
    """Returns the options to add to DATABASE_URL's so that TLS checks the PostgreSQL server.

    libpq's `sslmode=require` alone encrypts, but accepts any certificate.
    """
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


@contextmanager
def using_the_database(advice: str = "") -> Iterator[None]:
    """Turns a database's error into one line for a command to print.

    If the database cannot be reached or lacks a table, the line says what to check, and ends with
    `advice`. Any other error, such as a broken constraint, is no fault of the settings.
    """
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        cause = str(error).partition("\n")[0]
        if not _is_unreachable_or_unprepared(error):
            raise BotfrayError(f"The database reported an error ({cause}).") from None
        raise BotfrayError(
            f"Cannot use the database ({cause}). Check DATABASE_URL and --data, which is now "
            f"{settings.BOTFRAY_DATA}. {advice}".rstrip()
        ) from None


def _is_unreachable_or_unprepared(error: Exception) -> bool:
    original = error.__cause__ or error  # Django wraps the driver's error in one of its own.
    if getattr(original, "sqlstate", None) == _POSTGRES_UNDEFINED_TABLE:
        return True
    code = getattr(original, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_ERROR:
        # SQLite has one code, and one class of error, for a missing table and for a wrong query.
        return "no such table" in str(original)
    return code == sqlite3.SQLITE_NOTADB or isinstance(
        error, (*DATABASE_OUTAGES, sqlite3.OperationalError)
    )
