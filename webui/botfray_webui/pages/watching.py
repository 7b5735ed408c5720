"""A match's own page, and the parts of its replay that the viewer there loads."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from botfray import registry, wire
from botfray.replays.reader import Replay
from botfray.replays.viewing import board_for, chunk_json, closing_words, feed_json, opening_json
from botfray.results import ending_of
from botfray_arena.bots.practice import tried_version
from botfray_arena.bots.trials import why_waiting
from botfray_arena.files import read_replay
from botfray_arena.matches.privacy import error_for, journals_for
from botfray_arena.models import Build, Fixture, Match
from botfray_webui.middleware.guards import allow_own_frames
from botfray_webui.pages.leagues.ties import round_title, series_of
from botfray_webui.pages.manual import board_address, introduction
from botfray_webui.requests import visible_match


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
        context["fixture"] = fixture
        if tie := fixture.tie:
            context |= {"round": round_title(tie), "series": series_of(request.user, tie)}
    journals = context["journals"] = journals_for(request.user, shown)
    if shown.has_replay:
        replay = Replay(read_replay(shown))
        # The last event helps only where the headline could not say why the match ended.
        if not ending_of(shown.game, shown.reason):
            context["closing"] = closing_words(replay, shown.player_names)
        context["board"] = board_address(shown.game, board_for(shown.game, replay.messages))
        context["feed"] = feed_json(replay, journals) | {"attempt": shown.attempt}
    if shown.kind == Match.Kind.PRACTICE:
        return _practice_page(request, shown, context)
    if shown.status == Match.Status.RUNNING and (game := registry.find(shown.game)):
        context["board"] = board_address(game.id, game.board)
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


@require_safe
@gzip_page
@cache_control(private=True, max_age=3600)
def chunk(request: HttpRequest, match_id: int, index: int) -> HttpResponse:
    kept = Match.objects.visible_to(request.user).filter(has_replay=True)
    replay = Replay(read_replay(get_object_or_404(kept, pk=match_id)))
    if index >= replay.chunk_count:
        raise Http404
    return JsonResponse(chunk_json(replay.chunk(index)), safe=False)
