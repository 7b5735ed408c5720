from functools import partial
from typing import Any, Literal

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import Body, Field, Query, Router, Schema, Status

from botfray_arena.leagues import actions, corrections, exports, founding
from botfray_arena.leagues.drafts import Proposal
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.leagues.listing import leagues_with_seasons
from botfray_arena.leagues.tables import Tables
from botfray_arena.models import League, Season, Tie
from botfray_webui.api import league_shapes as shapes
from botfray_webui.api.callers import TOKEN
from botfray_webui.api.league_shapes import ChangedLeagueOut, LeagueOut, league_out
from botfray_webui.api.lists import Listing, Paging, slice_of
from botfray_webui.pages.leagues.viewing import shown_season
from botfray_webui.pages.requests import signed_in, site_address
from botfray_webui.paging import page_of

router = Router(tags=["leagues"])

Values = Body[dict[str, Any]]


def _takes_a_proposal() -> dict[str, Any]:
    """Arena checks the body, so that every way in gives the same refusals. This describes it."""
    schema = Proposal.model_json_schema(ref_template="#/components/schemas/{model}")
    del schema["$defs"]
    schema["required"].remove("stages")
    example = {
        "name": "Friday cup",
        "game": "tactigonium",
        "format": "single_elimination",
        "best_of": 3,
        "entrants": ["house/greedy", "house/random"],
    }
    return {
        "requestBody": {"content": {"application/json": {"schema": schema, "example": example}}}
    }


_PROPOSAL = _takes_a_proposal()


class Reason(Schema):
    reason: str = Field(default="", description="For the audit log, which is public.")


class BotAndReason(Reason):
    bot: str = Field(description="owner/name")


class MatchAndReason(Reason):
    match: int = Field(ge=0, lt=2**63)


def _league(league_id: int) -> League:
    return get_object_or_404(League, pk=league_id)


def _season(league_id: int, number: int | None) -> Season | None:
    return shown_season(_league(league_id), number)


def _changed(request: HttpRequest, league_id: int, notes: list[str]) -> ChangedLeagueOut:
    return ChangedLeagueOut(**dict(get_league(request, league_id)), notes=notes)


def _download(response: HttpResponse, name: str) -> HttpResponse:
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@router.get("leagues", response=Listing[LeagueOut])
def list_leagues(
    request: HttpRequest, paging: Query[Paging], game: str = "", organiser: str = ""
) -> object:
    """Newest first."""
    wanted = {"game": game, "organiser__username__iexact": organiser}
    leagues = leagues_with_seasons().filter(**{k: value for k, value in wanted.items() if value})
    page = page_of(leagues, paging.cursor, paging.limit)
    return {"items": [league_out(request, league) for league in page.items], "next": page.next}


@router.post("leagues", response={201: LeagueOut}, auth=TOKEN, openapi_extra=_PROPOSAL)
def create_league(request: HttpRequest, payload: Values) -> object:
    """With no schedule it starts at once. The keys of a lone stage may stand at the top level."""
    return Status(201, league_out(request, founding.create_league(signed_in(request), payload)))


@router.post("leagues/preview", response=shapes.PreviewOut, auth=TOKEN, openapi_extra=_PROPOSAL)
def preview_league(request: HttpRequest, payload: Values, league: int | None = None) -> object:
    """What making this league, or changing `league` to it, would do. Nothing is saved."""
    edited = None if league is None else _league(league)
    return founding.preview_league(signed_in(request), payload, edited)


@router.get("leagues/{int:league_id}", response=LeagueOut)
def get_league(request: HttpRequest, league_id: int) -> LeagueOut:
    return league_out(request, _league(league_id))


@router.put(
    "leagues/{int:league_id}", response=ChangedLeagueOut, auth=TOKEN, openapi_extra=_PROPOSAL
)
def edit_league(request: HttpRequest, league_id: int, payload: Values) -> LeagueOut:
    """For the seasons to come. New entrants that are listed are added, and none is removed."""
    notes = founding.edit_league(signed_in(request), _league(league_id), payload)
    return _changed(request, league_id, notes)


@router.patch("leagues/{int:league_id}", response=ChangedLeagueOut, auth=TOKEN)
def amend_league(request: HttpRequest, league_id: int, payload: Values) -> LeagueOut:
    """As PUT, with only the top-level keys that change."""
    notes = founding.amend_league(signed_in(request), _league(league_id), payload)
    return _changed(request, league_id, notes)


@router.get("leagues/{int:league_id}/standings", response=Listing[shapes.StandingOut])
def standings(
    request: HttpRequest,
    league_id: int,
    paging: Query[Paging],
    season: int | None = None,
    stage: int | None = None,
) -> object:
    """By division, best first. Without `season`, the latest. With `stage`, that stage's tables."""
    return slice_of(exports.standing_rows(_season(league_id, season), stage), paging)


@router.get("leagues/{int:league_id}/standings.{kind}", url_name="league-standings")
def export_standings(
    request: HttpRequest,
    league_id: int,
    kind: Literal["csv", "json"],
    season: int | None = None,
    stage: int | None = None,
) -> HttpResponse:
    """The whole table, as a file."""
    shown, part = _season(league_id, season), f"-stage-{stage}" if stage else ""
    name = f"league-{league_id}-season-{shown.number if shown else 1}{part}.{kind}"
    if kind == "json":
        rows = exports.standing_rows(shown, stage)
        return _download(JsonResponse({"items": rows, "next": None}), name)
    text = exports.standings_csv(shown, stage)
    return _download(HttpResponse(text, "text/csv; charset=utf-8"), name)


