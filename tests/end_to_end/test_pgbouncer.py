"""A whole site behind a pool that gives each transaction whichever connection is free."""

import pytest

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.pgbouncer import pgbouncer
from tests.rigs.stack import Stack
from tests.rigs.waiting import wait_for


@pytest.mark.needs("pgbouncer")
def test_site_migrates_rates_and_backs_up_through_pgbouncer(postgres, tmp_path):
    bot = write_bot(tmp_path / "mybot", bot_source())
    with (
        pgbouncer(postgres, postgres.new_database(), tmp_path) as url,
        Stack(tmp_path, [], {"DATABASE_URL": url}) as site,
    ):
        output_of(site.botfray(site.token("alice"), "submit", bot, "--game", "tech", "--wait"))
        wait_for(lambda: site.get("matches", status="finished", kind="ladder")["items"], "a result")
        output_of(site.server_command("manage", "rebuild_ratings"))
        assert "rows and" in output_of(site.server_command("backup", tmp_path / "site.tar.gz"))
    assert "Traceback" not in site.output
