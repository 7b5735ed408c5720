"""Sends account mail, and says so plainly when it cannot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from botfray.errors import BotfrayError

logger = logging.getLogger(__name__)


class MailError(BotfrayError):
    """The site has no mail server, or it did not take the message."""


@contextmanager
def reaching_mail_server() -> Iterator[None]:
    if not settings.BOTFRAY_EMAIL_URL:
        raise MailError("This site sends no mail.")
    try:
        yield
    except OSError as error:  # Refusals, timeouts and TLS errors are all of this kind.
        logger.warning("Could not send mail: %s", error)
        raise MailError("The site could not send mail just now.") from error
