"""The pages that anyone can read."""

from collections import Counter
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from botfray.errors import BotfrayError
from botfray_arena.leagues.faults import faults_by_bot
from botfray_arena.leagues.founding import upcoming_starts
from botfray_arena.leagues.listing import (
    SCHEDULED,
    latest_season,
    league_status,
    leagues_with_seasons,
)
from botfray_arena.leagues.tables import Tables
from botfray_arena.models import Bot, Entrant, League, Match, Season, Tie
from botfray_webui.pages.leagues.cards import Cards
from botfray_webui.pages.leagues.champions import title_of
from botfray_webui.pages.leagues.round_names import round_title
from botfray_webui.pages.leagues.sheets import sheets_of
from botfray_webui.paging import Page, page_of


def _page(request: HttpRequest, rows: QuerySet[Any]) -> Page[Model]:
    try:
        return page_of(rows, request.GET.get("cursor"))
    except BotfrayError:
        raise Http404 from None


def _status(league: League) -> str:
    """Between seasons, "finished" or "cancelled" would read as the end of the league."""
    status = league_status(league)
    is_over = status in (Season.Status.FINISHED, Season.Status.CANCELLED)
    return SCHEDULED if is_over and league.next_start and not league.is_cancelled else status


def _render(request: HttpRequest, league: League, tab: str, **context: Any) -> HttpResponse:
    latest = latest_season(league)
    shared = {
        "league": league,
        "charter": league.charter,
        "tab": tab,
        "status": _status(league),
        "latest": latest,
        "is_live": latest is not None and latest.is_live,
        "is_organiser": league.is_run_by(request.user) and not league.is_cancelled,
        "now": timezone.now(),
    }
    return render(request, f"botfray/leagues/{tab}.html", shared | context)


@require_safe
def league_list(request: HttpRequest) -> HttpResponse:
    leagues = leagues_with_seasons()
    if is_mine := "mine" in request.GET and request.user.is_authenticated:
        entered = Entrant.objects.filter(bot__owner=request.user.pk).values("league")
        leagues = leagues.filter(Q(organiser=request.user.pk) | Q(pk__in=entered))
    page: Page[Any] = _page(request, leagues)
    rows = [(league, _status(league), latest_season(league)) for league in page.items]
    context = {"rows": rows, "page": page, "is_mine": is_mine}
    return render(request, "botfray/leagues/list.html", context)


@require_safe
def season(
    request: HttpRequest, league_id: int, number: int | None = None, tab: str = "season"
) -> HttpResponse:
    """A league's own page is that of its latest season."""
    league = get_object_or_404(League, pk=league_id)
    shown = (
        latest_season(league)
        if number is None
        else get_object_or_404(league.seasons, number=number)
    )
    context: dict[str, Any] = {"season": shown, "starts": upcoming_starts(league)}
    if request.user.is_authenticated:
        invited = league.entrants.filter(status=Entrant.Status.INVITED, bot__owner=request.user)
        context["invitations"] = invited.select_related("bot__owner")
    if shown:
        tables = Tables(shown)
        sheets = sheets_of(tables)
        failed = Match.objects.filter(fixture__season=shown, status=Match.Status.FAILED)
        context |= {
            "sheets": sheets,
            "participants": tables.participants.values(),
            "failed": failed,
            "title": title_of(shown),
            "faults": faults_by_bot(shown),
        }
        if any(sheet.table.stage.is_knockout for sheet in sheets):
            context["placings"] = tables.all_placings()
    return _render(request, league, tab, **context)


@require_safe
def entrants(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    listed = league.entrants.filter(status__in=Entrant.LISTED).values("bot")
    mine = Bot.objects.filter(owner=request.user.pk or 0, game=league.game).exclude(pk__in=listed)
    everyone = league.entrants.select_related("bot__owner")
    if league.charter.seeding != "manual":
        everyone = everyone.order_by(Lower("bot__owner__username"), "bot__name")
    return _render(
        request,
        league,
        "entrants",
        entrants=everyone,
        counts=Counter(entrant.status for entrant in everyone).most_common(),
        my_bots=mine.order_by("name"),
        has_entered=listed.filter(bot__owner=request.user.pk or 0).exists(),
    )


@require_safe
def rules(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    return _render(request, league, "rules", starts=upcoming_starts(league))


@require_safe
def archive(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    seasons: QuerySet[Season] = league.seasons.select_related("champion__bot__owner")
    return _render(request, league, "archive", page=_page(request, seasons))


@require_safe
def log(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    return _render(request, league, "log", page=_page(request, league.audit.select_related("user")))


@require_safe
def tie(request: HttpRequest, tie_id: int) -> HttpResponse:
    shown = get_object_or_404(Tie.objects.select_related("group__season__league"), pk=tie_id)
    tables = Tables(shown.group.season)
    table = next(table for table in tables.groups if table.group == shown.group)
    matches = Match.objects.with_players().filter(fixture__tie=shown).order_by("pk")
    order = shown.plain().order
    cut = [shown.scores[shown.entrants.index(e)] for e in order[shown.through - 1 :][:2]]
    return _render(
        request,
        tables.season.league,
        "tie",
        season=tables.season,
        tie=shown,
        card=Cards(tables).of_tie(table, shown),
        stage=table.stage,
        round=round_title(shown),
        went_by_seed=bool(shown.through and not shown.absent and len(set(cut)) == 1),
        matches=matches,
        voidable=matches.filter(is_void=False).exclude(status=Match.Status.CANCELLED),
    )
