"""Refusals that the site answers with a status of their own."""

from botfray.errors import BotfrayError


class NotAllowedError(BotfrayError):
    """This user may not do that."""


class QuotaError(BotfrayError):
    """This user has done that as often as the operator allows."""


class StorageDownError(BotfrayError):
    """It may well work later."""


class MissingFileError(BotfrayError):
    """The storage answers, and does not have it."""
