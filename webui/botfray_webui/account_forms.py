"""Our changes to django-allauth's forms."""

from typing import Any

from allauth.account import forms
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django.core.mail import get_connection
from django.db.models import F, OuterRef, Subquery
from django.http import HttpRequest

from botfray_arena.models import User
from botfray_webui.mail import reaching_mail_server


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        email: str = super().clean_email()
        owner = _owner_of(email)
        self.users = [owner] if owner and owner.is_active else []
        return email

    def save(self, request: HttpRequest, **options: Any) -> Any:
        if not self.users:
            # So that the answer does not show whether the address is registered.
            with reaching_mail_server(), get_connection():
                pass
        return super().save(request, **options)


def _owner_of(email: str) -> User | None:
    """The account that has confirmed the address, or else the first to make it its main one.

    Not everybody has had the chance to confirm theirs, and they must still get back in.
    """
    claims = EmailAddress.objects.filter(email=email.lower())
    if confirmed := User.objects.filter(pk__in=claims.filter(verified=True).values("user")).first():
        return confirmed
    claim = Subquery(claims.filter(user=OuterRef("pk")).values("pk"))
    users = User.objects.filter(email__iexact=email).annotate(claim=claim)
    return users.order_by(F("claim").asc(nulls_first=True), "pk").first()


class ResetPasswordKeyForm(forms.ResetPasswordKeyForm):  # type: ignore[misc]
    def clean(self) -> Any:
        cleaned = super().clean()
        if not self.errors:
            # Here, because the view calls `save` inside a transaction.
            self.user.set_password(cleaned["password1"])
        return cleaned

    def save(self) -> None:
        self.user.save(update_fields=["password"])
        # Even where there was no password before, a reset is how an account is recovered.
        self.user.revoke_tokens()
        get_adapter().lift_login_lock(self.user)
