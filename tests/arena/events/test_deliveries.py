"""Claiming deliveries. Nothing here is sent."""

import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from botfray_arena.events.deliveries import (
    CALLS_A_CREATOR,
    LEASE,
    MAX_ATTEMPTS,
    PAUSES,
    DeliveryResult,
    claim_call,
    claim_mail,
    record_outcome,
)
from botfray_arena.events.outbox import publish
from botfray_arena.events.webhooks import WEBHOOKS_AN_ACCOUNT, add_webhook, delete_webhook
from botfray_arena.models import Delivery, Event, Webhook
from tests.rigs.arena import at_once
from tests.rigs.waiting import wait_for

SENT, BUSY = DeliveryResult("Taken.", is_sent=True), DeliveryResult("Busy.")


def hook(user, number=0):
    return add_webhook(user, user.account, f"https://hooks.test/{number}")


def queue(count=1, **receiver):
    event = Event.objects.create(kind=Event.Kind.ROUND, text="News.")
    return [event.deliveries.create(due_at=timezone.now(), **receiver) for _ in range(count)]


def test_lease_that_ends_passes_on_and_fences_off_the_late_attempt(alice, clock):
    queue(webhook=hook(alice))
    first = claim_call()
    assert (claim_call(), claim_mail()) == (None, None)
    clock.now += LEASE
    second = claim_call()
    assert (first.attempt, second.attempt) == (1, 2)
    assert not record_outcome(first, SENT)
    assert record_outcome(second, SENT)
    assert not record_outcome(second, BUSY)
    assert Delivery.objects.get().status == "sent"


def test_delivery_whose_workers_keep_dying_fails_in_the_end(arena, clock):
    queue(email="a@example.org")
    for _ in range(MAX_ATTEMPTS):
        assert claim_mail()
        clock.now += LEASE
    assert claim_mail() is None
    assert Delivery.objects.get().status == "failed"


def test_webhook_gets_one_call_at_a_time_and_its_backlog_delays_no_other(alice, bob, clock):
    backlog = queue(3, webhook=hook(alice))
    clock.wait(seconds=1)
    others = queue(2, webhook=hook(bob))
    first, second = claim_call(), claim_call()
    assert [first, second, claim_call()] == [backlog[0], others[0], None]
    for claimed in (second, first):
        clock.wait(seconds=1)
        record_outcome(claimed, SENT)
    assert [claim_call(), claim_call()] == [others[1], backlog[1]]


def test_one_persons_webhooks_cannot_take_every_thread(alice, bob):
    for number in range(WEBHOOKS_AN_ACCOUNT):
        queue(5, webhook=hook(alice, number))
    queue(webhook=hook(bob))
    creators = [each.webhook.creator for each in iter(claim_call, None)]
    assert creators == [alice] * CALLS_A_CREATOR + [bob]


@pytest.mark.parametrize(
    ("asked", "rest"),
    [(0, PAUSES[0]), (90, timedelta(seconds=90)), (10**7, timedelta(hours=1))],
)
def test_failing_receiver_gets_a_rest_from_all_its_calls(alice, clock, asked, rest):
    queue(2, webhook=hook(alice))
    record_outcome(claim_call(), DeliveryResult("Busy.", asked_pause=timedelta(seconds=asked)))
    assert [each.due_at - clock.now for each in Delivery.objects.all()] == [rest] * 2


def test_webhook_may_be_deleted_during_its_call(alice):
    webhook = hook(alice)
    queue(2, webhook=webhook)
    claimed = claim_call()
    delete_webhook(alice, webhook.pk)
    assert not record_outcome(claimed, BUSY)
    assert not Delivery.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_racing_workers_claim_each_mail_once(arena):
    queued = queue(30, email="a@example.org")
    claimed = at_once([lambda: list(iter(claim_mail, None))] * 4)
    assert sorted(each.pk for some in claimed for each in some) == [each.pk for each in queued]


@pytest.mark.django_db(transaction=True)
def test_racing_workers_keep_to_the_limits_on_calls(alice):
    for number in range(4):
        queue(3, webhook=hook(alice, number))
    claimed = [*filter(None, at_once([claim_call] * 6)), *iter(claim_call, None)]
    assert len(claimed) == len({each.webhook_id for each in claimed}) == CALLS_A_CREATOR


@pytest.mark.django_db(transaction=True)
def test_deleting_a_webhook_does_not_fail_an_event_that_is_being_published(alice):
    webhook, published, deleted = hook(alice), threading.Event(), threading.Event()

    def is_deleter_waiting():
        if connection.vendor != "postgresql":
            return True  # SQLite's writers take turns anyway.
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    @transaction.atomic
    def publish_slowly():
        publish(Event.Kind.ROUND, "News.", "/", to=alice)
        published.set()
        wait_for(lambda: deleted.is_set() or is_deleter_waiting(), "the deletion")

    def delete():
        assert published.wait(60)
        delete_webhook(alice, webhook.pk)
        deleted.set()

    at_once([publish_slowly, delete])
    assert [model.objects.count() for model in (Event, Webhook, Delivery)] == [1, 0, 0]
