import pytest
from django.test import Client

from botfray_arena.accounts.tokens import issue_token
from botfray_arena.bots.house import house_version
from tests.rigs.arena import enter, finish, queue_rated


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
    """alice/mybot beat bob/rival."""
    return finish(queue_rated(enter(alice), enter(bob, "rival")), log="<script>private words")


@pytest.fixture
def greedy(arena):
    return house_version("tactigonium", "greedy")
