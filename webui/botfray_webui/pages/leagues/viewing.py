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
from botfray_arena.leagues.listing import (
    SCHEDULED,
    latest_season,
    league_status,
    leagues_with_seasons,
)
from botfray_arena.leagues.starts import upcoming_starts
from botfray_arena.leagues.tables import DISQUALIFICATION, Tables
from botfray_arena.models import Bot, Entrant, League, Match, Participant, Season, Tie
from botfray_webui.pages.leagues.cards import Cards, points_text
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


def _described(league: League) -> League | Season:
    """Whose rules sum the league up: its season's, unless the next season is the one awaited."""
    latest = latest_season(league)
    return latest if latest and (latest.is_live or not league.next_start) else league


def shown_season(league: League, number: int | None) -> Season | None:
    return (
        latest_season(league)
        if number is None
        else get_object_or_404(league.seasons, number=number)
    )


def render_tab(request: HttpRequest, league: League, tab: str, **context: Any) -> HttpResponse:
    """`charter` is that of the season on the page, if there is one."""
    latest = latest_season(league)
    shared = {
        "league": league,
        "charter": (context.get("season") or _described(league)).charter,
        "zone": league.charter.schedule.timezone,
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
    rows = [
        {
            "league": league,
            "charter": _described(league).charter,
            "status": _status(league),
            "season": latest_season(league),
            "start": next(iter(upcoming_starts(league, 1)), None),
        }
        for league in page.items
    ]
    context = {"rows": rows, "page": page, "is_mine": is_mine, "now": timezone.now()}
    return render(request, "botfray/leagues/list.html", context)


@require_safe
def season(
    request: HttpRequest, league_id: int, number: int | None = None, tab: str = "season"
) -> HttpResponse:
    """A league's own page is that of its latest season."""
    league = get_object_or_404(League, pk=league_id)
    shown = shown_season(league, number)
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
        if any(s.table.stage.is_knockout or s.table.group.stage > 1 for s in sheets):
            context["placings"] = tables.all_placings()
    return render_tab(request, league, tab, **context)


@require_safe
def entrants(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    listed = league.entrants.filter(status__in=Entrant.LISTED).values("bot")
    mine = Bot.objects.filter(owner=request.user.pk or 0, game=league.game).exclude(pk__in=listed)
    everyone = league.entrants.select_related("bot__owner")
    if league.charter.seeding != "manual":
        everyone = everyone.order_by(Lower("bot__owner__username"), "bot__name")
    participants = Participant.objects.filter(season__league=league)
    playing = participants.filter(season__status__in=Season.LIVE, status=Participant.Status.PLAYING)
    return render_tab(
        request,
        league,
        "entrants",
        playing=set(playing.values_list("bot", flat=True)),
        struck=set(participants.exclude(former_status="").values_list("bot", flat=True)),
        entrants=everyone,
        counts=Counter(entrant.status for entrant in everyone).most_common(),
        my_bots=mine.order_by("name"),
        has_entered=listed.filter(bot__owner=request.user.pk or 0).exists(),
    )


@require_safe
def rules(request: HttpRequest, league_id: int, number: int | None = None) -> HttpResponse:
    """A season's rules, and beside the latest one those of the next, if they differ."""
    league = get_object_or_404(League, pk=league_id)
    shown = shown_season(league, number)

    def in_force(each: League | Season) -> object:
        return each.pack_id, each.charter.model_dump(exclude={"name", "description", "schedule"})

    is_changed = shown == latest_season(league) and in_force(shown or league) != in_force(league)
    starts = upcoming_starts(league)
    return render_tab(request, league, "rules", season=shown, is_changed=is_changed, starts=starts)


@require_safe
def archive(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    seasons: QuerySet[Season] = league.seasons.select_related("champion__bot__owner")
    return render_tab(request, league, "archive", page=_page(request, seasons))


@require_safe
def log(request: HttpRequest, league_id: int) -> HttpResponse:
    league = get_object_or_404(League, pk=league_id)
    return render_tab(
        request, league, "log", page=_page(request, league.audit.select_related("user"))
    )


@require_safe
def tie(request: HttpRequest, tie_id: int) -> HttpResponse:
    shown = get_object_or_404(Tie.objects.select_related("group__season__league"), pk=tie_id)
    tables = Tables(shown.group.season)
    table = tables.table_of(shown)
    matches = Match.objects.with_players().filter(fixture__tie=shown).order_by("pk")
    struck = [
        tables.participants[each].bot for each in shown.entrants if each in table.disqualified
    ]
    is_overturned = (
        table.decided_by(shown) == DISQUALIFICATION and shown.decided_by == Tie.Decider.PLAY
    )
    return render_tab(
        request,
        tables.season.league,
        "tie",
        season=tables.season,
        tie=shown,
        card=Cards(tables).of_tie(table, shown),
        stage=table.stage,
        round=round_title(shown),
        length=table.stage.series_length(len(shown.entrants)),
        struck=struck,
        as_played="\u2013".join(map(points_text, shown.scores)) if is_overturned else "",
        matches=matches,
        voidable=matches.filter(is_void=False).exclude(status=Match.Status.CANCELLED),
    )
