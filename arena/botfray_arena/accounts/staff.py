"""The check for staff, the counts on their page, and whose password they may reset."""

from dataclasses import dataclass

from botfray.errors import BotfrayError
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import Entry, Match, User


@dataclass(frozen=True)
class StaffBacklog:
    """The numbers of things that wait until staff act."""

    failed_matches: int
    held_entries: int


def require_staff(user: User, action: str) -> None:
    """Raises NotAllowedError unless the user is staff. `action` completes "Only staff can"."""
    if not user.is_staff:
        raise NotAllowedError(f"Only staff can {action}.")


def staff_backlog(user: User) -> StaffBacklog:
    require_staff(user, "see this page")
    return StaffBacklog(
        failed_matches=Match.objects.filter(status=Match.Status.FAILED).count(),
        held_entries=Entry.objects.filter(held_for_staff=True).count(),
    )


def user_to_reset(staff: User, name: str) -> User:
    """Returns the user of that name, if `staff` may make a password reset link for them.

    The link gives the account to whoever holds it, so only a superuser may make one for staff.
    """
    require_staff(staff, "make a password reset link")
    user = User.objects.filter(username__iexact=name.strip(), is_active=True).first()
    if user is None:
        raise BotfrayError(f"There is no user {name!r}.")
    if user.is_staff and not staff.is_superuser:
        raise NotAllowedError("Only a superuser can reset the password of staff.")
    return user
