"""Writes an event as the body of a call, in each form of webhook, and signs it."""

import json
import re
from collections.abc import Callable
from hashlib import sha256

import standardwebhooks
from django.utils import timezone

from botfray_arena.events.site import absolute_url
from botfray_arena.models import Delivery, Event, Webhook

DISCORD_LENGTH = 2000
SLACK_LENGTH = 4000
_DISCORD_NO_PREVIEWS = 4
_DISCORD_MARKUP = re.compile(r"[\\*_~`|<>\[\]#+\-.:]")
# A space of no width keeps "@everyone" from being a mention, in look-alike services too.
_MENTION = {"@": "@\u200b"}
_SLACK_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"} | _MENTION)


def message_id(delivery: Delivery) -> str:
    """Returns an id that every attempt shares, and that shows nothing of the site's traffic."""
    seed = f"{delivery.pk} {delivery.event.created_at.timestamp()}"
    return f"msg_{sha256(seed.encode()).hexdigest()[:32]}"


def signed_headers(webhook: Webhook, delivery: Delivery, body: str) -> dict[str, str]:
    """Returns the headers of Standard Webhooks, for an attempt that is made now."""
    name, now = message_id(delivery), timezone.now()
    return {
        "webhook-id": name,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(name, now, body),
    }


def body_of(webhook: Webhook, event: Event) -> str:
    url = absolute_url(event.link)
    words = "\n".join(filter(None, [event.text, event.details]))
    payload: dict[str, object]
    if webhook.form == Webhook.Form.DISCORD:
        payload = {
            "content": _fitted(words, _for_discord, f"\n<{url}>", DISCORD_LENGTH),
            "allowed_mentions": {"parse": []},
            "flags": _DISCORD_NO_PREVIEWS,
        }
    elif webhook.form == Webhook.Form.SLACK:
        payload = {
            "text": _fitted(words, _for_slack, f"\n{url}", SLACK_LENGTH),
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
        }
    else:
        common = {
            "text": event.text,
            "details": event.details,
            "url": url,
            "account": webhook.account.name,
            "contest": event.contest.slug if event.contest else None,
        }
        when = event.created_at.isoformat()
        payload = {"type": event.kind, "timestamp": when, "data": event.data | common}
    return json.dumps(payload)


def _for_discord(character: str) -> str:
    if _DISCORD_MARKUP.match(character):
        return f"\\{character}"
    return _MENTION.get(character, character)


def _for_slack(character: str) -> str:
    return character.translate(_SLACK_ESCAPES)


def _fitted(words: str, escape: Callable[[str], str], ending: str, most: int) -> str:
    """Escapes the words, and cuts them between escapes so that they fit with their ending."""
    room, kept = most - _length(f"…{ending}"), []
    for piece in map(escape, words):
        room -= _length(piece)
        if room < 0:
            kept.append("…")
            break
        kept.append(piece)
    return "".join(kept) + ending


def _length(text: str) -> int:
    """Counts as JavaScript does, to which most emoji are two characters."""
    return len(text.encode("utf-16-le")) // 2
