"""Adds, finds, tests and deletes webhooks. Only the members of a webhook's account may.

That leaves out organisers and staff, since an address and a secret are keys to another service.
"""

import secrets
from base64 import b64encode
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError, NotFoundError, QuotaError
from botfray_arena.events.addresses import parse_target
from botfray_arena.events.mail_kinds import require_kinds
from botfray_arena.events.outbox import delete_webhooks
from botfray_arena.models import Account, Delivery, Event, User, Webhook

WEBHOOKS_AN_ACCOUNT = 5
TESTS_AN_HOUR = 20
# It is not among `Event.Kind`, since nobody can choose to get it or not.
TEST_KIND = "test"


def webhooks_of(user: User) -> QuerySet[Webhook]:
    """Returns the webhooks of the user's own account and of their teams."""
    own = Webhook.objects.filter(account__in=Account.objects.of(user))
    return own.select_related("account", "creator")


def find_webhook(user: User, webhook_id: int, *, lock: bool = False) -> Webhook:
    """Returns one of the user's webhooks. Anybody else's raises NotFoundError."""
    own = webhooks_of(user).filter(pk=webhook_id)
    if found := (own.select_for_update(no_key=True, of=["self"]) if lock else own).first():
        return found
    raise NotFoundError("You have no such webhook. It may have been deleted.")


@transaction.atomic
def add_webhook(
    user: User,
    account: Account,
    url: str,
    form: str = Webhook.Form.STANDARD,
    kinds: Collection[str] = (),
) -> Webhook:
    """Adds a webhook for these kinds of event, or for every kind if none is given."""
    try:
        account.lock()
    except Account.DoesNotExist:
        raise NotFoundError(f"There is no team {account} any more.") from None
    if not account.memberships.filter(user=user, user__deleted_at=None).exists():
        raise NotAllowedError(f"You are not a member of {account}.")
    url = url.strip()
    parse_target(url)
    require_kinds(kinds)
    if form not in Webhook.Form.values:
        raise BotfrayError(f"A webhook's form is one of: {', '.join(Webhook.Form.values)}.")
    if account.webhooks.filter(url=url).exists():
        raise BotfrayError(f"{account} has a webhook with that address already.")
    if account.webhooks.count() >= WEBHOOKS_AN_ACCOUNT:
        raise QuotaError(
            f"{account} has {WEBHOOKS_AN_ACCOUNT} webhooks, which is the limit. Delete one first."
        )
    return account.webhooks.create(
        creator=user,
        url=url,
        form=form,
        kinds=[each for each in Event.Kind.values if each in kinds],
        secret=f"whsec_{b64encode(secrets.token_bytes(32)).decode()}",
    )


def delete_webhook(user: User, webhook_id: int) -> None:
    """Deletes a webhook, with its log and the calls that still wait."""
    delete_webhooks(Webhook.objects.filter(pk=find_webhook(user, webhook_id).pk))


@transaction.atomic
def send_test(user: User, webhook_id: int) -> Delivery:
    """Queues a call that says nothing but that it is a test."""
    user.lock()
    webhook = find_webhook(user, webhook_id, lock=True)
    # Events are counted, since they outlast a webhook that is deleted.
    since = timezone.now() - timedelta(hours=1)
    sent = Event.objects.filter(kind=TEST_KIND, sender=user, created_at__gt=since)
    if sent.count() >= TESTS_AN_HOUR:
        raise QuotaError(f"You have sent {TESTS_AN_HOUR} tests in an hour, which is the limit.")
    text = "This is a test of your webhook."
    event = Event.objects.create(kind=TEST_KIND, text=text, link="/", sender=user)
    return event.deliveries.create(webhook=webhook)


def delivery_log(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.select_related("event")
