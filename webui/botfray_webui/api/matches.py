from datetime import datetime
from typing import Literal

from django.http import FileResponse, Http404, HttpRequest
from ninja import Field, Query, Router, Schema

from botfray.replays.writer import SUFFIX
from botfray_arena.files import open_replay
from botfray_arena.matches.privacy import require_journals
from botfray_arena.matches.search import MatchFilters, find_matches
from botfray_arena.models import Match
from botfray_webui.api.callers import ANYONE
from botfray_webui.api.lists import Listing, Paging
from botfray_webui.api.openapi import Inline, sends_file
from botfray_webui.requests import visible_match

router = Router(tags=["matches"])


class PlayerOut(Schema):
    name: str = Field(description="owner/name@number")
    bot: str
    version: int
    remote: bool = Field(description="It runs on its owner's machine.")
    side: int
    score: int | None
    seconds: float = Field(description="The time charged.")
    elo_change: float | None


class FaultOut(Schema):
    seat: int
    kind: str
    detail: str


class MatchOut(Schema):
    id: int
    game: str
    variant: str
    kind: Match.Kind
    status: Inline[Match.Status]
    players: list[PlayerOut] = Field(description="By seat.")
    ranks: list[int] | None = Field(description="By seat; the best is 1. Null until finished.")
    reason: str
    decisions: int
    faults: list[FaultOut]
    rated: bool
    void: bool
    seed: str | None = Field(description="Secret until the match is over.")
    created_at: datetime
    finished_at: datetime | None


class MatchQuery(MatchFilters, Paging):
    pass


class MarkOut(Schema):
    place: str = Field(description="The square's name on the board.")
    label: str
    colour: str = Field(description="A colour's name, #rrggbb, or empty.")


class JournalOut(Schema):
    seat: int
    log: str
    log_by_step: list[tuple[int, str]] = Field(description="The same log, as [step, text].")
    notes: list[tuple[int, str]] = Field(description="[step, text]")
    marks: list[tuple[int, list[MarkOut]]] = Field(description="[step, marks]")


def match_out(match: Match) -> MatchOut:
    seats = match.seats.all()
    return MatchOut(
        id=match.pk,
        game=match.game,
        variant=match.variant,
        kind=Match.Kind(match.kind),
        status=Match.Status(match.status),
        players=[
            PlayerOut(
                name=str(seat.version),
                bot=str(seat.version.bot),
                version=seat.version.number,
                remote=seat.version.is_remote,
                side=seat.side,
                score=seat.score,
                seconds=seat.charged,
                elo_change=None if match.is_void else seat.elo_change,
            )
            for seat in seats
        ],
        ranks=[seat.rank or 0 for seat in seats] if match.is_finished else None,
        reason=match.reason,
        decisions=match.decisions,
        faults=[
            FaultOut(seat=seat.number, kind=seat.fault, detail=seat.fault_detail)
            for seat in seats
            if seat.fault
        ],
        rated=match.ladder_id is not None and not match.is_void,
        void=match.is_void,
        seed=match.seed if match.is_finished else None,
        created_at=match.created_at,
        finished_at=match.finished_at,
    )


def _with_file(request: HttpRequest, match_id: int, kind: Literal["replay", "log"]) -> Match:
    match = visible_match(request, match_id)
    if not (match.has_replay if kind == "replay" else match.has_logs):
        why = "is no longer kept" if match.is_finished else f"does not exist: it is {match.status}"
        raise Http404(f"The {kind} of match {match_id} {why}.")
    return match


@router.get("matches", response=Listing[MatchOut])
def list_matches(request: HttpRequest, query: Query[MatchQuery]) -> object:
    """Lists the matches that pass every filter, newest first."""
    page = find_matches(request.user, query, query.cursor, query.limit)
    return {"items": [match_out(match) for match in page.items], "next": page.next}


@router.get("matches/{int:match_id}", response=MatchOut, auth=ANYONE)
def get_match(request: HttpRequest, match_id: int) -> MatchOut:
    return match_out(visible_match(request, match_id))


@router.get(
    "matches/{int:match_id}/replay",
    auth=ANYONE,
    url_name="replay",
    openapi_extra=sends_file("application/octet-stream"),
)
def get_replay(request: HttpRequest, match_id: int) -> FileResponse:
    """Sends the replay file, whose format replay.proto describes."""
    replay = open_replay(_with_file(request, match_id, "replay"))
    return FileResponse(replay, as_attachment=True, filename=f"match-{match_id}{SUFFIX}")


@router.get("matches/{int:match_id}/logs", response=Listing[JournalOut], auth=ANYONE)
def get_logs(request: HttpRequest, match_id: int) -> object:
    """Lists what your own bots printed, noted and marked in this match."""
    journals = require_journals(request.user, _with_file(request, match_id, "log"))
    return {
        "items": [
            {
                "seat": seat,
                "log": journal.text,
                "log_by_step": journal.log,
                "notes": journal.notes,
                "marks": journal.marks,
            }
            for seat, journal in journals.items()
        ]
    }
