"""The API of contests: the shapes of its answers, and then its routes."""

from datetime import datetime
from functools import partial
from typing import Any, Literal

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.urls import reverse
from ninja import Body, Field, File, Query, Router, Schema, Status, UploadedFile

from botfray.documents import MAX_DOCUMENT_BYTES
from botfray_arena.accounts.teams import find_contest
from botfray_arena.contests import (
    announcements,
    deadlines,
    editing,
    grades,
    members,
    rosters,
    similarity,
)
from botfray_arena.contests.editing import ContestConfig, ContestRequest
from botfray_arena.contests.roster_files import read_roster
from botfray_arena.contests.sources import sources_zip
from botfray_arena.contests.spreadsheets import Cell, as_csv, as_xlsx
from botfray_arena.ladders.standings import standings
from botfray_arena.models import Account, Announcement, Contest, Member, SimilarityReport
from botfray_arena.paging import page_of
from botfray_webui.api.attachments import as_download, streamed_download
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.ladders import LadderRow, ladder_row
from botfray_webui.api.lists import Listing, Paging, listing, slice_of
from botfray_webui.api.openapi import Inline, sends_file, takes_json
from botfray_webui.api.teams import Done, TeamDetailsOut, TeamOut, team_details, team_out
from botfray_webui.requests import signed_in, site_address

router = Router(tags=["contests"])

Values = Body[dict[str, Any]]
_CSV = "text/csv"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ContestSummary(Schema):
    slug: str
    name: str
    game: str
    variant: str
    visibility: str
    closes_at: datetime | None


class ContestOut(ContestConfig):
    url: str
    organisers: list[str]
    pack_digest: str | None = Field(description="The hash of the organisers' own data pack.")
    ladder_hidden: bool
    my_status: Inline[Member.Status] | None
    my_team: str | None = Field(description="The `owner` of the bots that you submit here.")
    link: str | None = Field(description="For organisers: the link to share, if there is one.")


class ChangedContestOut(ContestOut):
    notes: list[str] = Field(description="What the change came to, in words.")


class MemberOut(Schema):
    id: int
    status: Inline[Member.Status]
    email: str = Field(description="From the roster, as `name` and `student_id` are.")
    name: str
    student_id: str
    username: str | None = Field(description="Null until they have accepted.")
    team: str | None = Field(description="Its name, as it was typed.")
    link: str | None = Field(description="Their invitation, until they have accepted it.")


class RosterRowOut(Schema):
    row: int
    action: str = Field(description="enrol, invite, update, keep or skip")
    email: str
    username: str
    name: str
    team: str
    student_id: str
    changes: list[str]


class RosterOut(Schema):
    dry_run: bool
    counts: dict[str, int] = Field(description="By action.")
    rows: list[RosterRowOut]
    notes: list[str]


class JoinIn(Schema):
    code: str = Field(default="", max_length=100, description="The last part of a link to join.")


class TeamNameIn(Schema):
    team: str = Field(max_length=200, description="It is made if need be. Empty for none.")


class ExtensionIn(Schema):
    team: str = Field(max_length=254, description="Or a member's user name, address or id.")
    until: deadlines.Deadline | None = Field(description="Null takes the extension back.")


class AnnouncementIn(Schema):
    text: str = Field(description="In Markdown.")


class AnnouncementOut(AnnouncementIn):
    id: int
    author: str
    created_at: datetime


def _contest_out(request: HttpRequest, contest: Contest) -> dict[str, Any]:
    site, place = site_address(request), members.member_of(request.user, contest)
    own = Account.objects.of(request.user).filter(contest=contest).first()
    has_link = contest.joining != Contest.Joining.ROSTER and contest.is_run_by(request.user)
    return editing.current_settings(contest) | {
        "url": site + contest.get_absolute_url(),
        "organisers": list(contest.organisers.memberships.values_list("user__username", flat=True)),
        "pack_digest": contest.pack_id,
        "ladder_hidden": contest.is_ladder_hidden,
        "my_status": place and place.status,
        "my_team": own and own.name,
        "link": site + contest.join_path if has_link else None,
    }


