"""The home page, and the matches that its boards show."""

import logging
import random

from django.core.cache import caches
from django.db.models import F, Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from botfray.errors import BotfrayError
from botfray.replays.reader import Replay
from botfray.replays.sample import sample_json
from botfray.replays.viewing import board_for, match_json
from botfray.rules.outcome import FORFEIT, RESIGNATION
from botfray_arena.files import read_replay
from botfray_arena.ladders.epochs import current_ladder
from botfray_arena.ladders.standings import leaders
from botfray_arena.models import Contest, Match
from botfray_arena.site_games import chosen_games, game_name, offered_games
from botfray_webui.pages.leagues.ties import latest_titles
from botfray_webui.pages.manual import board_address
from botfray_webui.requests import site_address

# The featured match is one of this many that finished last.
RECENT_MATCHES = 30
FEATURED_KINDS = (Match.Kind.LADDER, Match.Kind.LEAGUE, Match.Kind.CHALLENGE)

logger = logging.getLogger(__name__)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    ladders = [(game, current_ladder(game.id)) for game in offered_games()]
    newest = Match.objects.listed_for(request.user).with_players().order_by("-pk")
    # A final is played after the deadline, and is what strangers come for.
    is_over = Q(closes_at__lt=timezone.now(), running_league=None)
    contests = Contest.objects.visible_to(request.user).with_running_league().exclude(is_over)
    context = {
        "site": site_address(request),
        "games": [(game, ladder, leaders(ladder, 5)) for game, ladder in ladders],
        "contests": contests.order_by(F("running_league").desc(nulls_last=True), "-pk")[:3],
        "titles": latest_titles(request.user, 3),
        "matches": [
            *newest.filter(status=Match.Status.RUNNING)[:4],
            *newest.filter(status=Match.Status.FINISHED)[:8],
        ],
    }
    return render(request, "botfray/home.html", context)


@require_safe
@gzip_page
@never_cache
def featured(request: HttpRequest) -> HttpResponse:
    """Describes a recent public match for the home page's board, or answers `null`.

    The page itself reads no replay, because it is fetched again every few seconds.
    """
    if (match := _pick_featured(request)) is None:
        return JsonResponse(None, safe=False)
    try:
        replay = Replay(read_replay(match))
        board = board_address(match.game, board_for(match.game, replay.messages))
        feed = {"match": match_json(replay), "board": board}
    except BotfrayError:
        return JsonResponse(None, safe=False)
    caption = f"{game_name(match.game)}, match {match.pk}"
    return JsonResponse(feed | {"address": match.get_absolute_url(), "caption": caption})


def _pick_featured(request: HttpRequest) -> Match | None:
    """Picks a match that was played out, and that anybody who sees the site may see."""
    finished = Match.objects.visible_to(request.user).filter(status=Match.Status.FINISHED)
    # The rest is checked here, so that the query reads few rows however rare such matches are.
    fitting = [
        match
        for match in finished.order_by("-pk")[:RECENT_MATCHES]
        if match.kind in FEATURED_KINDS
        and match.has_replay
        and not (match.contest_id or match.is_withheld or match.is_void)
        and match.reason not in (FORFEIT, RESIGNATION)
    ]
    return random.choice(fitting) if fitting else None


@require_safe
@gzip_page
@cache_control(private=True, max_age=3600)
def sample(request: HttpRequest, game_id: str) -> HttpResponse:
    """Answers with a made-up match of a game, which each process plays once, or with `null`."""
    game = next((each for each in chosen_games() if each.id == game_id), None)
    if game is None:
        raise Http404

    def play() -> bytes:
        try:
            feed = sample_json(game) | {"board": board_address(game.id, game.board)}
            return JsonResponse(feed | {"caption": f"{game.name}, with random moves"}).content
        except Exception:
            # A plug-in's rules can fail in any way, and that costs it only its picture.
            logger.exception("Could not play a sample of %s.", game.id)
            return b"null"

    content = caches["memory"].get_or_set(f"sample:{game.id}", play, timeout=None)
    return HttpResponse(content, content_type="application/json")
