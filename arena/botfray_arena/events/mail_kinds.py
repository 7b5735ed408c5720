"""Which kinds of event a user gets by mail, and the links that turn one off with no login."""

from collections.abc import Iterable, Mapping

from allauth.account.models import EmailAddress
from django.core import signing
from django.db import transaction

from botfray.errors import BotfrayError
from botfray_arena.errors import NotFoundError
from botfray_arena.models import Event, User

_SALT = "botfray.unsubscribe"


def require_kinds(kinds: Iterable[str]) -> None:
    for kind in kinds:
        if kind not in Event.Kind.values:
            known = ", ".join(Event.Kind.values)
            raise BotfrayError(f"There is no kind of event {kind[:40]!r}. The kinds are: {known}.")


def confirmed_address(user: User) -> str:
    """Returns the address to which the user's mail goes, or "" if they have confirmed none."""
    found = EmailAddress.objects.filter(user=user, primary=True, verified=True).first()
    return found.email if found else ""


@transaction.atomic
def switch_mail(user: User, changes: Mapping[str, bool]) -> None:
    """Turns these kinds of mail on or off, and leaves the others as they are."""
    require_kinds(changes)
    user.lock()
    user.refresh_from_db(fields=["mail_kinds"])
    user.mail_kinds = [k for k in Event.Kind.values if changes.get(k, k in user.mail_kinds)]
    user.save(update_fields=["mail_kinds"])


def unsubscribe_key(user: User, kind: str) -> str:
    """Returns a key that can do nothing but turn the user's mail off, and so never expires."""
    return signing.Signer(salt=_SALT, sep="~").sign(f"{user.pk}-{kind}")


def read_unsubscribe_key(key: str) -> tuple[User, Event.Kind]:
    """Returns the user and the kind of mail that a key is for, or raises NotFoundError."""
    try:
        pk, _, kind = signing.Signer(salt=_SALT, sep="~").unsign(key).partition("-")
        return User.objects.get(pk=pk, deleted_at=None), Event.Kind(kind)
    except (signing.BadSignature, User.DoesNotExist):
        raise NotFoundError(
            "That link is incomplete, or its account was deleted. Copy all of it from the mail, "
            "or log in and open Notifications."
        ) from None
