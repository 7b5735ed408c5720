from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from botfray import games
from botfray_arena.ladders.fitting import anchor_version
from botfray_arena.ladders.standings import overall_standings, standings
from botfray_arena.models import Ladder, Match


@require_safe
def ladder_list(request: HttpRequest) -> HttpResponse:
    context = {"games": games.every(), "overall": overall_standings()}
    return render(request, "botfray/ladders.html", context)


@require_safe
def ladder(request: HttpRequest, game: str, variant: str) -> HttpResponse:
    epochs = Ladder.objects.filter(game=game, variant=variant, game__in=games.IDS).order_by("epoch")
    epoch = request.GET.get("epoch", "")[:9]
    shown = get_object_or_404(
        epochs, **({"epoch": epoch} if epoch.isdecimal() else {"is_current": True})
    )
    latest = Match.objects.filter(ladder=shown, status=Match.Status.FINISHED).with_players()
    context = {
        "ladder": shown,
        "epochs": epochs,
        "game": games.get(game),
        "anchor": anchor_version(shown),
        "rows": standings(shown),
        "matches": latest.order_by("-pk")[:10],
    }
    return render(request, "botfray/ladder.html", context)
