"""Sends the deliveries that are due, one for each call, with no transaction open meanwhile."""

import logging
from dataclasses import replace

from django.conf import settings

from botfray_arena.events import calls, mail
from botfray_arena.events.deliveries import DeliveryResult, claim_call, claim_mail, record_outcome
from botfray_arena.events.mail_kinds import confirmed_address
from botfray_arena.events.payloads import body_of, signed_headers
from botfray_arena.events.webhooks import TEST_KIND
from botfray_arena.models import Delivery

logger = logging.getLogger(__name__)


def send_next_mail() -> bool:
    """Sends one mail. Returns False if none is due."""
    # With no mail server, Django would drop the mail and call it sent.
    delivery = claim_mail() if settings.BOTFRAY_EMAIL_URL else None
    if delivery is None:
        return False
    if not _is_still_wanted(delivery):
        outcome = DeliveryResult(
            "Its user no longer wants it, or not at that address.", is_final=True
        )
    elif not (outcome := mail.send(mail.compose(delivery))).is_sent:
        logger.warning("Mail %s, attempt %s: %s", delivery.pk, delivery.attempt, outcome.words)
    record_outcome(delivery, outcome)
    return True


def _is_still_wanted(delivery: Delivery) -> bool:
    if (user := delivery.user) is None:
        return True
    is_wanted = user.is_active and delivery.event.kind in user.mail_kinds
    return is_wanted and confirmed_address(user) == delivery.email


def call_next_webhook() -> bool:
    """Makes one call to a webhook. Returns False if none is due."""
    if (delivery := claim_call()) is None:
        return False
    webhook = delivery.webhook
    assert webhook is not None
    if webhook.creator.is_active:
        body = body_of(webhook, delivery.event)
        outcome = calls.post(webhook.url, body, signed_headers(webhook, delivery, body))
    else:
        outcome = DeliveryResult("The user who added this webhook is suspended.", is_final=True)
    if delivery.event.kind == TEST_KIND:
        outcome = replace(outcome, is_final=True)  # Whoever sent it is waiting for a verdict.
    record_outcome(delivery, outcome)
    return True
