"""Writes an event, with its notices and deliveries, in the transaction that causes it.

Nothing is sent from here. A worker sends the deliveries, so a slow receiver holds up nobody.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from botfray_arena.events.notices import settle_notices
from botfray_arena.models import (
    Account,
    Contest,
    Delivery,
    Event,
    Member,
    Notice,
    User,
    Webhook,
)

KEPT_FOR = timedelta(days=30)


@transaction.atomic
def publish(
    kind: Event.Kind,
    text: str,
    link: str,
    *,
    to: Contest | Account | User | Iterable[Account],
    subject: str = "",
    details: str = "",
    data: Mapping[str, object] | None = None,
    contest: Contest | None = None,
    sender: User | None = None,
) -> Event:
    """Tells everybody in a contest, the members of some accounts, or one user.

    With a `subject` they each get a notice, in place of any earlier one on that subject. The
    webhooks of the accounts are called. `contest` is the one that the event belongs to, where `to`
    does not say.
    """
    team = to if isinstance(to, Account) else None
    if isinstance(to, Contest):
        contest, accounts = to, Q(contest=to)
        joined = to.members.filter(status=Member.Status.JOINED).values("user")
        people = Q(pk__in=joined) | Q(pk__in=to.organisers.memberships.values("user"))
    elif isinstance(to, User):
        accounts, people = Q(user=to), Q(pk=to.pk)
    else:
        listed = [to] if isinstance(to, Account) else list(to)
        accounts, people = Q(pk__in=[each.pk for each in listed]), Q(accounts__in=listed)
    event = Event.objects.create(
        kind=kind,
        text=text,
        details=details,
        link=link,
        data=dict(data or {}),
        contest_id=contest.pk if contest else team.contest_id if team else None,
        team=team,
        sender=sender,
    )
    wishes = dict(User.objects.filter(people, is_active=True).values_list("pk", "mail_kinds"))
    if subject:
        settle_notices(subject)
        Notice.objects.bulk_create(
            Notice(user_id=user, event=event, subject=subject, text=text, link=link)
            for user in wishes
        )
    hooks = _lock_against_deletion(
        Webhook.objects.filter(account__in=Account.objects.filter(accounts))
    )
    deliveries = [Delivery(event=event, webhook=h) for h in hooks if kind in (h.kinds or [kind])]
    if settings.BOTFRAY_EMAIL_URL:
        # An address that is not confirmed may be a stranger's.
        wanted = [user for user, kinds in wishes.items() if kind in kinds]
        addresses = EmailAddress.objects.filter(user__in=wanted, primary=True, verified=True)
        deliveries += [Delivery(event=event, email=a.email, user_id=a.user_id) for a in addresses]
    Delivery.objects.bulk_create(deliveries)
    return event


def _lock_against_deletion(webhooks: QuerySet[Webhook]) -> list[Webhook]:
    """Returns the webhooks, and keeps them from being deleted until the transaction ends.

    One that went meanwhile would fail the commit, and with it a match's result. Django has no name
    for this lock, which is the only one that lets events be published side by side.
    """
    found = list(webhooks)
    if not found or connection.vendor != "postgresql":
        return found
    query = f"SELECT * FROM {Webhook._meta.db_table} WHERE id = ANY(%s) ORDER BY id FOR KEY SHARE"
    return list(Webhook.objects.raw(query, [[each.pk for each in found]]))


@transaction.atomic
def delete_webhooks(webhooks: QuerySet[Webhook]) -> None:
    """Deletes webhooks, once the events that are being published to them are written."""
    locked = webhooks.select_for_update(of=["self"]).order_by("pk").values_list("pk", flat=True)
    Webhook.objects.filter(pk__in=list(locked)).delete()


def mail_invitation(sender: User, member: Member, text: str, details: str) -> None:
    """Sends a member's link to the address on the roster, whose owner may have no account yet."""
    event = Event.objects.create(
        kind=Event.Kind.INVITATION,
        text=text,
        details=details,
        link=member.join_path,
        contest_id=member.contest_id,
        sender=sender,
    )
    event.deliveries.create(email=member.email)


def invitations_left(user: User) -> int | None:
    """Returns how many more invitations the user may have sent today, or None if any number."""
    if user.is_staff:
        return None
    since = timezone.now() - timedelta(days=1)
    sent = Event.objects.filter(sender=user, kind=Event.Kind.INVITATION, created_at__gt=since)
    return max(0, int(settings.BOTFRAY_INVITATIONS_A_DAY) - sent.count())


def cancel_notifications(user: User, about: Account | Contest) -> None:
    """Takes back what a user who has left a team or a contest has not yet seen or been sent."""
    theirs = Q(event__team=about) if isinstance(about, Account) else Q(event__contest=about)
    Notice.objects.filter(theirs, user=user).delete()
    Delivery.objects.filter(theirs, user=user, status=Delivery.Status.PENDING).delete()
    if isinstance(about, Account):
        # Their webhook would go on posting the team's events to a channel that they read.
        delete_webhooks(about.webhooks.filter(creator=user))


def delete_old_events() -> None:
    """Deletes old events with their deliveries, apart from those that are still on show."""
    old = Event.objects.filter(created_at__lt=timezone.now() - KEPT_FOR, notices=None)
    if ids := list(old.values_list("pk", flat=True)[:500]):
        Event.objects.filter(pk__in=ids).delete()