@router.get("leagues/{int:league_id}/results.csv", url_name="league-results")
def export_results(request: HttpRequest, league_id: int, season: int | None = None) -> HttpResponse:
    """A row for each entrant of each decided tie, in every stage."""
    shown = _season(league_id, season)
    name = f"league-{league_id}-season-{shown.number if shown else 1}-results.csv"
    return _download(HttpResponse(exports.results_csv(shown), "text/csv; charset=utf-8"), name)


@router.get("leagues/{int:league_id}/schedule.ics", url_name="league-calendar")
def export_schedule(request: HttpRequest, league_id: int) -> HttpResponse:
    """Past and coming starts. A calendar can subscribe to this address."""
    calendar = exports.schedule_calendar(_league(league_id), site_address(request))
    response = HttpResponse(calendar, "text/calendar; charset=utf-8")
    return _download(response, f"league-{league_id}.ics")


@router.get("leagues/{int:league_id}/pack", url_name="league-pack")
def get_pack(request: HttpRequest, league_id: int, season: int | None = None) -> HttpResponse:
    """The organiser's own data pack, as the bots get it. Without `season`, for those to come."""
    shown = None if season is None else _season(league_id, season)
    if (pack := (shown or _league(league_id)).pack) is None:
        raise Http404("This league uses the game's own data.")
    return HttpResponse(pack.json, "application/json")


@router.get("leagues/{int:league_id}/seasons", response=Listing[shapes.SeasonOut])
def list_seasons(request: HttpRequest, league_id: int, paging: Query[Paging]) -> object:
    seasons = _league(league_id).seasons.select_related("champion__bot__owner")
    page = page_of(seasons, paging.cursor, paging.limit)
    return {"items": [shapes.season_out(request, each) for each in page.items], "next": page.next}


@router.get("leagues/{int:league_id}/ties", response=Listing[shapes.TieOut])
def list_ties(
    request: HttpRequest, league_id: int, paging: Query[Paging], season: int | None = None
) -> object:
    """Newest first. Without `season`, the latest."""
    if (shown := _season(league_id, season)) is None:
        return {"items": []}
    ties = Tie.objects.filter(group__season=shown).select_related("group")
    page = page_of(ties.prefetch_related("fixtures"), paging.cursor, paging.limit)
    tables = Tables(shown)
    return {"items": [shapes.tie_out(tables, tie) for tie in page.items], "next": page.next}


@router.get("leagues/{int:league_id}/audit", response=Listing[shapes.AuditOut])
def audit_log(request: HttpRequest, league_id: int, paging: Query[Paging]) -> object:
    page = page_of(_league(league_id).audit.select_related("user"), paging.cursor, paging.limit)
    items = [vars(each) | {"user": each.user and each.user.username} for each in page.items]
    return {"items": items, "next": page.next}


@router.post("leagues/{int:league_id}/enter", response=shapes.EntryOut, auth=TOKEN)
def enter(request: HttpRequest, league_id: int, payload: BotAndReason) -> shapes.EntryOut:
    """Enters your bot, or accepts its invitation. From the organiser, invites another's bot."""
    entrant = enter_bot(signed_in(request), _league(league_id), payload.bot)
    return shapes.EntryOut(**dict(shapes.entrant_out(entrant)), note=entry_note(entrant))


@router.post("leagues/{int:league_id}/withdraw", response=ChangedLeagueOut, auth=TOKEN)
def withdraw(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    """Its results stand, and it forfeits the rest. For its owner or the organiser."""
    user, league = signed_in(request), _league(league_id)
    notes = actions.withdraw_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, notes)


@router.post("leagues/{int:league_id}/disqualify", response=ChangedLeagueOut, auth=TOKEN)
def disqualify(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    user, league = signed_in(request), _league(league_id)
    notes = actions.disqualify_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, notes)


@router.post("leagues/{int:league_id}/reinstate", response=ChangedLeagueOut, auth=TOKEN)
def reinstate(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    """Undoes a disqualification, and what was drawn or played without the bot."""
    user, league = signed_in(request), _league(league_id)
    done = corrections.reinstate_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, done.notes)


@router.post("leagues/{int:league_id}/reinstate/preview", response=shapes.CorrectionOut, auth=TOKEN)
def preview_reinstate(request: HttpRequest, league_id: int, payload: BotAndReason) -> object:
    """What reinstating would do. Nothing is changed."""
    user, league = signed_in(request), _league(league_id)
    return corrections.preview(partial(corrections.reinstate_entrant, user, league, payload.bot))


@router.post("leagues/{int:league_id}/void", response=ChangedLeagueOut, auth=TOKEN)
def void(request: HttpRequest, league_id: int, payload: MatchAndReason) -> LeagueOut:
    """Plays a match again. Knockout ties and stages that were built on it are undone."""
    user, league = signed_in(request), _league(league_id)
    done = corrections.void_match(user, league, payload.match, payload.reason)
    return _changed(request, league_id, done.notes)


@router.post("leagues/{int:league_id}/void/preview", response=shapes.CorrectionOut, auth=TOKEN)
def preview_void(request: HttpRequest, league_id: int, payload: MatchAndReason) -> object:
    """What voiding would do. Nothing is changed."""
    user, league = signed_in(request), _league(league_id)
    return corrections.preview(partial(corrections.void_match, user, league, payload.match))


@router.post("leagues/{int:league_id}/{action}", response=LeagueOut, auth=TOKEN)
def act(
    request: HttpRequest, league_id: int, action: str, payload: Body[Reason] = Reason()
) -> LeagueOut:
    """`action` is start, pause, resume, cancel-season or cancel."""
    if action not in actions.ON_A_LEAGUE:
        raise Http404(f"The actions are: {', '.join(actions.ON_A_LEAGUE)}.")
    actions.ON_A_LEAGUE[action](signed_in(request), _league(league_id), payload.reason)
    return get_league(request, league_id)
