from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.standings import standings
from botfray_arena.models import Match
from botfray_arena.site_games import offered_games
from botfray_webui.pages.leagues.ties import latest_titles
from botfray_webui.requests import site_address


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    ladders = [(game, current_ladder(game.id)) for game in offered_games()]
    newest = Match.objects.listed().with_players().order_by("-pk")
    context = {
        "site": site_address(request),
        "games": [(game, ladder, standings(ladder)[:5]) for game, ladder in ladders],
        "titles": latest_titles(3),
        "matches": [
            *newest.filter(status=Match.Status.RUNNING)[:4],
            *newest.filter(status=Match.Status.FINISHED)[:8],
        ],
    }
    return render(request, "botfray/home.html", context)
