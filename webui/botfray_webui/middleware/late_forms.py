"""Handles a form that is sent after its login has ended or changed."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from botfray_webui.middleware import Handler
from botfray_webui.requests import previous_page


def explain_late_forms(get_response: Handler) -> Handler:
    """Middleware that tells a user who was logged out that their form did nothing.

    After logging in, they return to the form's page, and not to the address that it was sent to.
    """

    def explain(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path.startswith("/api/"):
            return response
        if request.method == "POST" and is_sent_to_log_in(response) and request.user.is_anonymous:
            if "HX-Request" in request.headers:
                return render(request, "botfray/_logged_out.html")
            messages.warning(request, "You were logged out, so nothing was done. Log in first.")
            return redirect_to_login(previous_page(request) or request.get_full_path())
        if request.method == "GET" and response.status_code == 405:
            messages.warning(request, "Nothing was done. Use the button on its page again.")
            return redirect("home")
        return response

    return explain


def is_sent_to_log_in(response: HttpResponse) -> bool:
    target = urlsplit(response.get("Location", ""))
    pages = map(reverse, ("account_login", "account_reauthenticate", "admin:login"))
    return target.path in pages and "next=" in target.query


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Explains a stale CSRF token, which any login causes.

    If the form came from this site, the page offers to send it again with the new token.
    """
    entrances = map(reverse, ("account_login", "account_signup", "socialaccount_signup"))
    if request.user.is_authenticated and request.path in entrances:
        # It is a second click, and the first one has logged them in.
        return redirect("my-bots")
    own = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name != "csrfmiddlewaretoken"
    ]
    # A page cannot carry a file along, and must not carry a password.
    is_plain = not (request.FILES or any("password" in name for name, _ in fields))
    has_cookie = settings.CSRF_COOKIE_NAME in request.COOKIES
    context = {
        "can_resend": request.headers.get("Origin") in own and is_plain and has_cookie,
        "has_cookie": has_cookie,
        "fields": fields,
        "previous_page": previous_page(request),
    }
    return render(request, "botfray/late_form.html", context, status=403)
