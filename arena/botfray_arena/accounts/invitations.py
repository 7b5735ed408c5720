"""Links that let people sign up where sign-up is by invitation."""

import secrets
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from botfray_arena.accounts.staff import require_staff
from botfray_arena.models import Invitation, User

MAX_USES = 10_000
MAX_DAYS = 365


def invite(user: User, *, uses: int, days: int) -> Invitation:
    """Makes an invitation that lets `uses` people sign up within `days`. Only staff may."""
    require_staff(user, "invite people")
    expires_at = timezone.now() + timedelta(days)
    return Invitation.objects.create(
        code=secrets.token_urlsafe(16), made_by=user, uses_left=uses, expires_at=expires_at
    )


def list_invitations(user: User) -> QuerySet[Invitation]:
    """Returns the invitations that can still be used. Only staff may see their codes."""
    require_staff(user, "see invitations")
    return open_invitations()


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(uses_left__gt=0, expires_at__gt=timezone.now())


def use_invitation(code: str) -> bool:
    """Spends one use of an invitation. Returns False if it is unknown, expired or used up."""
    return open_invitations().filter(code=code).update(uses_left=F("uses_left") - 1) > 0


def withdraw_invitation(user: User, invitation_id: int) -> None:
    require_staff(user, "withdraw an invitation")
    Invitation.objects.filter(pk=invitation_id).update(uses_left=0)
