"""Leagues as the API shows them."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Field, Schema

from botfray_arena.formats.charter import Charter
from botfray_arena.leagues.founding import upcoming_starts
from botfray_arena.leagues.listing import latest_season, league_status
from botfray_arena.leagues.tables import Tables
from botfray_arena.models import Entrant, League, Participant, Season, Tie
from botfray_webui.pages.requests import site_address


class EntrantOut(Schema):
    bot: str
    status: Entrant.Status


class SeasonOut(Schema):
    number: int
    status: Season.Status
    url: str
    closed_at: datetime = Field(description="When entry closed, and versions froze.")
    starts_at: datetime
    finished_at: datetime | None
    champion: str | None = Field(description="owner/name")
    note: str


class LeagueOut(Charter):
    id: int
    status: str = Field(description="scheduled, starting, running, paused, finished or cancelled")
    url: str
    organiser: str
    entrants: list[EntrantOut]
    pack_digest: str | None = Field(description="Of the organiser's own data pack.")
    next_starts: list[datetime]
    season: SeasonOut | None = Field(description="The latest.")
    champion: str | None = Field(description="Of the latest season.")


class PreviewOut(Schema):
    charter: Charter
    starts: list[datetime] = Field(description="The next five. Empty if it starts at once.")
    entrants: int
    most_matches: int = Field(description="In a season with these entrants.")


class StandingOut(Schema):
    division: int
    rank: int | None = Field(description="Null if it has left, or is still alive in a knockout.")
    bot: str
    version: int | None
    status: Participant.Status
    seed: int
    stage: int = Field(description="The last that it reached, which the figures are for.")
    group: int
    played: int = Field(description="Ties, as are wins, draws and losses.")
    wins: int
    draws: int
    losses: int
    points: float
    score: float = Field(description="The points of its single matches.")
    tie_breaks: dict[str, float]


class TieOut(Schema):
    id: int
    division: int
    stage: int
    group: int
    round: int
    key: str = Field(description="In a bracket: W, L, T or F, then the column and the row.")
    due_at: datetime
    entrants: list[str] = Field(description="One alone has a bye.")
    scores: list[float] | None = Field(description="Null until decided, as `ranks` is.")
    ranks: list[int] | None
    absent: list[str]
    matches: list[int]


class AuditOut(Schema):
    created_at: datetime
    user: str | None = Field(description="Null for what the league did by itself.")
    action: str
    text: str
    reason: str


def season_out(request: HttpRequest, season: Season) -> SeasonOut:
    return SeasonOut(
        number=season.number,
        status=Season.Status(season.status),
        url=site_address(request) + season.get_absolute_url(),
        closed_at=season.closed_at,
        starts_at=season.starts_at,
        finished_at=season.finished_at,
        champion=str(season.champion.bot) if season.champion else None,
        note=season.note,
    )


def entrant_out(entrant: Entrant) -> EntrantOut:
    return EntrantOut(bot=str(entrant.bot), status=Entrant.Status(entrant.status))


def league_out(request: HttpRequest, league: League) -> LeagueOut:
    latest = latest_season(league)
    season = season_out(request, latest) if latest else None
    return LeagueOut(
        **dict(league.charter),
        id=league.pk,
        status=league_status(league),
        url=site_address(request) + league.get_absolute_url(),
        organiser=league.organiser.username,
        entrants=[entrant_out(each) for each in league.entrants.select_related("bot__owner")],
        pack_digest=league.pack_id,
        next_starts=upcoming_starts(league),
        season=season,
        champion=season.champion if season else None,
    )


def tie_out(tables: Tables, tie: Tie) -> TieOut:
    return TieOut(
        id=tie.pk,
        division=tie.group.division,
        stage=tie.group.stage,
        group=tie.group.number,
        round=tie.round,
        key=tie.key,
        due_at=tie.due_at,
        entrants=[str(tables.participants[each].bot) for each in tie.entrants],
        scores=tie.scores if tie.is_decided else None,
        ranks=tie.ranks if tie.is_decided else None,
        absent=[str(tables.participants[each].bot) for each in tie.absent],
        matches=[fixture.match_id for fixture in tie.fixtures.all()],
    )
