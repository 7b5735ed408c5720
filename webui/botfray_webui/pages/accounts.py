from allauth.account.views import password_reset
from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from botfray_arena.accounts.tokens import issue_token, revoke_token
from botfray_webui.pages.requests import refusals_as_messages, signed_in, site_address


class TokenForm(forms.Form):
    label = forms.CharField(max_length=60, initial="My laptop")


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, form, secret = signed_in(request), TokenForm(request.POST or None), ""
    if form.is_valid():
        with refusals_as_messages(request):
            secret = issue_token(user, form.cleaned_data["label"])
    context = {
        "form": form,
        "secret": secret,
        "site": site_address(request),
        "tokens": user.tokens.filter(revoked_at=None).order_by("-pk"),
    }
    return render(request, "botfray/tokens.html", context)


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    if not revoke_token(signed_in(request), token_id):
        raise Http404
    return redirect("tokens")


@login_required
@require_POST
def dismiss(request: HttpRequest, notice_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).notices, pk=notice_id).delete()
    return redirect("my-bots")


def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.BOTFRAY_EMAIL_URL:
        return render(request, "botfray/no_mail.html")
    response: HttpResponse = password_reset(request)
    return response
