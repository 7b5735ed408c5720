from dataclasses import asdict

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from botfray import wire
from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.viewer.closing import closing_words
from botfray.viewer.feed import chunk_json, match_json, opening_json
from botfray_arena.files import read_replay
from botfray_arena.matches.privacy import journals_for
from botfray_arena.matches.queueing import retry_matches
from botfray_arena.models import Fixture, Match
from botfray_webui.match_filter import filter_form, find_matches
from botfray_webui.pages.leagues.round_names import round_title
from botfray_webui.pages.manual import introduction
from botfray_webui.pages.requests import refusals_as_messages, signed_in


@require_safe
def match_list(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"form": filter_form(request.GET)}
    try:
        context["page"] = find_matches(request.GET, request.GET.get("cursor"))
    except BotfrayError as error:
        return render(request, "botfray/matches.html", context | {"problem": error}, status=400)
    return render(request, "botfray/matches.html", context)


@require_safe
def match(request: HttpRequest, match_id: int) -> HttpResponse:
    shown = get_object_or_404(Match.objects.with_players(), pk=match_id)
    context: dict[str, object] = {"match": shown, "introduction": introduction(shown.game)}
    if fixture := Fixture.objects.filter(match=shown).select_related("season__league").first():
        context |= {"fixture": fixture, "round": fixture.tie and round_title(fixture.tie)}
    journals = context["journals"] = journals_for(request.user, shown)
    if shown.has_replay:
        replay = Replay(read_replay(shown))
        context["closing"] = closing_words(replay, [str(s.version.bot) for s in shown.seats.all()])
        context["feed"] = {
            "match": match_json(replay),
            "journals": {seat: asdict(journal) for seat, journal in journals.items()},
        }
    elif shown.status == Match.Status.RUNNING:
        players = [str(seat.version) for seat in shown.seats.all()]
        context["feed"] = {
            "match": opening_json(wire.setup_message(shown.setup()), players),
            "live": f"/api/v1/matches/{shown.pk}/live",
        }
    return render(request, "botfray/match.html", context)


@login_required
@require_POST
def retry(request: HttpRequest, match_id: int) -> HttpResponse:
    shown = get_object_or_404(Match, pk=match_id)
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
    replay = Replay(read_replay(get_object_or_404(Match, pk=match_id, has_replay=True)))
    if index >= replay.chunk_count:
        raise Http404
    return JsonResponse(chunk_json(replay.chunk(index)), safe=False)