def _member_out(request: HttpRequest, member: Member) -> MemberOut:
    is_invited = member.status == Member.Status.INVITED
    return MemberOut(
        id=member.pk,
        status=Member.Status(member.status),
        email=member.email,
        name=member.name,
        student_id=member.student_id,
        username=member.user.username if member.user else None,
        team=member.team.title if member.team else None,
        link=site_address(request) + member.join_path if is_invited else None,
    )


def _announcement_out(posted: Announcement) -> dict[str, Any]:
    return vars(posted) | {"author": posted.author.username}


def _spreadsheet(rows: list[list[Cell]], name: str) -> HttpResponse:
    if name.endswith(".xlsx"):
        return as_download(HttpResponse(as_xlsx(rows), _XLSX), name)
    return as_download(HttpResponse(as_csv(rows), f"{_CSV}; charset=utf-8"), name)


@router.get("contests", response=Listing[ContestSummary], auth=ANYONE)
def list_contests(request: HttpRequest, paging: Query[Paging]) -> object:
    """Lists the public contests, and your private ones, newest first."""
    return page_of(Contest.objects.visible_to(request.user), paging.cursor, paging.limit)


@router.post(
    "contests",
    response={201: ContestOut},
    auth=TOKEN,
    openapi_extra=takes_json(
        ContestRequest,
        {"slug": "algo-27", "name": "Algorithms", "game": "tactigonium", "variant": "classic"},
    ),
)
def create_contest(request: HttpRequest, payload: Values) -> object:
    """Creates a contest. It is private unless you say otherwise."""
    return Status(201, _contest_out(request, editing.create_contest(signed_in(request), payload)))


@router.get("contests/{slug}", response=ContestOut, auth=ANYONE)
def get_contest(request: HttpRequest, slug: str) -> object:
    return _contest_out(request, find_contest(request.user, slug))


@router.patch("contests/{slug}", response=ChangedContestOut, auth=TOKEN)
def edit_contest(request: HttpRequest, slug: str, payload: Values) -> object:
    """Changes the settings that are given."""
    contest = find_contest(request.user, slug)
    notes = editing.edit_contest(signed_in(request), contest, payload)
    return _contest_out(request, contest) | {"notes": notes}


@router.delete("contests/{slug}", response={204: None}, auth=TOKEN)
def delete_contest(request: HttpRequest, slug: str) -> object:
    """Deletes a contest to which nothing has been uploaded."""
    editing.delete_contest(signed_in(request), find_contest(request.user, slug))
    return Status(204, None)


@router.get("contests/{slug}/ladder", response=Listing[LadderRow], auth=ANYONE)
def get_contest_ladder(
    request: HttpRequest, slug: str, paging: Query[Paging], epoch: int | None = None
) -> object:
    """Lists the contest's bots, strongest first. While it is hidden, only organisers get it."""
    ladder = deadlines.contest_ladder(request.user, find_contest(request.user, slug), epoch)
    return slice_of([ladder_row(row) for row in standings(ladder)], paging)


@router.get(
    "contests/{slug}/pack",
    auth=ANYONE,
    url_name="contest-pack",
    openapi_extra=sends_file("application/json"),
)
def get_contest_pack(request: HttpRequest, slug: str) -> HttpResponse:
    """Returns the organisers' own data pack, as the bots get it."""
    if (pack := find_contest(request.user, slug).pack) is None:
        raise Http404("This contest uses the game's own data.")
    return HttpResponse(pack.json, "application/json")


