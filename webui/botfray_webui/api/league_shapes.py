"""Leagues as the API shows them."""

from collections.abc import Collection
from datetime import datetime

from django.http import HttpRequest
from ninja import Field, Schema

from botfray_arena.formats.charter import Charter
from botfray_arena.leagues.listing import latest_season, league_status
from botfray_arena.leagues.starts import upcoming_starts
from botfray_arena.leagues.tables import Tables
from botfray_arena.models import Entrant, League, Participant, Season, Tie
from botfray_webui.pages.requests import site_address


class EntrantOut(Schema):
    bot: str
    status: Entrant.Status


class EntryOut(EntrantOut):
    note: str = Field(description="Which season it plays first, or why it plays none.")


class SeasonOut(Schema):
    number: int
    status: Season.Status
    url: str
    closed_at: datetime = Field(description="When entry closed, and versions froze.")
    starts_at: datetime
    finished_at: datetime | None
    champion: str | None = Field(description="owner/name")
    note: str
    rules: Charter = Field(description="As they were when entry closed.")
    pack_digest: str | None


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


class ChangedLeagueOut(LeagueOut):
    notes: list[str] = Field(description="What the change came to, in words.")


class CorrectionOut(Schema):
    notes: list[str] = Field(description="What it would come to, in words.")
    undone: list[int] = Field(description="The other matches that would no longer count.")


class PreviewOut(Schema):
    charter: Charter
    starts: list[datetime] = Field(description="The next five. Empty if it starts at once.")
    entrants: int
    most_entrants: int = Field(description="With open entry, when it is full.")
    most_matches: int = Field(description="In a season with `most_entrants`.")
    notes: list[str]


class StandingOut(Schema):
    division: int
    rank: int | None = Field(description="Null if it has left, or is still alive in a knockout.")
    bot: str
    version: int | None
    status: Participant.Status
    seed: int
    stage: int = Field(description="Which the figures are for: by default the last it reached.")
    group: int
    played: int = Field(description="Ties, as are wins, draws and losses.")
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
    entrants: list[str] = Field(description="One alone has a bye.")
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
        rules=season.charter,
        pack_digest=season.pack_id,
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
    table = tables.table_of(tie)
    result = table.counted(tie).result

    def names(among: Collection[int]) -> list[str]:
        return [str(tables.participants[each].bot) for each in tie.entrants if each in among]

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
