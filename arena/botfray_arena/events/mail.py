"""Writes an event as a plain-text mail, and hands it to the site's mail server."""

import smtplib
from contextlib import closing
from urllib.parse import urlsplit

from django.core.mail import EmailMessage, get_connection
from django.utils.text import Truncator

from botfray_arena.events.deliveries import DeliveryResult
from botfray_arena.events.mail_kinds import unsubscribe_key
from botfray_arena.events.payloads import message_id
from botfray_arena.events.site import absolute_url, site_name
from botfray_arena.events.time_limit import Watch, run_with_deadline
from botfray_arena.models import Delivery

MAIL_SECONDS = 40.0
_SUBJECT_LENGTH = 160


def compose(delivery: Delivery) -> EmailMessage:
    event, site = delivery.event, site_name()
    headers = {
        # With the same id on every attempt, a mailbox can drop a mail that came twice.
        "Message-ID": f"<{message_id(delivery)}@{urlsplit(absolute_url('')).hostname}>",
        "Auto-Submitted": "auto-generated",
    }
    if delivery.user:
        # The paths are spelled out, since reversing them would load the whole site into a worker.
        key = unsubscribe_key(delivery.user, event.kind)
        stop = absolute_url(f"/notifications/unsubscribe/{key}/")
        headers["List-Unsubscribe"] = f"<{stop}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
        footer = (
            f"{site} sent this to its user {delivery.user}.\n"
            f"Choose which mail you get: {absolute_url('/notifications/')}\n"
            f"Stop mail of this kind: {stop}"
        )
    else:
        footer = (
            f"{site} sent this because an organiser put your address on a roster.\n"
            "If you did not expect it, you need do nothing."
        )
    parts = [event.text, event.details, absolute_url(event.link), f"-- \n{footer}\n"]
    subject, body = _subject(f"[{site}] {event.text}"), "\n\n".join(filter(None, parts))
    return EmailMessage(subject, body, to=[delivery.email], headers=headers)


def _subject(text: str) -> str:
    """Returns one short line, with nothing that a mail program would decode or obey."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return Truncator(" ".join(printable.split()).replace("=?", "= ?")).chars(_SUBJECT_LENGTH)


def send(message: EmailMessage) -> DeliveryResult:
    """Sends a mail, and says how that went."""
    try:
        run_with_deadline(MAIL_SECONDS, lambda watch: _talk(message, watch))
    except smtplib.SMTPRecipientsRefused as error:
        return _refusal(min(code for code, _ in error.recipients.values()), "the address")
    except smtplib.SMTPDataError as error:
        return _refusal(error.smtp_code, "the mail")
    except TimeoutError:
        return DeliveryResult("The mail server did not answer in time.")
    except OSError as error:
        # This includes a wrong password, which the operator may yet correct.
        return DeliveryResult(f"The mail server could not be used: {error!r}"[:200])
    except ValueError:
        return DeliveryResult("The sender's or the receiver's address is malformed.", is_final=True)
    return DeliveryResult("The mail server took it.", is_sent=True)


def _talk(message: EmailMessage, watch: Watch) -> None:
    with closing(get_connection()) as backend:
        backend.open()
        if smtp := getattr(backend, "connection", None):
            watch(smtp.sock)
        backend.send_messages([message])


def _refusal(code: int, what: str) -> DeliveryResult:
    return DeliveryResult(f"The mail server refused {what}, with {code}.", is_final=code >= 500)
