"""For commands: a database that cannot be used is one line, with what to check."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import Error as DatabaseError

from botfray.errors import BotfrayError


@contextmanager
def using_the_database(advice: str = "") -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        cause = str(error).partition("\n")[0]
        raise BotfrayError(
            f"Cannot use the database ({cause}). Check DATABASE_URL and --data, which is now "
            f"{settings.BOTFRAY_DATA}. {advice}".rstrip()
        ) from None
