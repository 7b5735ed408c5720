"""Hashes passwords, and resets them by mail or by a link from staff."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from allauth.account import forms
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.hashers import Argon2PasswordHasher
from django.core.mail import get_connection
from django.db.models import F, OuterRef, Subquery
from django.http import HttpRequest

from botfray_arena.accounts.staff import user_to_reset
from botfray_arena.models import User
from botfray_webui.accounts.adapter import AccountAdapter, reaching_mail_server
from botfray_webui.accounts.forms import InSiteWords
from botfray_webui.requests import signed_in

# malloc keeps a hash's memory for the thread that made it, and each request has a new thread.
_hashing = ThreadPoolExecutor(4, "hashing")


class PasswordHasher(Argon2PasswordHasher):
    """Argon2id at the cost that OWASP recommends.

    Django's own PBKDF2 takes ten times as long, which is too slow for a class that logs in at once.
    """

    time_cost = 2
    memory_cost = 19 * 1024  # KiB
    parallelism = 1

    def encode(self, *arguments: Any, **options: Any) -> str:
        return _hashing.submit(super().encode, *arguments, **options).result()

    def verify(self, *arguments: Any, **options: Any) -> bool:
        return _hashing.submit(super().verify, *arguments, **options).result()


class ResetPasswordForm(InSiteWords, forms.ResetPasswordForm):  # type: ignore[misc]
    """Sends a reset link for the one account that owns an address, where several may claim it."""

    def clean_email(self) -> str:
        email: str = super().clean_email()
        owner = _owner_of(email)
        self.users = [owner] if owner and owner.is_active else []
        return email

    def save(self, request: HttpRequest, **options: Any) -> Any:
        if not self.users:
            # Connect anyway, so that an outage does not show whether the address is registered.
            with reaching_mail_server(), get_connection():
                pass
        return super().save(request, **options)


def _owner_of(email: str) -> User | None:
    """Returns the account that confirmed the address, or else the first to make it its main one.

    Not everybody has had the chance to confirm theirs, and they must still get back in.
    """
    claims = EmailAddress.objects.filter(email=email.lower())
    if confirmed := User.objects.filter(pk__in=claims.filter(verified=True).values("user")).first():
        return confirmed
    claim = Subquery(claims.filter(user=OuterRef("pk")).values("pk"))
    users = User.objects.filter(email__iexact=email).annotate(claim=claim)
    return users.order_by(F("claim").asc(nulls_first=True), "pk").first()


class ResetPasswordKeyForm(InSiteWords, forms.ResetPasswordKeyForm):  # type: ignore[misc]
    """Sets the new password, revokes the API tokens and lifts any lock on logging in."""

    def clean(self) -> Any:
        cleaned = super().clean()
        if not self.errors:
            # The hash is made here, because the view calls `save` inside a transaction.
            self.user.set_password(cleaned["password1"])
        return cleaned

    def save(self) -> None:
        self.user.save(update_fields=["password"])
        # Even where there was no password before, a reset is how an account is recovered.
        self.user.revoke_tokens()
        get_adapter().lift_login_lock(self.user)


def password_reset_link(request: HttpRequest, name: str) -> str:
    """Returns a link for staff to hand to that user. It works once, within three days."""
    user = user_to_reset(signed_in(request), name)
    key = f"{user_pk_to_url_str(user)}-{forms.default_token_generator.make_token(user)}"
    return AccountAdapter(request).get_reset_password_from_key_url(key)
