from dataclasses import asdict
from datetime import date

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from botfray import registry, wire
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.replays.viewing import board_for, chunk_json, closing_words, match_json, opening_json
from botfray_arena.bots.practice import tried_version
from botfray_arena.bots.trials import why_waiting
from botfray_arena.files import read_replay
from botfray_arena.matches.privacy import error_for, journals_for
from botfray_arena.matches.queueing import queue_status, retry_matches
from botfray_arena.matches.search import MatchFilters, filter_choices, find_matches, read_filters
from botfray_arena.models import Build, Fixture, Match
from botfray_webui.middleware.guards import allow_own_frames
from botfray_webui.pages.leagues.ties import round_title
from botfray_webui.pages.manual import introduction
from botfray_webui.pages.wording import plain_reason
from botfray_webui.requests import refusals_as_messages, signed_in, visible_match


class FilterForm(forms.Form):
    """Shows an input for each field of MatchFilters, which also checks what is sent."""

    def __init__(self, parameters: QueryDict) -> None:
        super().__init__(parameters)
        choices = filter_choices()
        for name, field in MatchFilters.model_fields.items():
            widget: forms.Widget
            if name in choices:
                widget = forms.Select(choices=[("", "---------"), *choices[name].items()])
            elif field.annotation == date | None:
                widget = forms.DateInput({"type": "date"})
            elif field.annotation == int | None:
                widget = forms.NumberInput()
            else:
                widget = forms.TextInput(
                    {"placeholder": field.examples[0]} if field.examples else {}
                )
            self.fields[name] = forms.CharField(label=field.title, widget=widget, required=False)

    def describe(self, error: BotfrayError) -> str:
        """Returns a refusal of the filters, with the label of the field that it concerns."""
        if not error.key:
            return str(error)
        return f"{self.fields[str(error.key[0])].label}: {plain_reason(error.reason)}"


@require_safe
def match_list(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    context: dict[str, object] = {"form": form}
    try:
        context["page"] = find_matches(
            request.user, read_filters(request.GET.dict()), request.GET.get("cursor")
        )
    except BotfrayError as error:
        context["problem"] = form.describe(error)
        return render(request, "botfray/matches.html", context, status=400)
    return render(request, "botfray/matches.html", context)


@require_safe
def match(request: HttpRequest, match_id: int) -> HttpResponse:
    shown = visible_match(request, match_id)
    context: dict[str, object] = {
        "match": shown,
        "introduction": introduction(shown.game),
        "error": error_for(request.user, shown),
        "may_retry": request.user.is_staff
        or (shown.contest and shown.contest.is_run_by(request.user)),
    }
    if fixture := Fixture.objects.filter(match=shown).select_related("season__league").first():
        context |= {"fixture": fixture, "round": fixture.tie and round_title(fixture.tie)}
    journals = context["journals"] = journals_for(request.user, shown)
    if shown.has_replay:
        replay = Replay(read_replay(shown))
        context["closing"] = closing_words(replay, [str(s.version.bot) for s in shown.seats.all()])
        context["has_board"] = board_for(shown.game, replay.messages)
        context["feed"] = {
            "match": match_json(replay),
            "journals": {seat: asdict(journal) for seat, journal in journals.items()},
        }
    if shown.kind == Match.Kind.PRACTICE:
        return _practice_page(request, shown, context)
    if shown.status == Match.Status.RUNNING and (game := registry.find(shown.game)):
        context["has_board"] = game.board
        players = [str(seat.version) for seat in shown.seats.all()]
        context["feed"] = {
            "match": opening_json(wire.setup_message(shown.setup()), players, game.messages),
            "live": f"/api/v1/matches/{shown.pk}/live",
        }
    return render(request, "botfray/match.html", context)


def _practice_page(request: HttpRequest, shown: Match, context: dict[str, object]) -> HttpResponse:
    version = tried_version(shown)
    seats = [seat for seat in shown.seats.all() if seat.version == version]
    context |= {
        "seat": next((seat for seat in seats if seat.fault), seats[0]),
        "own_seats": [seat.number for seat in seats],
        "build": Build.objects.filter(version=version).first(),
        "waiting_for": why_waiting(version, [shown]) if shown.status == Match.Status.QUEUED else "",
    }
    return allow_own_frames(render(request, "botfray/practice.html", context))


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
@gzip_page
@cache_control(private=True, max_age=3600)
def chunk(request: HttpRequest, match_id: int, index: int) -> HttpResponse:
    kept = Match.objects.visible_to(request.user).filter(has_replay=True)
    replay = Replay(read_replay(get_object_or_404(kept, pk=match_id)))
    if index >= replay.chunk_count:
        raise Http404
    return JsonResponse(chunk_json(replay.chunk(index)), safe=False)


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    return render(request, "botfray/queue.html", {"queue": queue_status(request.user)})
