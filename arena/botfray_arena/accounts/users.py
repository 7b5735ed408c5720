"""Users that are made by the operator, not by signing up."""

from django.core.exceptions import ValidationError
from django.db import transaction

from botfray.errors import UsageError
from botfray_arena.models import User
from botfray_arena.models.accounts import HOUSE, NAME_VALIDATORS


def house_user() -> User:
    return User.objects.get_or_create(username=HOUSE, defaults={"is_active": False})[0]


@transaction.atomic
def ensure_user(name: str, *, staff: bool = False) -> User:
    """Makes the user, with no password, unless it exists. Never takes staff rights away."""
    try:
        for validate in NAME_VALIDATORS:
            validate(name)
    except ValidationError as error:
        raise UsageError(error.messages[0]) from None
    if name.lower() == HOUSE:
        raise UsageError(f"The name {HOUSE} belongs to the house bots.")
    user = User.objects.filter(username__iexact=name).first() or User.objects.create_user(name)
    if staff:
        user.is_staff = user.is_superuser = True
        user.save(update_fields=["is_staff", "is_superuser"])
    return user
