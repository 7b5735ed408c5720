from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from botfray.rules.game import Game, Variant
from botfray_arena.ladders.epochs import latest_ladders
from botfray_arena.ladders.fitting import anchor_version
from botfray_arena.ladders.standings import Row, leaders, overall_standings, standings
from botfray_arena.models import Ladder, Match
from botfray_arena.site_games import former_ids, offered_games, offered_ids
from botfray_webui.requests import number_in

LEADERS_SHOWN = 3


@require_safe
def ladder_list(request: HttpRequest) -> HttpResponse:
    games = offered_games()
    context = {
        "games": games,
        "boards": [(game, _leaders_by_variant(game)) for game in games],
        "former": former_ids(games),
        "overall": overall_standings(games),
    }
    return render(request, "botfray/ladders.html", context)


def _leaders_by_variant(game: Game) -> list[tuple[Variant, list[Row]]]:
    ladders = {ladder.variant: ladder for ladder in latest_ladders(game.id)}
    return [
        (variant, leaders(ladders[variant.id], LEADERS_SHOWN))
        for variant in game.variants
        if variant.id in ladders
    ]


@require_safe
def ladder(request: HttpRequest, game: str, variant: str) -> HttpResponse:
    epochs = Ladder.objects.of_open_site().filter(game=game, variant=variant).order_by("epoch")
    epoch = number_in(request.GET, "epoch")
    wanted = epochs if epoch is None else epochs.filter(epoch=epoch)
    shown = get_object_or_404(wanted.reverse()[:1])
    latest = Match.objects.filter(ladder=shown, status=Match.Status.FINISHED).with_players()
    context = {
        "ladder": shown,
        "epochs": epochs,
        "siblings": latest_ladders(game),
        "is_offered": game in offered_ids(),
        "anchor": anchor_version(shown),
        "rows": standings(shown),
        "matches": latest.order_by("-pk")[:10],
    }
    return render(request, "botfray/ladder.html", context)
