"""Mail and webhooks from a real site, whose worker keeps the process that sends them."""

from contextlib import suppress

import psutil
import pytest
import standardwebhooks

from tests.rigs.bots import bot_source, write_bot
from tests.rigs.commands import output_of
from tests.rigs.receivers import LOOPBACK, Receiver, mail_server
from tests.rigs.stack import NO_LADDERS, ONE_SLOT, is_alive
from tests.rigs.waiting import wait_for

ALLOWING = NO_LADDERS | {"BOTFRAY_WEBHOOK_NETWORKS": LOOPBACK}
CONFIRM = """
from allauth.account.models import EmailAddress
from botfray_arena.models import User
alice = User.objects.get(username="alice")
EmailAddress.objects.create(user=alice, email="alice@example.org", primary=True, verified=True)
"""


def add_webhook(site, token, receiver):
    added = site.request("POST", "webhooks", token, json={"url": receiver.url})
    return added.raise_for_status().json()


def send_test(site, token, webhook):
    site.request("POST", f"webhooks/{webhook['id']}/test", token).raise_for_status()


def statuses(site, token, webhook):
    return [e["status"] for e in site.get(f"webhooks/{webhook['id']}/deliveries", token)["items"]]


def background_of(site):
    def find():
        with suppress(psutil.NoSuchProcess):
            for each in site.processes():
                if "botfray_workers.background_process" in each.cmdline():
                    return each
        return None

    return wait_for(find, "the background process")


@pytest.mark.database
def test_webhook_and_mail_arrive_and_a_match_is_played_while_a_listener_hangs(make_stack, tmp_path):
    with mail_server() as inbox, Receiver() as quick, Receiver(None) as hanging:
        environment = ALLOWING | {"BOTFRAY_EMAIL_URL": inbox.url}
        with make_stack(*ONE_SLOT, environment=environment) as site:
            token = site.token("alice")
            output_of(site.server_command("manage", "shell", "-c", CONFIRM))
            choice = {"mail": {"trial.passed": True}}
            site.request("PATCH", "notifications", token, json=choice).raise_for_status()
            stuck, webhook = (add_webhook(site, token, each) for each in (hanging, quick))
            send_test(site, token, stuck)
            wait_for(lambda: hanging.calls, "the call that hangs")

            bot = write_bot(tmp_path / "mybot", bot_source())
            done = site.botfray(token, "submit", bot, "--game", "tactigonium", "--wait")
            assert "On the ladder" in output_of(done)
            wait_for(lambda: inbox and statuses(site, token, webhook) == ["sent"], "the news")
            [call], [mail] = quick.calls, inbox
            event = standardwebhooks.Webhook(webhook["secret"]).verify(call.body, call.headers)
            assert event["type"] == "trial.passed"
            assert event["data"]["url"].startswith(f"{site.url}/bots/alice/mybot/")
            assert mail["Subject"].strip() == f"[Botfray] {event['data']['text']}"
            assert event["data"]["url"] in mail.get_content()
            assert "sent" not in statuses(site, token, stuck)
    assert "Traceback" not in site.output
    assert "did not stop" not in site.output


@pytest.mark.parametrize("broker", ["redis", "filesystem"])
def test_background_process_is_replaced_and_does_not_outlive_its_worker(make_stack, broker):
    stack = make_stack(*ONE_SLOT, "--broker", broker, environment=ALLOWING)
    with Receiver() as receiver, stack as site:
        token = site.token("alice")
        webhook = add_webhook(site, token, receiver)
        background_of(site).kill()
        send_test(site, token, webhook)
        wait_for(lambda: statuses(site, token, webhook) == ["sent"], "the call")
        assert "The worker stopped" not in site.output

        # It is in a process group of its own, so nothing but its own watch ends it.
        second = background_of(site)
        site.role("worker").kill()
        wait_for(lambda: not is_alive(second), "it to end")
    assert "Traceback" not in site.output
