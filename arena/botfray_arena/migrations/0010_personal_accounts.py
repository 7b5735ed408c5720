"""Gives each user an account with the user's own id, so that every `owner` column stays right.

PostgreSQL changes no table in a transaction that has changed its rows, so this stands alone.
"""

from typing import Any

from django.core.management.color import no_style
from django.db import migrations, models


def make_accounts(apps: Any, editor: Any) -> None:
    User, Account, Membership, Bot, Version, Season = (
        apps.get_model("arena", name)
        for name in ("User", "Account", "Membership", "Bot", "Version", "Season")
    )
    users = list(User.objects.values_list("pk", "username", "date_joined"))
    Account.objects.bulk_create(
        Account(pk=pk, name=name, user_id=pk, created_at=joined) for pk, name, joined in users
    )
    Membership.objects.bulk_create(
        Membership(account_id=pk, user_id=pk, is_captain=True, joined_at=joined)
        for pk, _, joined in users
    )
    for statement in editor.connection.ops.sequence_reset_sql(no_style(), [Account]):
        editor.execute(statement)
    owner = Bot._base_manager.filter(pk=models.OuterRef("bot"), is_house=False).values("owner")
    Version.objects.update(uploader=models.Subquery(owner))
    # They gave their addresses for password resets alone.
    User.objects.update(mail_kinds=[])
    # No round of a season that has begun is announced, since most are old news.
    Season.objects.update(announced=[99, 0])


class Migration(migrations.Migration):
    dependencies = [("arena", "0009_contests")]

    operations = [migrations.RunPython(make_accounts, migrations.RunPython.noop)]