@router.get("contests/{slug}/teams", response=Listing[TeamOut], auth=ANYONE)
def list_contest_teams(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    found = find_contest(request.user, slug).teams.with_members()
    return listing(found, paging, partial(team_out, request))


@router.post("contests/{slug}/join", response=MemberOut, auth=TOKEN)
def join(request: HttpRequest, slug: str, payload: Body[JoinIn] = JoinIn()) -> MemberOut:
    """Accepts the rules, and joins or asks to. Organisers can read what you enter there."""
    user = signed_in(request)
    if not payload.code:
        return _member_out(request, members.join(user, find_contest(user, slug)))
    contest = members.resolve_link(user, payload.code).contest
    if contest.slug != slug.lower():
        raise Http404("That link is for another contest.")
    return _member_out(request, members.join(user, contest, payload.code))


@router.post("contests/{slug}/leave", response={204: None}, auth=TOKEN)
def leave_contest(request: HttpRequest, slug: str) -> object:
    members.leave(signed_in(request), find_contest(request.user, slug))
    return Status(204, None)


@router.get("contests/{slug}/members", response=Listing[MemberOut], auth=ANYONE)
def list_members(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """Lists everyone who has joined, asked or been invited. For organisers."""
    everyone = members.list_members(request.user, find_contest(request.user, slug))
    return listing(everyone, paging, partial(_member_out, request))


@router.put("contests/{slug}/members/{int:member_id}/team", response=Done, auth=TOKEN)
def set_team(request: HttpRequest, slug: str, member_id: int, payload: TeamNameIn) -> Done:
    contest = find_contest(request.user, slug)
    return Done(notes=[members.set_team(signed_in(request), contest, member_id, payload.team)])


@router.post("contests/{slug}/members/{int:member_id}/{action}", response=Done, auth=TOKEN)
def act_on_contestant(request: HttpRequest, slug: str, member_id: int, action: str) -> Done:
    """`action` is approve, remove, or invite, which gives them a new link."""
    contest = find_contest(request.user, slug)
    if action not in members.MEMBER_ACTIONS:
        raise Http404(f"The actions are: {', '.join(members.MEMBER_ACTIONS)}.")
    return Done(notes=[members.MEMBER_ACTIONS[action](signed_in(request), contest, member_id)])


@router.post("contests/{slug}/roster", response=RosterOut, auth=TOKEN)
def import_roster(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    dry_run: bool = False,
    send: bool = True,
) -> object:
    """Imports a CSV or xlsx file of people.

    It has a column `email` or `username`, and perhaps `name`, `team` and `id`. Staff enrol existing
    users at once. Everyone else is invited, by mail unless `send` is false.
    """
    user, contest = signed_in(request), find_contest(request.user, slug)
    contest.require_organiser(user)
    rows = read_roster(file.read(MAX_DOCUMENT_BYTES + 1))
    # A preview must not become an import because its flag was sent with the file.
    dry_run = dry_run or request.POST.get("dry_run", "").lower() in ("1", "true", "yes", "on")
    if dry_run:
        plan = rosters.plan_roster(user, contest, rows)
    else:
        plan = rosters.import_roster(user, contest, rows, send=send)
    listed = [
        vars(step.row) | {"row": step.row.line, "action": step.action, "changes": step.changes}
        for step in plan.steps
    ]
    return {"dry_run": dry_run, "counts": plan.counts, "rows": listed, "notes": plan.notes}


@router.get(
    "contests/{slug}/invitations.{kind}",
    auth=ANYONE,
    url_name="contest-invitations",
    openapi_extra=sends_file(_CSV, _XLSX),
)
def export_invitations(
    request: HttpRequest, slug: str, kind: Literal["csv", "xlsx"]
) -> HttpResponse:
    """Downloads the link of everyone who has yet to accept. For organisers."""
    contest = find_contest(request.user, slug)
    waiting = members.list_members(request.user, contest).filter(status=Member.Status.INVITED)
    rows: list[list[Cell]] = [["id", "name", "email", "username", "team", "link"]]
    for each in (_member_out(request, member) for member in waiting):
        rows.append([each.student_id, each.name, each.email, each.username, each.team, each.link])
    return _spreadsheet(rows, f"{contest.slug}-invitations.{kind}")


@router.post("contests/{slug}/extensions", response=TeamDetailsOut, auth=TOKEN)
def extend_deadline(request: HttpRequest, slug: str, payload: ExtensionIn) -> TeamDetailsOut:
    """Lets one team upload until a later time. It is then graded alone."""
    user, contest = signed_in(request), find_contest(request.user, slug)
    return team_details(
        request, deadlines.extend_deadline(user, contest, payload.team, payload.until)
    )


@router.get(
    "contests/{slug}/grades.{kind}",
    auth=ANYONE,
    url_name="contest-grades",
    openapi_extra=sends_file(_CSV, _XLSX),
)
def export_grades(
    request: HttpRequest, slug: str, kind: Literal["csv", "xlsx"], league: int | None = None
) -> HttpResponse:
    """Downloads a row for each student, with their marks in a gauntlet. For organisers."""
    contest = find_contest(request.user, slug)
    book = grades.gradebook(request.user, contest, league)
    return _spreadsheet(book.rows(), f"{contest.slug}-grades.{kind}")


@router.get(
    "contests/{slug}/sources.zip",
    auth=ANYONE,
    url_name="contest-sources",
    openapi_extra=sends_file("application/zip"),
)
def export_sources(
    request: HttpRequest, slug: str, league: int | None = None
) -> StreamingHttpResponse:
    """Downloads each team's frozen version, or for now its chosen one. For organisers."""
    contest = find_contest(request.user, slug)
    blocks = sources_zip(grades.gradebook(request.user, contest, league))
    return streamed_download(blocks, "application/zip", f"{contest.slug}-sources.zip")


@router.get("contests/{slug}/announcements", response=Listing[AnnouncementOut], auth=ANYONE)
def list_announcements(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    posted = find_contest(request.user, slug).announcements.select_related("author")
    return listing(posted, paging, _announcement_out)


@router.post("contests/{slug}/announcements", response={201: AnnouncementOut}, auth=TOKEN)
def announce(request: HttpRequest, slug: str, payload: AnnouncementIn) -> object:
    posted = announcements.announce(
        signed_in(request), find_contest(request.user, slug), payload.text
    )
    return Status(201, _announcement_out(posted))


class SimilarityOut(Schema):
    status: Inline[SimilarityReport.Status]
    requested_at: datetime
    finished_at: datetime | None
    teams: int = Field(description="How many teams' versions it is for.")
    outdated: bool = Field(description="Whether it has ended, and versions have changed since.")
    notes: list[str] = Field(description="What was left out, or why it failed.")


class SimilarSideOut(Schema):
    team: str = Field(description="Its name, as it was typed.")
    version: str
    uploaded_at: datetime
    share: float = Field(description="How much of its own code matches, from 0 to 1.")
    lines: int = Field(description="How many of its lines match.")
    source_gone: bool


class SimilarPairOut(Schema):
    rank: int
    sides: list[SimilarSideOut]
    url: str = Field(description="The page that shows the matching code.")


def _findings(request: HttpRequest, contest: Contest) -> similarity.Findings:
    if (findings := similarity.read_report(request.user, contest)) is None:
        raise Http404("Nobody has asked to compare this contest's code yet.")
    return findings


def _similarity_out(findings: similarity.Findings) -> dict[str, Any]:
    return vars(findings.report) | {
        "teams": len(findings.report.versions),
        "outdated": findings.is_outdated,
        "notes": [str(note) for note in findings.notes],
    }


def _similar_pair_out(site: str, contest: Contest, pair: similarity.Pair) -> SimilarPairOut:
    sides = [
        SimilarSideOut(
            team=side.version.bot.owner.title,
            version=str(side.version),
            uploaded_at=side.version.created_at,
            share=side.share,
            lines=side.lines,
            source_gone=side.is_gone,
        )
        for side in pair.sides
    ]
    path = reverse("contest-pair", args=[contest.slug, *(side.version.pk for side in pair.sides)])
    return SimilarPairOut(rank=pair.rank, sides=sides, url=site + path)


@router.post("contests/{slug}/similarity", response={202: SimilarityOut}, auth=TOKEN)
def ask_for_similarity(request: HttpRequest, slug: str) -> object:
    """Queues a comparison of the teams' source, which replaces the last. For organisers."""
    contest = find_contest(request.user, slug)
    similarity.ask_for_report(signed_in(request), contest)
    return Status(202, _similarity_out(_findings(request, contest)))


@router.get("contests/{slug}/similarity", response=SimilarityOut, auth=ANYONE)
def get_similarity(request: HttpRequest, slug: str) -> object:
    """Says how far the latest comparison is, and what it left out. For organisers."""
    return _similarity_out(_findings(request, find_contest(request.user, slug)))


@router.get("contests/{slug}/similarity/pairs", response=Listing[SimilarPairOut], auth=ANYONE)
def list_similar_pairs(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """Lists the pairs of teams whose code is most alike, once it has finished. For organisers."""
    contest, site = find_contest(request.user, slug), site_address(request)
    pairs = _findings(request, contest).pairs
    return slice_of([_similar_pair_out(site, contest, pair) for pair in pairs], paging)
