"""Who may sign up, and how someone who lost their password gets back in."""

from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.forms import Form
from django.http import HttpRequest
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from botfray.errors import BotfrayError
from botfray_arena.accounts.invitations import open_invitations, use_invitation
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import Invitation, User
from botfray_webui.mail import MailError, reaching_mail_server
from botfray_webui.pages.requests import signed_in, site_address
from botfray_webui.rate_limits import FAILED_LOGINS

# Keys in the session.
_CODE, _LOGGED_IN_AT = "invitation", "logged_in_at"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        if settings.BOTFRAY_SIGNUP != "invitation":
            return bool(settings.BOTFRAY_SIGNUP == "open")
        if _CODE in request.GET:
            request.session[_CODE] = request.GET[_CODE][:100]
        return open_invitations().filter(code=request.session.get(_CODE, "")).exists()

    def save_user(self, request: HttpRequest, user: User, form: Form, commit: bool = True) -> User:
        # This hashes the password, so it comes before the transaction.
        super().save_user(request, user, form, commit=False)
        # The invitation and the name are checked again, since others may want them just now.
        try:
            with transaction.atomic():
                by_invitation = settings.BOTFRAY_SIGNUP == "invitation"
                if by_invitation and not use_invitation(request.session.get(_CODE, "")):
                    raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
                user.save()
        except IntegrityError:
            messages.error(request, f"Somebody has just taken the name {user}. Choose another.")
            raise ImmediateHttpResponse(redirect(request.get_full_path())) from None
        request.session.pop(_CODE, None)
        return user

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        if FAILED_LOGINS.is_reached(request):
            raise ImmediateHttpResponse(FAILED_LOGINS.refusal(request))
        super().pre_authenticate(request, **credentials)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        FAILED_LOGINS.count(request)

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[_LOGGED_IN_AT] = timezone.now().timestamp()

    def is_reauthentication_required(self, **_: Any) -> bool:
        """An address can reset the password, so a browser left logged in must not add one.

        django-allauth would ask for the password even straight after a login.
        """
        seconds = timezone.now().timestamp() - self.request.session.get(_LOGGED_IN_AT, 0)
        return bool(seconds > app_settings.REAUTHENTICATION_TIMEOUT)

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)
        # Not the whole row, which staff or a deletion may have changed during the hash.
        user.save(update_fields=["password"])

    def lift_login_lock(self, user: User) -> None:
        # django-allauth lifts only the locks on a user's addresses, and people log in by name.
        self._delete_login_attempts_cached_email(self.request, username=user.username)

    def get_reset_password_from_key_url(self, key: str) -> str:
        user, _, key = key.partition("-")
        path = reverse("account_reset_password_from_key", args=[user, key])
        return site_address(self.request) + path

    def get_email_confirmation_url(self, request: HttpRequest, confirmation: Any) -> str:
        return site_address(request) + reverse("account_confirm_email", args=[confirmation.key])

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        with reaching_mail_server():
            super().send_mail(
                template_prefix, email, context | {"site": site_address(self.request)}
            )

    def should_send_confirmation_mail(self, request: HttpRequest, *_: Any) -> bool:
        return bool(settings.BOTFRAY_EMAIL_URL)

    def send_confirmation_mail(self, request: HttpRequest, confirmation: Any, signup: bool) -> None:
        """The address is stored by now, so a failure is only a warning."""
        email = confirmation.email_address.email
        try:
            super().send_confirmation_mail(request, confirmation, signup)
        except MailError as error:
            # No mail went out, so there is no need to wait before the next try.
            ratelimit.clear(request, action="confirm_email", key=email.lower())
            messages.warning(request, f"{error} {email} is saved, but not confirmed.")
        else:
            # Sign-up skips the mail if one has just gone there, and its answer must not show that.
            if not signup:
                messages.info(request, f"We have sent a link to {email}. Open it to confirm it.")


def invitation_link(request: HttpRequest, invitation: Invitation) -> str:
    return f"{site_address(request)}{reverse('account_signup')}?{_CODE}={invitation.code}"


def password_reset_link(request: HttpRequest, name: str) -> str:
    """For staff to hand over. It works once, within three days."""
    staff = signed_in(request)
    if not staff.is_staff:
        raise NotAllowedError("Only staff can make a password reset link.")
    user = User.objects.filter(username__iexact=name.strip(), is_active=True).first()
    if user is None:
        raise BotfrayError(f"There is no user {name!r}.")
    if user.is_staff and not staff.is_superuser:
        raise NotAllowedError("Only a superuser can reset the password of staff.")
    key = f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}"
    return AccountAdapter(request).get_reset_password_from_key_url(key)
