"""The pages on which a user chooses their mail."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from botfray_arena.events.mail_kinds import confirmed_address, read_unsubscribe_key, switch_mail
from botfray_arena.models import Account, Event
from botfray_webui.requests import signed_in


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def notifications(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if request.method == "POST":
        # Only what was changed on the page counts, so an old page undoes no later choice.
        ticked, shown = set(request.POST.getlist("kinds")), set(request.POST.getlist("shown"))
        changed = (ticked ^ shown) & set(Event.Kind.values)
        switch_mail(user, {kind: kind in ticked for kind in changed})
        messages.success(request, "Your choice of mail is saved.")
        return redirect("notifications")
    context = {
        "kinds": Event.Kind.choices,
        "has_mail": bool(settings.BOTFRAY_EMAIL_URL),
        "address": confirmed_address(user),
        "accounts": Account.objects.of(user).select_related("contest").order_by("pk"),
    }
    return render(request, "botfray/notifications.html", context)


@login_not_required
@csrf_exempt  # A mail program posts with no cookie. The key is what shows who is asking.
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, key: str) -> HttpResponse:
    """Turns mail off on a POST. A GET only asks, since mail scanners open every link."""
    owner, kind = read_unsubscribe_key(key)
    if request.method == "POST":
        kinds = Event.Kind.values if "all" in request.POST else [kind]
        switch_mail(owner, dict.fromkeys(kinds, False))
        if "List-Unsubscribe" in request.POST:
            # RFC 8058 forbids a redirect in answer to a mail program.
            return HttpResponse("That kind of mail is off.\n", content_type="text/plain")
        return redirect("unsubscribe", key)
    return render(request, "botfray/unsubscribe.html", {"owner": owner, "kind": kind})
