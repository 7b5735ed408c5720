"""The API of webhooks. Each is seen and changed only by the members of its account."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from botfray_arena.accounts.teams import acting_account
from botfray_arena.events import webhooks
from botfray_arena.events.addresses import MAX_URL_LENGTH
from botfray_arena.events.deliveries import next_attempt_at
from botfray_arena.events.payloads import message_id
from botfray_arena.models import Delivery, Event, Webhook
from botfray_arena.paging import page_of
from botfray_webui.api.callers import TOKEN
from botfray_webui.api.lists import Listing, Paging, listing
from botfray_webui.api.openapi import Inline
from botfray_webui.requests import signed_in

router = Router(tags=["notifications"], auth=TOKEN)


class WebhookIn(Schema):
    url: str = Field(max_length=MAX_URL_LENGTH)
    owner: str = Field("", max_length=100, description="One of your teams. By default, yourself.")
    form: Inline[Webhook.Form] = Webhook.Form.STANDARD
    kinds: list[Inline[Event.Kind]] = Field([], description="Empty for every kind of event.")


class WebhookOut(Schema):
    id: int
    owner: str = Field(alias="account.name")
    creator: str = Field(alias="creator.username")
    url: str
    form: Inline[Webhook.Form]
    kinds: list[str]
    secret: str = Field(description="The key with which its calls are signed.")
    created_at: datetime


class DeliveryOut(Schema):
    id: str = Field(description="The call's `webhook-id` header.")
    type: str = Field(description="The kind of event, or `test`.")
    text: str
    created_at: datetime
    status: Inline[Delivery.Status]
    attempts: int
    tried_at: datetime | None
    outcome: str = Field(description="Of the last attempt.")
    next_attempt_at: datetime | None


def _delivery(delivery: Delivery) -> DeliveryOut:
    return DeliveryOut(
        id=message_id(delivery),
        type=delivery.event.kind,
        text=delivery.event.text,
        created_at=delivery.event.created_at,
        status=Delivery.Status(delivery.status),
        attempts=delivery.attempt,
        tried_at=delivery.tried_at,
        outcome=delivery.outcome,
        next_attempt_at=next_attempt_at(delivery),
    )


@router.get("webhooks", response=Listing[WebhookOut])
def list_webhooks(request: HttpRequest, paging: Query[Paging]) -> object:
    """Lists your own webhooks and those of your teams."""
    return page_of(webhooks.webhooks_of(signed_in(request)), paging.cursor, paging.limit)


@router.post("webhooks", response={201: WebhookOut})
def add_webhook(request: HttpRequest, payload: WebhookIn) -> object:
    user = signed_in(request)
    account = acting_account(user, team=payload.owner)
    added = webhooks.add_webhook(user, account, payload.url, payload.form, payload.kinds)
    return Status(201, added)


@router.get("webhooks/{int:webhook_id}", response=WebhookOut)
def get_webhook(request: HttpRequest, webhook_id: int) -> Webhook:
    return webhooks.find_webhook(signed_in(request), webhook_id)


@router.delete("webhooks/{int:webhook_id}", response={204: None})
def delete_webhook(request: HttpRequest, webhook_id: int) -> object:
    webhooks.delete_webhook(signed_in(request), webhook_id)
    return Status(204, None)


@router.post("webhooks/{int:webhook_id}/test", response={202: DeliveryOut})
def test_webhook(request: HttpRequest, webhook_id: int) -> object:
    """Queues a test, which is tried once. The deliveries show how it went."""
    return Status(202, _delivery(webhooks.send_test(signed_in(request), webhook_id)))


@router.get("webhooks/{int:webhook_id}/deliveries", response=Listing[DeliveryOut])
def list_deliveries(request: HttpRequest, webhook_id: int, paging: Query[Paging]) -> object:
    """Lists a webhook's calls, from the newest."""
    log = webhooks.delivery_log(webhooks.find_webhook(signed_in(request), webhook_id))
    return listing(log, paging, _delivery)
