"""Adapts django-allauth's single sign-on: whom it lets in, and what the site keeps of them."""

import logging
import re
from hashlib import sha256
from typing import Any

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import app_settings
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from botfray_arena.accounts.invitations import admit, may_sign_up
from botfray_arena.models import User
from botfray_webui.accounts.adapter import INVITATION
from botfray_webui.accounts.recent_logins import note_login
from botfray_webui.accounts.sso.providers import (
    Provider,
    domains_admit,
    is_in_listed_domain,
    providers,
)

# On a shared computer, the next person must not find a sign-up that they can finish.
SECONDS_TO_CHOOSE_A_NAME = 15 * 60
# django-allauth's key in the session, for a login that has yet to choose a name.
PENDING = "socialaccount_sociallogin"
_STATUSES = {"cancelled": 200, "stale": 400, "domain": 403, "somebody else": 403, "failed": 502}

logger = logging.getLogger(__name__)


def problem_page(
    request: HttpRequest, problem: str, provider: Provider, state: dict[str, Any]
) -> HttpResponse:
    """Returns the page that says why a login did not go through, and offers to try it again."""
    context = {
        "problem": problem,
        "provider": provider,
        "process": state.get("process"),
        "then": state.get("next"),
    }
    return render(request, "socialaccount/problem.html", context, status=_STATUSES[problem])


def is_confirmed_here(email: str) -> bool:
    return bool(EmailAddress.objects.filter(email=email, verified=True).exists())


def verified_address(login: SocialLogin) -> str:
    """Returns the best of the addresses that the provider has verified, or an empty string."""
    verified = [each.email.lower() for each in login.email_addresses if each.verified]
    return str(max(verified, key=is_in_listed_domain, default=""))


def _refuse(request: HttpRequest, problem: str, login: SocialLogin) -> ImmediateHttpResponse:
    provider = providers()[login.account.provider]
    return ImmediateHttpResponse(problem_page(request, problem, provider, login.state))


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def list_apps(
        self, request: HttpRequest, provider: str | None = None, client_id: str | None = None
    ) -> list[SocialApp]:
        """Returns the providers of the settings. django-allauth would add any in the database."""
        return [
            SocialApp(provider=kind, **each["APP"])
            for kind, each in settings.SOCIALACCOUNT_PROVIDERS.items()
            if provider in (None, kind, each["APP"]["provider_id"])
            and client_id in (None, each["APP"]["client_id"])
        ]

    def populate_user(self, request: HttpRequest, login: SocialLogin, data: dict[str, Any]) -> User:
        """Keeps only what the site needs of the provider's answer, and suggests a user name."""
        account, server = login.account, providers()[login.account.provider].address
        # Another server may give the same id to somebody else, so the id names its server.
        account.uid = f"{server} {account.uid}"
        if len(account.uid) > app_settings.UID_MAX_LENGTH:
            account.uid = sha256(account.uid.encode()).hexdigest()
        known_as = str(data.get("username") or data.get("email") or "")
        account.extra_data = {"server": server, "known_as": known_as}
        user: User = login.user
        user.username = re.sub(r"[^A-Za-z0-9_-]+", "-", known_as.partition("@")[0]).strip("-_")[:30]
        return user

    def pre_social_login(self, request: HttpRequest, login: SocialLogin) -> None:
        # django-allauth would put both tokens in the session, which is in the database.
        login.token = None
        login.state.pop("id_token", None)
        login.state["answered_at"] = timezone.now().timestamp()
        self._check_domain(request, login)
        # This process logs nobody in. It only checks that a user is who their session says.
        if login.state.get("process") == AuthProcess.REDIRECT:
            if not (login.is_existing and login.user == request.user):
                raise _refuse(request, "somebody else", login)
            note_login(request)
            messages.success(request, "It is you. You have five minutes to make your change.")

    def _check_domain(self, request: HttpRequest, login: SocialLogin) -> None:
        if settings.BOTFRAY_SSO_DOMAINS and not is_in_listed_domain(verified_address(login)):
            raise _refuse(request, "domain", login)

    def is_open_for_signup(self, request: HttpRequest, login: SocialLogin) -> bool:
        """Returns whether they may sign up. It is asked again as they send their chosen name."""
        waited = timezone.now().timestamp() - login.state["answered_at"]
        same = SocialAccount.objects.filter(provider=login.account.provider, uid=login.account.uid)
        if waited > SECONDS_TO_CHOOSE_A_NAME or same.exists():
            raise _refuse(request, "stale", login)
        self._check_domain(request, login)
        code = request.session.get(INVITATION, "")
        return may_sign_up(code) or domains_admit()

    def save_user(self, request: HttpRequest, login: SocialLogin, form: Form) -> User:
        email, user = verified_address(login), login.user
        pending = login.serialize()
        user.username = form.cleaned_data["username"]
        # Only one account can have confirmed an address, and reset links go to that one.
        user.email = "" if is_confirmed_here(email) else email
        login.email_addresses = [
            EmailAddress(email=each, verified=True, primary=True) for each in [user.email] if each
        ]
        try:
            with transaction.atomic():
                login.save(request)
                if not (admit(user, request.session.get(INVITATION, "")) or domains_admit()):
                    raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        except IntegrityError:
            request.session[PENDING] = pending
            messages.error(request, f"Somebody has just taken the name {user}. Choose another.")
            raise ImmediateHttpResponse(redirect("socialaccount_signup")) from None
        request.session.pop(INVITATION, None)
        assert isinstance(user, User)
        return user

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> None:
        ours, state = providers()[provider.sub_id], (extra_context or {}).get("state")
        # Some providers leave the state out of a refusal, and then `error` does not tell of it.
        if request.GET.get("error") == "access_denied":
            problem = "cancelled"
        elif state is None:
            problem = "stale"
        else:
            problem = "failed"
            answer = [request.GET.get(name, "")[:200] for name in ("error", "error_description")]
            logger.warning("Could not log in through %s: %.500r", ours.address, exception or answer)
        raise ImmediateHttpResponse(problem_page(request, problem, ours, state or {}))
