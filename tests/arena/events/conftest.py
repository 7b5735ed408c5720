from contextlib import ExitStack

import pytest

from tests.rigs.receivers import LOOPBACK, Receiver, mail_server


@pytest.fixture
def listen(settings):
    """Starts receivers on loopback, which the site is allowed to call."""
    settings.BOTFRAY_WEBHOOK_NETWORKS = [LOOPBACK]
    with ExitStack() as cleanup:
        yield lambda *arguments, **options: cleanup.enter_context(Receiver(*arguments, **options))


@pytest.fixture
def inbox(settings):
    with mail_server() as taken:
        settings.BOTFRAY_EMAIL_URL = taken.url
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = LOOPBACK, taken.port
        yield taken
