"""Makes the users who do not sign up, such as the house, and locks a user's row."""

from django.core.exceptions import ValidationError
from django.db import transaction

from botfray.errors import UsageError
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import Account, User
from botfray_arena.models.accounts import HOUSE, NAME_VALIDATORS


def house_user() -> User:
    """Returns the user who owns the house bots. Nobody can log in as it."""
    return User.objects.get_or_create(username=HOUSE, defaults={"is_active": False})[0]


@transaction.atomic
def ensure_user(name: str, *, staff: bool = False) -> User:
    """Returns the user of that name, made with no password if need be. It never demotes staff."""
    try:
        for validate in NAME_VALIDATORS:
            validate(name)
    except ValidationError as error:
        raise UsageError(error.messages[0]) from None
    if name.lower() == HOUSE:
        raise UsageError(f"The name {HOUSE} belongs to the house bots.")
    if Account.objects.filter(name__iexact=name, user=None).exists():
        raise UsageError(f"The name {name} belongs to a team.")
    user = User.objects.filter(username__iexact=name).first() or User.objects.create_user(name)
    if staff:
        user.is_staff = user.is_superuser = True
        user.save(update_fields=["is_staff", "is_superuser"])
    return user


def lock_undeleted(user: User) -> None:
    """Locks the user's row, and raises if the account was deleted since the request began."""
    user.lock()
    if User.objects.filter(pk=user.pk).exclude(deleted_at=None).exists():
        raise NotAllowedError("Your account was deleted.")
