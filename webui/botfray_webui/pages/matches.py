from datetime import date
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError
from botfray_arena.matches.queueing import queue_status, retry_matches
from botfray_arena.matches.search import (
    MOST_COUNTED,
    MatchFilters,
    MatchSearch,
    filter_choices,
    read_filters,
)
from botfray_arena.matches.search_advice import advice_on
from botfray_arena.models import Match
from botfray_webui.pages.wording import plain_reason
from botfray_webui.requests import refusals_as_messages, signed_in, visible_match

# A filter is removed together with those that may mean nothing without it.
_DEPENDENT_FILTERS = {
    "bot": ("version", "outcome", "record"),
    "owner": ("outcome",),
    "version": ("outcome",),
    "game": ("variant", "record"),
}


class FilterForm(forms.Form):
    """Shows an input for each field of MatchFilters, which also checks what is sent."""

    def __init__(self, parameters: dict[str, str]) -> None:
        super().__init__(parameters)
        self._choices = choices = filter_choices()
        for name, field in MatchFilters.model_fields.items():
            if name == "result":
                continue
            widget: forms.Widget
            if name in choices:
                widget = forms.Select(choices=[("", "—"), *choices[name].items()])
            elif field.annotation == date | None:
                widget = forms.DateInput({"type": "date"})
            elif field.annotation == int | None:
                widget = forms.NumberInput()
            else:
                widget = forms.TextInput(
                    {"placeholder": field.examples[0]} if field.examples else {}
                )
            self.fields[name] = forms.CharField(label=field.title, widget=widget, required=False)

    def chosen(self) -> list[tuple[object, object, str]]:
        """Returns each filter that is set: its label, its value, and the list without it."""
        return [
            (field.label, self._choices.get(name, {}).get(value, value), self._without(name))
            for name, field in self.fields.items()
            if (value := self.data.get(name))
        ]

    def _without(self, name: str) -> str:
        return self.address(**dict.fromkeys([name, *_DEPENDENT_FILTERS.get(name, ())], ""))

    def address(self, **changes: str) -> str:
        """Returns the address of the list with these filters, some of them changed."""
        values = {name: self.data.get(name) for name in self.fields} | changes
        query = urlencode({name: value for name, value in values.items() if value})
        return f"{reverse('matches')}?{query}".removesuffix("?")

    def describe(self, error: BotfrayError) -> str:
        """Returns a refusal of the filters, with the label of the field that it concerns."""
        if not error.key:
            return str(error)
        return f"{self.fields[str(error.key[0])].label}: {plain_reason(error.reason)}"


@require_safe
def match_list(request: HttpRequest) -> HttpResponse:
    parameters = {name: request.GET.get(name, "") for name in request.GET}
    cursor = parameters.pop("cursor", "")
    # The API keeps `result` for its callers, but the site's pages count in one way only.
    if result := parameters.pop("result", ""):
        parameters["outcome"] = parameters.get("outcome") or result
    form = FilterForm(parameters)
    context: dict[str, object] = {"form": form, "chosen": form.chosen()}
    try:
        filters = read_filters(parameters)
        search = MatchSearch(request.user, filters)
        page = search.page(cursor)
    except BotfrayError as error:
        context["problem"] = form.describe(error)
        return render(request, "botfray/matches.html", context, status=400)
    total = search.total() if cursor or page.next else len(page.items)
    context |= {"page": page, "total": total, "most": MOST_COUNTED, "filters": filters}
    if cursor:
        context["newest"] = form.address()
        context["newer"] = form.address(cursor=search.newer_cursor(cursor) or "")
    if page.next:
        context["older"] = form.address(cursor=page.next)
    if not total:
        context["advice"] = [
            (form.fields[each.key].label, each, form.address(**{each.key: each.suggestion}))
            for each in advice_on(request.user, filters)
        ]
    return render(request, "botfray/matches.html", context)


@login_required
@require_POST
def retry(request: HttpRequest, match_id: int) -> HttpResponse:
    shown = visible_match(request, match_id)
    with refusals_as_messages(request):
        if retry_matches(signed_in(request), Match.objects.filter(pk=match_id)):
            messages.success(request, f"{shown} is queued again.")
        else:
            messages.warning(request, f"Nothing was done, because {shown} is {shown.status}.")
    return redirect(shown)


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    return render(request, "botfray/queue.html", {"queue": queue_status(request.user)})
