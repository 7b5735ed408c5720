from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from botfray_arena.accounts import invitations
from botfray_arena.accounts.staff import staff_backlog
from botfray_webui.accounts.adapter import invitation_link
from botfray_webui.accounts.passwords import password_reset_link
from botfray_webui.pages.shown_once import redirect_with_secret, render_with_secret
from botfray_webui.requests import refusals_as_messages, signed_in


class InvitationForm(forms.Form):
    uses = forms.IntegerField(
        label="People", initial=30, min_value=1, max_value=invitations.MAX_USES
    )
    days = forms.IntegerField(initial=14, min_value=1, max_value=invitations.MAX_DAYS)


class ResetForm(forms.Form):
    name = forms.CharField(label="User name", max_length=100)


@login_required
@never_cache
def staff(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    backlog = staff_backlog(user)
    invite = InvitationForm(request.POST if "uses" in request.POST else None)
    reset = ResetForm(request.POST if "name" in request.POST else None)
    if invite.is_valid():
        invitations.invite(user, **invite.cleaned_data)
        return redirect("staff")
    if (withdrawn := request.POST.get("withdraw", "")[:18]).isdecimal():
        invitations.withdraw_invitation(user, int(withdrawn))
        return redirect("staff")
    if reset.is_valid():
        with refusals_as_messages(request):
            link = password_reset_link(request, reset.cleaned_data["name"])
            return redirect_with_secret(request, link)
        return redirect("staff")
    context = {
        "signup": settings.BOTFRAY_SIGNUP,
        "invite": invite,
        "invitations": [
            (i, invitation_link(request, i)) for i in invitations.list_invitations(user)
        ],
        "reset": reset,
        "failed": backlog.failed_matches,
        "held": backlog.held_entries,
    }
    return render_with_secret(request, "botfray/staff.html", context)
