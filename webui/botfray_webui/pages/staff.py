from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from botfray.errors import UsageError
from botfray_arena.accounts import invitations, site
from botfray_arena.accounts.staff import staff_backlog
from botfray_arena.events.site import USUAL_NAME
from botfray_webui.accounts.adapter import invitation_link
from botfray_webui.accounts.branding import site_of
from botfray_webui.accounts.passwords import password_reset_link
from botfray_webui.pages.shown_once import redirect_with_secret, render_with_secret
from botfray_webui.requests import number_in, refusals_as_messages, signed_in


class InvitationForm(forms.Form):
    uses = forms.IntegerField(
        label="People", initial=30, min_value=1, max_value=invitations.MAX_USES
    )
    days = forms.IntegerField(initial=14, min_value=1, max_value=invitations.MAX_DAYS)


class ResetForm(forms.Form):
    name = forms.CharField(label="User name", max_length=100)


class SiteForm(forms.Form):
    prefix = "site"

    revision = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(
        required=False,
        max_length=site.MAX_NAME_LENGTH,
        help_text=f"In the header, titles and mail. Leave it empty for “{USUAL_NAME}”.",
    )
    contact = forms.EmailField(
        label="Contact address",
        required=False,
        max_length=site.MAX_CONTACT_LENGTH,
        help_text="Everyone sees it, at the foot of each page.",
    )
    logo = forms.FileField(
        required=False,
        help_text=f"PNG, JPEG, WebP or GIF, of up to {site.LOGO_LIMITS}.",
        widget=forms.FileInput({"accept": ",".join(site.LOGO_TYPES.values())}),
    )
    remove_logo = forms.BooleanField(label="Remove the logo", label_suffix="", required=False)
    signup = forms.ChoiceField(label="Sign-up", required=False)

    def __init__(self, present: site.Site, data: Any = None, files: Any = None) -> None:
        initial = {
            "revision": present.revision,
            "name": present.own_name,
            "contact": present.contact,
            "signup": present.signup,
        }
        super().__init__(data, files, initial=initial)
        signup = self.fields["signup"]
        assert isinstance(signup, forms.ChoiceField)
        signup.choices = [
            ("", f"As BOTFRAY_SIGNUP says: {settings.BOTFRAY_SIGNUP}"),
            *((mode, mode.capitalize()) for mode in site.SIGNUP_MODES),
        ]
        if not present.logo_digest:
            del self.fields["remove_logo"]

    def changes(self) -> dict[str, Any]:
        """Returns the arguments of `change_site`. A new logo counts before a removal."""
        values = dict(self.cleaned_data)
        unless_new = b"" if values.pop("remove_logo", False) else None
        return values | {"logo": values["logo"].read() if values["logo"] else unless_new}


@login_required
@never_cache
def staff(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    backlog = staff_backlog(user)
    invite = InvitationForm(request.POST if "uses" in request.POST else None)
    reset = ResetForm(request.POST if "name" in request.POST else None)
    sent = (request.POST, request.FILES) if "site-revision" in request.POST else ()
    site_form = SiteForm(site_of(request), *sent)
    if site_form.is_valid():
        with refusals_as_messages(request):
            try:
                site.change_site(user, **site_form.changes())
                messages.success(request, "The site's settings are saved.")
            except UsageError as error:
                site_form.add_error(None, str(error))
        if not site_form.errors:
            return redirect("staff")
    if invite.is_valid():
        invitations.invite(user, **invite.cleaned_data)
        return redirect("staff")
    if (withdrawn := number_in(request.POST, "withdraw")) is not None:
        invitations.revoke_invitation(user, withdrawn)
        return redirect("staff")
    if reset.is_valid():
        with refusals_as_messages(request):
            link = password_reset_link(request, reset.cleaned_data["name"])
            return redirect_with_secret(request, link)
        return redirect("staff")
    context = {
        "signup": invitations.signup_mode(),
        "site_form": site_form,
        "invite": invite,
        "invitations": [
            (i, invitation_link(request, i)) for i in invitations.list_invitations(user)
        ],
        "reset": reset,
        "failed": backlog.failed_matches,
        "held": backlog.held_entries,
    }
    return render_with_secret(request, "botfray/staff.html", context)
