"""The API of leagues: the shapes of its answers, and then its routes."""

from collections.abc import Collection
from datetime import datetime
from functools import partial
from typing import Any, Literal

from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Field, Query, Router, Schema, Status

from botfray_arena.formats.config import LeagueConfig
from botfray_arena.leagues import actions, corrections, editing, results
from botfray_arena.leagues.audit import log_entries
from botfray_arena.leagues.editing import LeagueRequest
from botfray_arena.leagues.entrants import enter_bot, entry_note
from botfray_arena.leagues.scheduling import upcoming_starts
from botfray_arena.leagues.standings import Standings
from botfray_arena.models import Entrant, Fixture, League, Participant, Season, Tie
from botfray_arena.models.matches import is_visible_match
from botfray_webui.api.attachments import as_download
from botfray_webui.api.callers import TOKEN
from botfray_webui.api.lists import Listing, Paging, listing, slice_of
from botfray_webui.api.openapi import Inline, sends_file, takes_json
from botfray_webui.requests import signed_in, site_address

router = Router(tags=["leagues"])

Values = Body[dict[str, Any]]


class EntrantOut(Schema):
    bot: str
    status: Inline[Entrant.Status]


class EntryOut(EntrantOut):
    note: str = Field(description="Which season it plays first, or why it plays none.")


class SeasonOut(Schema):
    number: int
    status: Inline[Season.Status]
    url: str
    closed_at: datetime = Field(description="When entry closed, and versions froze.")
    starts_at: datetime
    finished_at: datetime | None
    champion: str | None = Field(description="owner/name")
    note: str
    rules: LeagueConfig = Field(description="The settings as they were when entry closed.")
    pack_digest: str | None


class LeagueOut(LeagueConfig):
    id: int
    status: str = Field(description="scheduled, starting, running, paused, finished or cancelled")
    overall_status: str = Field(
        description="As `status`, which is the latest season's, but scheduled between seasons."
    )
    url: str
    organiser: str
    contest: str | None = Field(description="The slug of its contest.")
    entrants: list[EntrantOut]
    pack_digest: str | None = Field(description="The hash of the organiser's own data pack.")
    next_starts: list[datetime]
    season: SeasonOut | None = Field(description="The latest season.")
    champion: str | None = Field(description="The champion of the latest season.")


class ChangedLeagueOut(LeagueOut):
    notes: list[str] = Field(description="What the change came to, in words.")


class CorrectionOut(Schema):
    notes: list[str] = Field(description="What it would come to, in words.")
    undone: list[int] = Field(description="The other matches that would no longer count.")


class PreviewOut(Schema):
    charter: LeagueConfig = Field(description="The settings, with every default written out.")
    starts: list[datetime] = Field(description="The next five. Empty if it starts at once.")
    entrants: int
    most_entrants: int = Field(description="With open entry, how many have room.")
    most_matches: int = Field(description="The most in a season of `most_entrants`.")
    notes: list[str]


class StandingOut(Schema):
    division: int
    rank: int | None = Field(description="Null if it has left, or is still alive in a knockout.")
    bot: str
    version: int | None
    status: Inline[Participant.Status]
    seed: int
    stage: int = Field(description="The stage of these figures: by default its last.")
    group: int
    played: int = Field(description="This counts ties, as do wins, draws and losses.")
    wins: int
    draws: int
    losses: int
    points: float
    score: float = Field(description="The points of its single matches.")
    tie_breaks: dict[str, float]
    move: str = Field(description="advanced, promoted, relegated, reprieved or empty.")


class TieOut(Schema):
    id: int
    division: int
    stage: int
    group: int
    round: int
    key: str = Field(description="In a bracket: W, L, T or F, then the column and the row.")
    due_at: datetime
    entrants: list[str] = Field(description="A single entrant has a bye.")
    scores: list[float] | None = Field(description="Null until decided, as `ranks` is.")
    ranks: list[int] | None
    absent: list[str]
    disqualified: list[str] = Field(description="In a knockout, `ranks` are still as played.")
    decided_by: str = Field(description="play, seed, forfeit, bye, disqualification or empty.")
    matches: list[int]


class AuditOut(Schema):
    created_at: datetime
    user: str | None = Field(description="Null for what the league did by itself.")
    action: str
    text: str
    reason: str


def _season_out(request: HttpRequest, season: Season) -> SeasonOut:
    return SeasonOut(
        number=season.number,
        status=Season.Status(season.status),
        url=site_address(request) + season.get_absolute_url(),
        closed_at=season.closed_at,
        starts_at=season.starts_at,
        finished_at=season.finished_at,
        champion=str(season.champion.bot) if season.champion else None,
        note=season.note,
        rules=season.config,
        pack_digest=season.pack_id,
    )


