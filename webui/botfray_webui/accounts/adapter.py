"""Adapts django-allauth to this site: who may sign up, limits on logins, and account mail."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.forms import Form
from django.http import HttpRequest
from django.shortcuts import redirect, render
from django.urls import reverse

from botfray.errors import BotfrayError
from botfray_arena.accounts.invitations import admit, may_sign_up
from botfray_arena.models import Account, SignupInvitation, User
from botfray_webui.accounts.branding import site_of
from botfray_webui.accounts.recent_logins import is_login_recent, note_login
from botfray_webui.accounts.sso.providers import connected_providers
from botfray_webui.middleware.rate_limits import FAILED_LOGINS
from botfray_webui.requests import site_address

# The key of an invitation's code, in a link and in the session.
INVITATION = "invitation"

logger = logging.getLogger(__name__)


class MailError(BotfrayError):
    """The site has no mail server, or it did not take the message."""


@contextmanager
def reaching_mail_server() -> Iterator[None]:
    """Raises MailError if the site has no mail server, or if sending inside the block fails."""
    if not settings.BOTFRAY_EMAIL_URL:
        raise MailError("This site sends no mail.")
    try:
        yield
    except OSError as error:  # Refusals, timeouts and TLS errors are all of this kind.
        logger.warning("Could not send mail: %s", error)
        raise MailError("The site could not send mail just now.") from error


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_taken": "Somebody has that name. Choose another.",
        "username_blacklisted": "The site keeps that name for itself. Choose another.",
        "username_password_mismatch": "The username or the password is wrong.",
        "email_password_mismatch": "Log in with your username, not your email address.",
        "too_many_login_attempts": "That was too many wrong passwords. Try again in five minutes.",
        "enter_current_password": "That is not your password.",
        "incorrect_password": "That is not your password.",
        "duplicate_email": "Your account has that address already.",
        "max_email_addresses": "An account may have %d addresses. Remove one first.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        if INVITATION in request.GET:
            request.session[INVITATION] = request.GET[INVITATION][:100]
        return may_sign_up(request.session.get(INVITATION, ""))

    def clean_username(self, username: str, shallow: bool = False) -> str:
        super().clean_username(username, shallow)
        # Users and teams share their names, since either can own a bot.
        if not shallow and Account.objects.filter(name__iexact=username).exists():
            raise self.validation_error("username_taken")
        return username

    def save_user(self, request: HttpRequest, user: User, form: Form, commit: bool = True) -> User:
        # This hashes the password, so it comes before the transaction.
        super().save_user(request, user, form, commit=False)
        # The invitation and the name are checked again, since others may want them just now.
        try:
            with transaction.atomic():
                user.save()
                if not admit(user, request.session.get(INVITATION, "")):
                    raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        except IntegrityError:
            messages.error(request, f"Somebody has just taken the name {user}. Choose another.")
            raise ImmediateHttpResponse(redirect(request.get_full_path())) from None
        request.session.pop(INVITATION, None)
        return user

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        if FAILED_LOGINS.is_reached(request):
            raise ImmediateHttpResponse(FAILED_LOGINS.refusal(request))
        super().pre_authenticate(request, **credentials)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        FAILED_LOGINS.count(request)

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        note_login(request)

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> Any:
        if "sociallogin" in (options["signal_kwargs"] or {}):
            # There is no "Keep me logged in" to tick, and the computer may be a shared one.
            request.session.set_expiry(0)
        return super().post_login(request, user, **options)

    def reauthenticate(self, user: User, password: str) -> bool:
        if is_right := bool(super().reauthenticate(user, password)):
            note_login(self.request)
        return is_right

    def get_reauthentication_methods(self, user: User) -> Any:
        methods = super().get_reauthentication_methods(user)
        if not methods and user.is_authenticated and connected_providers(user):
            return [{"id": "provider", "url": reverse("account_reauthenticate")}]
        return methods

    def is_reauthentication_required(self, **_: Any) -> bool:
        """Returns whether the user must show who they are before changing a way to log in.

        An address can reset the password, so a browser left logged in must not add one.
        django-allauth by itself would ask for the password even straight after a login.
        """
        return not is_login_recent(self.request)

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)
        # Only this field is saved, since staff or a deletion may have changed others meanwhile.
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

    def format_email_subject(self, subject: str) -> str:
        return f"[{site_of(self.request).name}] {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        with reaching_mail_server():
            super().send_mail(
                template_prefix, email, context | {"site": site_address(self.request)}
            )

    def should_send_confirmation_mail(self, request: HttpRequest, *_: Any) -> bool:
        return bool(settings.BOTFRAY_EMAIL_URL)

    def send_confirmation_mail(self, request: HttpRequest, confirmation: Any, signup: bool) -> None:
        """Sends the link that confirms an address.

        That is stored by now, so a failure only warns.
        """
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


def invitation_link(request: HttpRequest, invitation: SignupInvitation) -> str:
    return f"{site_address(request)}{reverse('account_signup')}?{INVITATION}={invitation.code}"
