"""The errors that the site answers with an HTTP status of their own, and outages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError
from django.http import Http404

from botfray.errors import BotfrayError

# What a database that is down or full raises, as opposed to what a wrong query does.
DATABASE_OUTAGES = (OperationalError, InterfaceError)

logger = logging.getLogger(__name__)


class NotAllowedError(BotfrayError, PermissionDenied):
    """The user may not do that. A page that lets it pass answers 403."""


class NotFoundError(BotfrayError, Http404):
    """The thing does not exist, or the user may not know that it does. A page answers 404."""


class QuotaError(BotfrayError):
    """The user has done that as often as the operator allows."""


class StaleEditError(BotfrayError):
    """What the user edited has been changed since they read it."""


class StorageDownError(BotfrayError):
    """The site's storage is full or out of reach. The same request may well work later."""


class MissingFileError(BotfrayError):
    """The storage can be reached, but does not hold the file."""


@contextmanager
def logging_failure(what: str) -> Iterator[None]:
    """Logs and swallows an error in one item of a loop, so that the later items still run.

    `what` completes "Could not". An outage of the database or the storage is raised.
    """
    try:
        yield
    except (*DATABASE_OUTAGES, StorageDownError):
        raise  # The later items would fail too, so the tick reports it once.
    except Exception:
        logger.exception("Could not %s", what)
