"""Deleting an account on a running site."""

import httpx
import pytest

from tests.rigs.accounts import PASSWORD
from tests.rigs.bots import bot_source
from tests.rigs.forms import csrf_field
from tests.rigs.stack import NO_LADDERS, ONE_SLOT
from tests.rigs.waiting import wait_for

pytestmark = pytest.mark.database


def test_deleted_source_leaves_the_storage_and_the_workers_cache(make_stack):
    with make_stack(*ONE_SLOT, environment=NO_LADDERS) as site:
        with httpx.Client(base_url=site.url, timeout=60) as browser:

            def send(path, form, **options):
                answer = browser.post(path, data=form | csrf_field(browser.get(path)), **options)
                assert answer.status_code == 302

            def copies():
                return [*site.data.glob("cache/*/bot.py"), *site.data.glob("files/bundles/*/*")]

            send("/accounts/signup/", {"username": "carol", **PASSWORD})
            send("/upload/", {"game": "tactigonium"}, files={"file": ("bot.py", bot_source())})
            wait_for(lambda: site.get("matches", status="finished")["items"], "its trial")
            assert len(copies()) == 2
            send("/accounts/delete/", {"password": PASSWORD["password1"]})
        wait_for(lambda: not copies(), "its source to go")
        assert b"carol" not in site.request("GET", "matches/1/replay").raise_for_status().content
