"""Posts and deletes a contest's announcements."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from botfray.errors import BotfrayError
from botfray_arena.errors import QuotaError
from botfray_arena.events.outbox import publish
from botfray_arena.formats.config import plain_text
from botfray_arena.models import (
    Announcement,
    Contest,
    Delivery,
    Event,
    Notice,
    User,
)

MAX_ANNOUNCEMENT_LENGTH = 4_000
ANNOUNCEMENTS_A_DAY = 20


@transaction.atomic
def announce(user: User, contest: Contest, text: str) -> Announcement:
    """Posts an announcement on the contest's page, and tells every member."""
    contest.lock()
    contest.require_organiser(user)
    try:
        text = plain_text(text).strip()
    except ValueError as error:
        raise BotfrayError(f"The announcement cannot be posted: {error}.") from None
    if not 0 < len(text) <= MAX_ANNOUNCEMENT_LENGTH:
        raise BotfrayError(f"An announcement has 1 to {MAX_ANNOUNCEMENT_LENGTH:,} characters.")
    # Events are counted, since an announcement can be deleted and its mail cannot.
    today = Event.objects.filter(
        contest=contest,
        kind=Event.Kind.ANNOUNCEMENT,
        sender__isnull=False,
        created_at__gt=timezone.now() - timedelta(days=1),
    )
    if not user.is_staff and today.count() >= ANNOUNCEMENTS_A_DAY:
        raise QuotaError(f"A contest may make {ANNOUNCEMENTS_A_DAY} announcements in 24 hours.")
    posted = contest.announcements.create(author=user, text=text)
    opening = Truncator(text.partition("\n")[0].lstrip("# ")).chars(140)
    event = publish(
        Event.Kind.ANNOUNCEMENT,
        f"{contest}: {opening}",
        f"{contest.get_absolute_url()}#announcement-{posted.pk}",
        to=contest,
        subject=f"announcements of contest {contest.pk}",
        details="" if text == opening else text,
        data={"announcement": posted.pk},
        sender=user,
    )
    event.notices.filter(user=user).delete()
    return posted


@transaction.atomic
def delete_announcement(user: User, contest: Contest, announcement_id: int) -> None:
    contest.require_organiser(user)
    if contest.announcements.filter(pk=announcement_id).delete()[0]:
        events = Event.objects.filter(contest=contest, data__announcement=announcement_id)
        Notice.objects.filter(event__in=events).delete()
        Delivery.objects.filter(event__in=events, status=Delivery.Status.PENDING).delete()
