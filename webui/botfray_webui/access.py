"""Who may sign up, and how someone who lost their password gets back in."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse

from botfray.errors import BotfrayError
from botfray_arena.accounts.invitations import open_invitations, use_invitation
from botfray_arena.errors import NotAllowedError
from botfray_arena.models import Invitation, User
from botfray_webui.pages.requests import signed_in, site_address

_CODE = "invitation"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        if settings.BOTFRAY_SIGNUP != "invitation":
            return bool(settings.BOTFRAY_SIGNUP == "open")
        if _CODE in request.GET:
            request.session[_CODE] = request.GET[_CODE][:100]
        return open_invitations().filter(code=request.session.get(_CODE, "")).exists()

    @transaction.atomic
    def save_user(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        # Checked again as it is spent, since several people may hold its last use at once.
        by_invitation = settings.BOTFRAY_SIGNUP == "invitation"
        if by_invitation and not use_invitation(request.session.pop(_CODE, "")):
            raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        return super().save_user(request, *arguments, **options)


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
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return site_address(request) + reverse("account_reset_password_from_key", kwargs=key)
