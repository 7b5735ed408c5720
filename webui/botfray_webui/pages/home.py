from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.standings import standings
from botfray_arena.models import Contest, Match
from botfray_arena.site_games import offered_games
from botfray_webui.pages.leagues.ties import latest_titles
from botfray_webui.requests import site_address


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    ladders = [(game, current_ladder(game.id)) for game in offered_games()]
    newest = Match.objects.listed_for(request.user).with_players().order_by("-pk")
    context = {
        "site": site_address(request),
        "games": [(game, ladder, standings(ladder)[:5]) for game, ladder in ladders],
        "contests": Contest.objects.visible_to(request.user)
        .exclude(closes_at__lt=timezone.now())
        .order_by("-pk")[:3],
        "titles": latest_titles(request.user, 3),
        "matches": [
            *newest.filter(status=Match.Status.RUNNING)[:4],
            *newest.filter(status=Match.Status.FINISHED)[:8],
        ],
    }
    return render(request, "botfray/home.html", context)
