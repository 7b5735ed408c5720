import smtplib
import tomllib
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.hashers import MD5PasswordHasher
from django.db import connection
from django.test import Client

from botfray_arena.accounts.tokens import issue_token
from botfray_arena.bots import submission
from botfray_arena.bots.house import house_version
from botfray_arena.files import FolderStorage
from botfray_arena.leagues import editing
from tests.rigs.arena import enter, finish, queue_rated
from tests.rigs.waiting import free_port


@pytest.fixture
def visitor(arena):
    """Makes a client that is signed in as a user, by session and by token. None is a stranger."""

    def make(user=None):
        if user is None:
            return Client()
        client = Client(headers={"Authorization": f"Bearer {issue_token(user, 'test')}"})
        client.force_login(user)
        return client

    return make


@pytest.fixture
def match(alice, bob):
    """Returns a rated match in which alice/mybot beat bob/rival."""
    return finish(queue_rated(enter(alice), enter(bob, "rival")), log="<script>private words")


@pytest.fixture
def greedy(arena):
    return house_version("tactigonium", "greedy")


@pytest.fixture
def mailbox(settings):
    """The mails that a real server took. With `is_refusing` set, it takes none."""

    class Mailbox(list):
        is_refusing = False

        async def handle_DATA(self, server, session, envelope):
            if self.is_refusing:
                return "554 No"
            self.append(envelope)
            return "250 OK"

    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    settings.BOTFRAY_EMAIL_URL = f"smtp://127.0.0.1:{server.port}"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    server.start()
    yield box
    server.stop()


class SlowWork:
    """Notes each kind of slow work, and any that is done in a transaction of the site's own."""

    def __init__(self):
        self.done, self.in_transactions, self._depth = set(), [], None

    @contextmanager
    def watched(self):
        self._depth = len(connection.atomic_blocks)
        yield
        self._depth = None

    def wrap(self, kind, function):
        def noting(*arguments, **options):
            if self._depth is not None:
                self.done.add(kind)
                if len(connection.atomic_blocks) > self._depth:
                    self.in_transactions.append(kind)
            return function(*arguments, **options)

        return noting


@pytest.fixture
def slow_work(monkeypatch):
    work = SlowWork()
    for kind, owner, name in [
        ("toml", tomllib, "loads"),
        ("league", editing, "parse_league"),
        ("archive", submission, "open_bundle"),
        ("hash", MD5PasswordHasher, "encode"),
        ("mail", smtplib.SMTP, "connect"),
        ("storage", FolderStorage, "_save"),
    ]:
        monkeypatch.setattr(owner, name, work.wrap(kind, getattr(owner, name)))
    return work