def _entrant_out(entrant: Entrant) -> EntrantOut:
    return EntrantOut(bot=str(entrant.bot), status=Entrant.Status(entrant.status))


def _league_out(request: HttpRequest, league: League) -> LeagueOut:
    latest = league.latest_season()
    season = _season_out(request, latest) if latest else None
    return LeagueOut(
        **dict(league.config),
        id=league.pk,
        status=league.status,
        overall_status=league.overall_status,
        url=site_address(request) + league.get_absolute_url(),
        organiser=league.organiser.username,
        contest=league.contest.slug if league.contest else None,
        entrants=[_entrant_out(each) for each in league.entrants.select_related("bot__owner")],
        pack_digest=league.pack_id,
        next_starts=upcoming_starts(league),
        season=season,
        champion=season.champion if season else None,
    )


def _tie_out(standings: Standings, tie: Tie) -> TieOut:
    table = standings.table_of(tie)
    result = table.counted(tie).result

    def names(among: Collection[int]) -> list[str]:
        return [str(standings.participants[each].bot) for each in tie.entrants if each in among]

    return TieOut(
        id=tie.pk,
        division=tie.group.division,
        stage=tie.group.stage,
        group=tie.group.number,
        round=tie.round,
        key=tie.key,
        due_at=tie.due_at,
        entrants=names(tie.entrants),
        scores=list(result.scores) if result else None,
        ranks=list(result.ranks) if result else None,
        absent=names(result.absent if result else tie.absent),
        disqualified=names(table.disqualified),
        decided_by=table.decided_by(tie),
        matches=[fixture.match_id for fixture in tie.fixtures.all()],
    )


_LEAGUE_EXAMPLE = {
    "name": "Friday cup",
    "game": "tactigonium",
    "format": "single_elimination",
    "best_of": 3,
    "entrants": ["house/greedy", "house/random"],
}
_LEAGUE_BODY = takes_json(LeagueRequest, _LEAGUE_EXAMPLE, optional=["stages"])


class Reason(Schema):
    reason: str = Field(default="", description="For the audit log, which is public.")


class BotAndReason(Reason):
    bot: str = Field(description="owner/name")


class RoundAndReason(Reason):
    round: int
    stage: int = 1


class MatchAndReason(Reason):
    match: int = Field(ge=0, lt=2**63)


def _league(request: HttpRequest, league_id: int) -> League:
    return get_object_or_404(League.objects.visible_to(request.user), pk=league_id)


def _season(request: HttpRequest, league_id: int, number: int | None) -> Season | None:
    league = _league(request, league_id)
    if number is None:
        return league.latest_season()
    return get_object_or_404(league.seasons, number=number)


def _changed(request: HttpRequest, league_id: int, notes: list[str]) -> ChangedLeagueOut:
    return ChangedLeagueOut(**dict(get_league(request, league_id)), notes=notes)


@router.get("leagues", response=Listing[LeagueOut])
def list_leagues(
    request: HttpRequest,
    paging: Query[Paging],
    game: str = "",
    organiser: str = "",
    contest: str = "",
) -> object:
    """Lists leagues, newest first."""
    leagues = League.objects.visible_to(request.user).with_latest_season()
    leagues = leagues.matching(game=game, organiser=organiser, contest=contest)
    return listing(leagues, paging, partial(_league_out, request))


@router.post("leagues", response={201: LeagueOut}, auth=TOKEN, openapi_extra=_LEAGUE_BODY)
def create_league(request: HttpRequest, payload: Values) -> object:
    """Creates a league, which starts at once if it has no schedule.

    The keys of a single stage may stand at the top level.
    """
    return Status(201, _league_out(request, editing.create_league(signed_in(request), payload)))


@router.post("leagues/preview", response=PreviewOut, auth=TOKEN, openapi_extra=_LEAGUE_BODY)
def preview_league(request: HttpRequest, payload: Values, league: int | None = None) -> object:
    """Shows what creating this league, or changing `league` to it, would do. Nothing is saved."""
    edited = None if league is None else _league(request, league)
    preview = editing.preview_league(signed_in(request), payload, edited)
    return vars(preview) | {"charter": preview.config}


@router.get("leagues/{int:league_id}", response=LeagueOut)
def get_league(request: HttpRequest, league_id: int) -> LeagueOut:
    return _league_out(request, _league(request, league_id))


