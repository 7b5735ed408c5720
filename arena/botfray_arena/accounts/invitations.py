"""Says who may sign up, and makes the links that let people in where sign-up is not open."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from botfray_arena.accounts.staff import require_staff
from botfray_arena.models import Member, SignupInvitation, SiteSettings, User

MAX_USES = 10_000
MAX_DAYS = 365


def invite(user: User, *, uses: int, days: int) -> SignupInvitation:
    """Makes an invitation that lets `uses` people sign up within `days`. Only staff may."""
    require_staff(user, "invite people")
    expires_at = timezone.now() + timedelta(days)
    return SignupInvitation.objects.create(
        code=secrets.token_urlsafe(16), made_by=user, uses_left=uses, expires_at=expires_at
    )


def list_invitations(user: User) -> QuerySet[SignupInvitation]:
    """Returns the invitations that can still be used. Only staff may see their codes."""
    require_staff(user, "see invitations")
    return open_invitations()


def open_invitations() -> QuerySet[SignupInvitation]:
    return SignupInvitation.objects.filter(uses_left__gt=0, expires_at__gt=timezone.now())


def signup_mode() -> str:
    """Returns "open", "invitation" or "closed": what staff chose, or else BOTFRAY_SIGNUP."""
    return SiteSettings.objects.values_list("signup", flat=True).first() or settings.BOTFRAY_SIGNUP


def may_sign_up(code: str) -> bool:
    """Returns whether somebody with this code, or with an empty one, may sign up now."""
    mode = signup_mode()
    if mode == "open" or _roster_places(code).exists():
        return True
    return mode == "invitation" and open_invitations().filter(code=code).exists()


def admit(user: User, code: str) -> bool:
    """Spends the code with which a user has just signed up. Returns False if they may not.

    The caller then rolls back the transaction in which it saved them.
    """
    mode = signup_mode()
    # The place is theirs from now on, so that one link cannot make a second account.
    if mode == "open" or _roster_places(code).update(user=user):
        return True
    usable = open_invitations().filter(code=code)
    return mode == "invitation" and usable.update(uses_left=F("uses_left") - 1) > 0


def _roster_places(code: str) -> QuerySet[Member]:
    return Member.objects.filter(
        code=code, status=Member.Status.INVITED, admits_sign_up=True, user=None
    )


def revoke_invitation(user: User, invitation_id: int) -> None:
    require_staff(user, "withdraw an invitation")
    SignupInvitation.objects.filter(pk=invitation_id).update(uses_left=0)
