"""The pages of single sign-on, most of which wrap django-allauth's."""

import logging
from typing import Any
from urllib.parse import urlencode, urlsplit

from allauth.account import views as account_views
from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount import views as allauth_views
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialAccount, SocialApp
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedRedirect
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import is_valid_path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from botfray_arena.accounts.invitations import may_sign_up
from botfray_webui.accounts.adapter import INVITATION
from botfray_webui.accounts.recent_logins import ask_to_log_in_again, is_login_recent
from botfray_webui.accounts.sso.adapter import (
    PENDING,
    is_confirmed_here,
    problem_page,
    verified_address,
)
from botfray_webui.accounts.sso.providers import (
    Provider,
    connected_providers,
    disconnect,
    provider_of,
    providers,
)
from botfray_webui.requests import number_in, refusals_as_messages, signed_in

# django-allauth lets these through from a provider that is down, or whose answer has another shape.
_PROVIDER_ERRORS = (OSError, KeyError, ValueError, TypeError, AttributeError, DisallowedRedirect)
# What makes a provider show a page, where it would else answer at once for whoever it remembers.
_PROMPTS = {"oidc": "login", "github": "select_account"}

logger = logging.getLogger(__name__)


def _provider(provider_id: str) -> Provider:
    if provider_id not in providers():
        raise Http404
    return providers()[provider_id]


def _failure(
    request: HttpRequest, provider: Provider, error: Exception, state: dict[str, Any]
) -> HttpResponse:
    logger.warning("Could not log in through %s: %.500r", provider.address, error)
    return problem_page(request, "failed", provider, state)


def _connections_page(then: str | None) -> str:
    return reverse("socialaccount_connections") + (f"?{urlencode({'next': then})}" if then else "")


def _keep_roster_code(request: HttpRequest, then: str) -> None:
    """Lets a roster's link admit its holder, even if they chose "log in" and not "sign up"."""
    route = is_valid_path(urlsplit(then).path)
    if route and route.view_name == "join" and may_sign_up(route.kwargs["code"]):
        request.session[INVITATION] = route.kwargs["code"]


@login_not_required
@require_POST
@never_cache
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Sends the browser to the provider, to log in, to connect it, or to check who the user is.

    It answers with a page that moves on at once. After a form, the content security policy would
    block a redirect to another site, and a provider may redirect to hosts that nobody can list.
    """
    provider, then = _provider(provider_id), get_next_redirect_url(request)
    process = request.POST.get("process")
    if process not in (AuthProcess.CONNECT, AuthProcess.REDIRECT):
        process = AuthProcess.LOGIN
        if request.user.is_authenticated:  # They have logged in since, in another tab.
            return redirect(then or "my-bots")
        _keep_roster_code(request, then or "")
    elif request.user.is_anonymous:
        return redirect_to_login(then or _connections_page(None))
    elif process == AuthProcess.CONNECT and not is_login_recent(request):
        return ask_to_log_in_again(_connections_page(then))
    prompt = {} if process == AuthProcess.LOGIN else {"prompt": _PROMPTS[provider.id]}
    try:
        theirs = get_adapter().get_provider(request, provider.id)
        address = theirs.redirect(request, process, then, auth_params=prompt)["Location"]
    except _PROVIDER_ERRORS as error:
        return _failure(request, provider, error, {"process": process, "next": then})
    context = {"provider": provider, "address": address}
    response = render(request, "socialaccount/leaving.html", context)
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@require_GET
@never_cache
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Takes the provider's answer, with which it sends the browser back."""
    provider = _provider(provider_id)
    protocol = get_adapter().get_provider(request, provider.id).get_oauth2_adapter(request)
    try:
        response: HttpResponse = OAuth2CallbackView.adapter_view(protocol)(request)
    except _PROVIDER_ERRORS as error:
        return _failure(request, provider, error, {})
    return response


class _ChooseName(allauth_views.SignupView):  # type: ignore[misc]
    def get_context_data(self, **options: Any) -> dict[str, Any]:
        login = self.sociallogin
        email = verified_address(login)
        context: dict[str, Any] = super().get_context_data(**options)
        return context | {
            "provider": providers()[login.account.provider],
            "email": email,
            "is_email_taken": is_confirmed_here(email),
            "connections_page": _connections_page(login.state.get("next")),
        }


@login_not_required
@never_cache
def choose_name(request: HttpRequest) -> HttpResponse:
    """Makes the account of somebody who has come from a provider for the first time."""
    if request.user.is_authenticated:
        return redirect("my-bots")
    try:
        if PENDING in request.session:
            response: HttpResponse = _ChooseName.as_view()(request)
            return response
    except SocialApp.DoesNotExist:  # The operator has changed the provider meanwhile.
        del request.session[PENDING]
    messages.error(request, "That sign-up is out of date, so no account was made. Start again.")
    return redirect("account_login")


@login_required
@never_cache
def connections(request: HttpRequest) -> HttpResponse:
    """Lists the user's connections, and removes one."""
    user = signed_in(request)
    if (chosen := number_in(request.POST, "disconnect")) is not None:
        if not is_login_recent(request):
            return ask_to_log_in_again(request.get_full_path())
        with refusals_as_messages(request):
            disconnect(user, chosen)
            messages.success(request, "That login is disconnected.")
        return redirect(request.get_full_path())
    own = SocialAccount.objects.filter(user=user).order_by("pk")
    context = {
        "connections": [(each, provider_of(each)) for each in own],
        "then": get_next_redirect_url(request),
    }
    return render(request, "socialaccount/connections.html", context)


@login_required
@never_cache
def reauthenticate(request: HttpRequest) -> HttpResponse:
    """Asks for the password, or for a login through their provider from a user who has none."""
    user = signed_in(request)
    if user.has_usable_password() or not (theirs := connected_providers(user)):
        response: HttpResponse = account_views.reauthenticate(request)
        return response
    context = {"sso_providers": theirs, "then": get_next_redirect_url(request)}
    return render(request, "socialaccount/reauthenticate.html", context)
