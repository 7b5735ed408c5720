"""Each user of a released database becomes an account, with the same bots and addresses."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from botfray_arena.accounts.teams import create_team
from botfray_arena.models import Seat, User, Version

BEFORE = [("arena", "0008_libraries")]


@pytest.mark.django_db(transaction=True)
def test_users_become_accounts_that_own_their_bots():
    executor = MigrationExecutor(connection)
    old = executor.migrate(BEFORE).apps.get_model
    try:
        # The ids have a gap, as they do after a restore or a deletion in the admin.
        for pk, name in ((1, "house"), (7, "Alice")):
            owner = old("arena", "User").objects.create(pk=pk, username=name)
            bot = old("arena", "Bot").objects.create(owner=owner, name="bot", is_house=pk == 1)
            version = old("arena", "Version").objects.create(bot=bot, number=1)
        match = old("arena", "Match").objects.create(kind="ladder", limits={})
        match.seats.create(number=0, side=0, version=version, bot=bot, owner=owner)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    alice = User.objects.get(pk=7)
    house, hers = Version.objects.order_by("pk")
    assert [(str(each), each.uploader) for each in (house, hers)] == [
        ("house/bot@1", None),
        ("Alice/bot@1", alice),
    ]
    assert (hers.bot.get_absolute_url(), Seat.objects.get().owner) == (
        "/bots/Alice/bot/",
        alice.account,
    )
    assert (list(alice.accounts.all()), alice.mail_kinds) == ([alice.account], [])
    assert create_team(alice, "new").pk > 7
