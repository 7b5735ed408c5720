"""Refusals that the site answers with a status of their own, and failures that it outlives."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

from botfray.errors import BotfrayError

# What a database that is down or full raises, as against a query that is wrong.
DATABASE_OUTAGES = (OperationalError, InterfaceError)

logger = logging.getLogger(__name__)


class NotAllowedError(BotfrayError):
    """This user may not do that."""


class QuotaError(BotfrayError):
    """This user has done that as often as the operator allows."""


class StaleEditError(BotfrayError):
    """What the user edited has been changed since they read it."""


class StorageDownError(BotfrayError):
    """It may well work later."""


class MissingFileError(BotfrayError):
    """The storage answers, and does not have it."""


@contextmanager
def logging_failure(what: str) -> Iterator[None]:
    """For one item of a duty's loop, so that its trouble does not hold up the items after it."""
    try:
        yield
    except (*DATABASE_OUTAGES, StorageDownError):
        raise  # They would fail too, so the tick reports it once.
    except Exception:
        logger.exception("Could not %s", what)
