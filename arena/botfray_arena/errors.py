"""Refusals that the site answers with a status of their own."""

from django.db import InterfaceError, OperationalError

from botfray.errors import BotfrayError

# What a database that is down or full raises, as against a query that is wrong.
DATABASE_OUTAGES = (OperationalError, InterfaceError)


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
