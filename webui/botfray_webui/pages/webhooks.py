"""The pages of an account's webhooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError, UsageError
from botfray_arena.accounts.teams import acting_account
from botfray_arena.errors import NotAllowedError, NotFoundError
from botfray_arena.events import webhooks
from botfray_arena.events.addresses import MAX_URL_LENGTH
from botfray_arena.events.deliveries import next_attempt_at
from botfray_arena.models import Event, Webhook
from botfray_arena.paging import page_of
from botfray_webui.requests import refusals_as_messages, signed_in


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=MAX_URL_LENGTH,
        widget=forms.URLInput(attrs={"placeholder": "https://", "autocomplete": "off"}),
        help_text="For Discord or Slack, the webhook URL that it gives you for a channel.",
    )
    form = forms.ChoiceField(choices=Webhook.Form.choices)
    kinds = forms.MultipleChoiceField(
        label="Events",
        choices=Event.Kind.choices,
        initial=Event.Kind.values,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one kind of event."},
    )


@login_required
def webhook_list(request: HttpRequest, owner: str) -> HttpResponse:
    user = signed_in(request)
    account = acting_account(user, team=owner)
    form = WebhookForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        values = form.cleaned_data
        # With every box ticked, it also gets the kinds that a later release adds.
        kinds = [] if set(values["kinds"]) == set(Event.Kind.values) else values["kinds"]
        try:
            added = webhooks.add_webhook(user, account, values["url"], values["form"], kinds)
        except (NotAllowedError, NotFoundError):
            raise
        except BotfrayError as error:
            form.add_error("url", str(error))
        else:
            messages.success(request, "The webhook is added. Send a test to try it.")
            return redirect("webhook", account.name, added.pk)
    listed = webhooks.webhooks_of(user).filter(account=account).order_by("pk")
    context = {
        "account": account,
        "form": form,
        "webhooks": [(each, _host(each), each.deliveries.order_by("pk").last()) for each in listed],
        "most": webhooks.WEBHOOKS_AN_ACCOUNT,
    }
    return render(request, "botfray/webhooks.html", context, status=400 if form.errors else 200)


def _host(shown: Webhook) -> str:
    """Returns what names a webhook on a page. The rest of its address is often a key."""
    return urlsplit(shown.url).netloc


@login_required
@require_safe
@never_cache
def webhook(request: HttpRequest, owner: str, webhook_id: int) -> HttpResponse:
    own = webhooks.webhooks_of(signed_in(request))
    shown = get_object_or_404(own, pk=webhook_id, account__name__iexact=owner)
    try:
        page = page_of(webhooks.delivery_log(shown), request.GET.get("cursor"))
    except UsageError:
        return redirect("webhook", owner, webhook_id)
    context = {
        "webhook": shown,
        "host": _host(shown),
        "log": [(each, next_attempt_at(each)) for each in page.items],
        "next": page.next,
    }
    return render(request, "botfray/webhook.html", context)


@login_required
@require_POST
def test(request: HttpRequest, owner: str, webhook_id: int) -> HttpResponse:
    user = signed_in(request)
    account = acting_account(user, team=owner)
    with _gone_as_message(request):
        name = webhooks.find_webhook(user, webhook_id).account.name
        with refusals_as_messages(request):
            webhooks.send_test(user, webhook_id)
            messages.success(request, "A test is on its way. The log shows how it went.")
        return redirect("webhook", name, webhook_id)
    return redirect("webhooks", account.name)


@login_required
@require_POST
def delete(request: HttpRequest, owner: str, webhook_id: int) -> HttpResponse:
    user = signed_in(request)
    account = acting_account(user, team=owner)
    with _gone_as_message(request):
        webhooks.delete_webhook(user, webhook_id)
        messages.success(request, "The webhook is deleted.")
    return redirect("webhooks", account.name)


@contextmanager
def _gone_as_message(request: HttpRequest) -> Iterator[None]:
    """Explains a button on the page of a webhook that a teammate has since deleted."""
    try:
        yield
    except NotFoundError as error:
        messages.error(request, str(error))