@router.put(
    "leagues/{int:league_id}", response=ChangedLeagueOut, auth=TOKEN, openapi_extra=_LEAGUE_BODY
)
def edit_league(request: HttpRequest, league_id: int, payload: Values) -> LeagueOut:
    """Replaces the settings of the seasons to come. New entrants are added, and none is removed."""
    notes = editing.edit_league(signed_in(request), _league(request, league_id), payload)
    return _changed(request, league_id, notes)


@router.patch("leagues/{int:league_id}", response=ChangedLeagueOut, auth=TOKEN)
def amend_league(request: HttpRequest, league_id: int, payload: Values) -> LeagueOut:
    """Changes only the top-level keys that are given. Otherwise it works as PUT does."""
    notes = editing.amend_league(signed_in(request), _league(request, league_id), payload)
    return _changed(request, league_id, notes)


@router.get("leagues/{int:league_id}/standings", response=Listing[StandingOut])
def standings(
    request: HttpRequest,
    league_id: int,
    paging: Query[Paging],
    season: int | None = None,
    stage: int | None = None,
) -> object:
    """Lists the standings by division, best first.

    They are the latest season's unless `season` is given. With `stage`, they are that stage's
    tables.
    """
    return slice_of(results.standing_rows(_season(request, league_id, season), stage), paging)


@router.get(
    "leagues/{int:league_id}/standings.{kind}",
    url_name="league-standings",
    openapi_extra=sends_file("text/csv", "application/json"),
)
def export_standings(
    request: HttpRequest,
    league_id: int,
    kind: Literal["csv", "json"],
    season: int | None = None,
    stage: int | None = None,
) -> HttpResponse:
    """Downloads all the standings as one file."""
    shown, part = _season(request, league_id, season), f"-stage-{stage}" if stage else ""
    name = f"league-{league_id}-season-{shown.number if shown else 1}{part}.{kind}"
    if kind == "json":
        rows = results.standing_rows(shown, stage)
        return as_download(JsonResponse({"items": rows, "next": None}), name)
    text = results.standings_csv(shown, stage)
    return as_download(HttpResponse(text, "text/csv; charset=utf-8"), name)


@router.get(
    "leagues/{int:league_id}/results.csv",
    url_name="league-results",
    openapi_extra=sends_file("text/csv"),
)
def export_results(request: HttpRequest, league_id: int, season: int | None = None) -> HttpResponse:
    """Downloads a row for each entrant of each decided tie, in every stage."""
    shown = _season(request, league_id, season)
    name = f"league-{league_id}-season-{shown.number if shown else 1}-results.csv"
    return as_download(HttpResponse(results.results_csv(shown), "text/csv; charset=utf-8"), name)


@router.get(
    "leagues/{int:league_id}/schedule.ics",
    url_name="league-calendar",
    openapi_extra=sends_file("text/calendar"),
)
def export_schedule(request: HttpRequest, league_id: int) -> HttpResponse:
    """Downloads the past and coming starts. A calendar can subscribe to this address."""
    calendar = results.schedule_calendar(_league(request, league_id), site_address(request))
    response = HttpResponse(calendar, "text/calendar; charset=utf-8")
    return as_download(response, f"league-{league_id}.ics")


@router.get(
    "leagues/{int:league_id}/pack",
    url_name="league-pack",
    openapi_extra=sends_file("application/json"),
)
def get_pack(request: HttpRequest, league_id: int, season: int | None = None) -> HttpResponse:
    """Returns the organiser's own data pack, as the bots get it.

    Without `season`, it is the pack of the seasons to come.
    """
    shown = None if season is None else _season(request, league_id, season)
    if (pack := (shown or _league(request, league_id)).pack) is None:
        raise Http404("This league uses the game's own data.")
    return HttpResponse(pack.json, "application/json")


@router.get("leagues/{int:league_id}/seasons", response=Listing[SeasonOut])
def list_seasons(request: HttpRequest, league_id: int, paging: Query[Paging]) -> object:
    seasons = results.season_archive(_league(request, league_id))
    return listing(seasons, paging, partial(_season_out, request))


@router.get("leagues/{int:league_id}/ties", response=Listing[TieOut])
def list_ties(
    request: HttpRequest, league_id: int, paging: Query[Paging], season: int | None = None
) -> object:
    """Lists the ties of the latest season, or of `season`, newest first."""
    if (shown := _season(request, league_id, season)) is None:
        return {"items": []}
    ties = Tie.objects.filter(group__season=shown).select_related("group")
    # The number of a secret tie's matches would give its result away.
    visible = Prefetch(
        "fixtures", Fixture.objects.filter(is_visible_match(request.user, "match__"))
    )
    standings = Standings(shown, lazy=True)
    return listing(ties.prefetch_related(visible), paging, partial(_tie_out, standings))


