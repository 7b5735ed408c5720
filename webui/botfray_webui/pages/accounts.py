from allauth.account import views as allauth_views
from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import get_conditional_response
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError
from botfray_arena.account_deletion import delete_account
from botfray_arena.accounts.site import site_logo
from botfray_arena.accounts.tokens import issue_token, revoke_token
from botfray_arena.events.notices import dismiss_notice, dismiss_notices
from botfray_webui.accounts.adapter import MailError
from botfray_webui.accounts.branding import site_of
from botfray_webui.accounts.recent_logins import ask_to_log_in_again, is_login_recent
from botfray_webui.accounts.sso.providers import connected_providers
from botfray_webui.pages.shown_once import redirect_with_secret, render_with_secret
from botfray_webui.requests import (
    previous_page,
    refusals_as_messages,
    signed_in,
    site_address,
)


class TokenForm(forms.Form):
    label = forms.CharField(max_length=60, initial="My laptop")


class DeletionForm(forms.Form):
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def confirm(self, request: HttpRequest) -> None:
        name, password = signed_in(request).username, self.cleaned_data["password"]
        # Through the adapter, so that wrong guesses lock the account as at the login page.
        if not get_adapter().authenticate(request, username=name, password=password):
            raise forms.ValidationError({"password": "That is not your password."})


class DeletionByNameForm(forms.Form):
    """Stands in for DeletionForm where the user has no password."""

    username = forms.CharField(
        label="Your username, to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )

    def confirm(self, request: HttpRequest) -> None:
        if self.cleaned_data["username"].lower() != signed_in(request).username.lower():
            raise forms.ValidationError({"username": "That is not your username."})


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), TokenForm(request.POST or None)
    if form.is_valid():
        with refusals_as_messages(request):
            return redirect_with_secret(request, issue_token(user, form.cleaned_data["label"]))
        return redirect("tokens")
    context = {
        "form": form,
        "site": site_address(request),
        "tokens": user.tokens.filter(revoked_at=None).order_by("-pk"),
    }
    return render_with_secret(request, "botfray/tokens.html", context)


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(signed_in(request).tokens, pk=token_id)
    revoke_token(token.user, token_id)
    messages.success(request, f"The token {token} is revoked.")
    return redirect("tokens")


@login_required
@require_POST
def dismiss(request: HttpRequest, notice_id: int) -> HttpResponse:
    # A notice that is gone already was dismissed in another tab, which is no error.
    dismiss_notice(signed_in(request), notice_id)
    return redirect(previous_page(request) or "my-bots")


@login_required
@require_POST
def dismiss_all(request: HttpRequest, last_id: int) -> HttpResponse:
    dismiss_notices(signed_in(request), last_id)
    return redirect(previous_page(request) or "my-bots")


@login_not_required
@require_safe
def logo(request: HttpRequest) -> HttpResponse:
    """Serves the site's logo. Pages put its digest in the address, so a browser may keep it."""
    found = site_logo()
    is_named = request.GET.get("v") == found.digest
    headers = {
        "Cache-Control": "public, max-age=31536000, immutable" if is_named else "no-cache",
        "ETag": f'"{found.digest}"',
    }
    response = HttpResponse(found.content, found.media_type, headers=headers)
    return get_conditional_response(request, headers["ETag"], response=response) or response


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.BOTFRAY_EMAIL_URL:
        return render(request, "botfray/no_mail.html")
    try:
        response: HttpResponse = allauth_views.password_reset(request)
    except MailError as error:
        staff = f"its staff ({contact})" if (contact := site_of(request).contact) else "its staff"
        messages.error(request, f"{error} Try again later, or ask {staff} for a reset link.")
        return redirect("account_reset_password")
    return response


@login_required
def email_addresses(request: HttpRequest) -> HttpResponse:
    email = request.POST.get("email", "").lower()
    own = EmailAddress.objects.filter(user=request.user, email=email)
    if settings.BOTFRAY_EMAIL_URL and own.filter(verified=False).exists():
        # Reset links go to the main address, so it must not be somebody else's.
        if "action_primary" in request.POST:
            messages.error(request, f"Confirm {email} first, by the link that was sent to it.")
            return redirect("account_email")
        if "action_send" in request.POST and not ratelimit.consume(
            request, action="confirm_email", key=email, dry_run=True
        ):
            messages.error(request, f"{email} has had several links. Try again in ten minutes.")
            return redirect("account_email")
    response: HttpResponse = allauth_views.email(request)
    return response


@login_required
@sensitive_post_parameters()
def delete(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    has_password = user.has_usable_password()
    if not (has_password or is_login_recent(request)) and connected_providers(user):
        return ask_to_log_in_again(request.path)
    form = (DeletionForm if has_password else DeletionByNameForm)(request.POST or None)
    if form.is_valid():
        try:
            form.confirm(request)
            delete_account(user)
        except forms.ValidationError as error:
            form.add_error(None, error)
        except BotfrayError as error:
            form.add_error(None, str(error))
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    status = 400 if form.errors else 200
    return render(request, "botfray/delete_account.html", {"form": form}, status=status)