@router.get("leagues/{int:league_id}/audit", response=Listing[AuditOut])
def audit_log(request: HttpRequest, league_id: int, paging: Query[Paging]) -> object:
    def entry_out(entry: Any) -> dict[str, Any]:
        user = entry.user and str(entry.user)
        return {**vars(entry), "user": user, "reason": entry.shown_reason}

    return listing(log_entries(request.user, _league(request, league_id)), paging, entry_out)


@router.post("leagues/{int:league_id}/enter", response=EntryOut, auth=TOKEN)
def enter(request: HttpRequest, league_id: int, payload: BotAndReason) -> EntryOut:
    """Enters your bot, or accepts its invitation. From the organiser, invites another's bot."""
    entrant = enter_bot(
        signed_in(request), _league(request, league_id), payload.bot, payload.reason
    )
    return EntryOut(**dict(_entrant_out(entrant)), note=entry_note(entrant))


@router.post("leagues/{int:league_id}/withdraw", response=ChangedLeagueOut, auth=TOKEN)
def withdraw(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    """Withdraws a bot, for its owner or the organiser.

    Its results stand, and it forfeits the rest.
    """
    user, league = signed_in(request), _league(request, league_id)
    notes = actions.withdraw_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, notes)


@router.post("leagues/{int:league_id}/disqualify", response=ChangedLeagueOut, auth=TOKEN)
def disqualify(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    user, league = signed_in(request), _league(request, league_id)
    notes = actions.disqualify_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, notes)


@router.post("leagues/{int:league_id}/reinstate", response=ChangedLeagueOut, auth=TOKEN)
def reinstate(request: HttpRequest, league_id: int, payload: BotAndReason) -> LeagueOut:
    """Undoes a disqualification, and what was drawn or played without the bot."""
    user, league = signed_in(request), _league(request, league_id)
    done = corrections.reinstate_entrant(user, league, payload.bot, payload.reason)
    return _changed(request, league_id, done.notes)


@router.post("leagues/{int:league_id}/reinstate/preview", response=CorrectionOut, auth=TOKEN)
def preview_reinstate(request: HttpRequest, league_id: int, payload: BotAndReason) -> object:
    """Shows what reinstating a bot would do. Nothing is changed."""
    user, league = signed_in(request), _league(request, league_id)
    return corrections.preview(partial(corrections.reinstate_entrant, user, league, payload.bot))


@router.post("leagues/{int:league_id}/void", response=ChangedLeagueOut, auth=TOKEN)
def void(request: HttpRequest, league_id: int, payload: MatchAndReason) -> LeagueOut:
    """Plays a match again. Knockout ties and stages that were built on it are undone."""
    user, league = signed_in(request), _league(request, league_id)
    done = corrections.void_match(user, league, payload.match, payload.reason)
    return _changed(request, league_id, done.notes)


@router.post("leagues/{int:league_id}/void/preview", response=CorrectionOut, auth=TOKEN)
def preview_void(request: HttpRequest, league_id: int, payload: MatchAndReason) -> object:
    """Shows what voiding a match would do. Nothing is changed."""
    user, league = signed_in(request), _league(request, league_id)
    return corrections.preview(partial(corrections.void_match, user, league, payload.match))


@router.post("leagues/{int:league_id}/reveal", response=LeagueOut, auth=TOKEN)
def reveal(request: HttpRequest, league_id: int, payload: RoundAndReason) -> LeagueOut:
    """Shows a round that was played in secret. It must be the next."""
    user, league = signed_in(request), _league(request, league_id)
    actions.reveal_round(user, league, payload.round, payload.stage, payload.reason)
    return get_league(request, league_id)


@router.post("leagues/{int:league_id}/{action}", response=LeagueOut, auth=TOKEN)
def act(
    request: HttpRequest, league_id: int, action: str, payload: Body[Reason] = Reason()
) -> LeagueOut:
    """Acts on the whole league.

    `action` is start, pause, resume, cancel-season or cancel.
    """
    if action not in actions.LEAGUE_ACTIONS:
        raise Http404(f"The actions are: {', '.join(actions.LEAGUE_ACTIONS)}.")
    actions.LEAGUE_ACTIONS[action](signed_in(request), _league(request, league_id), payload.reason)
    return get_league(request, league_id)
