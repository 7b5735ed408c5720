"""The API of teams. A contest's organisers are a team too, named `slug.organisers`."""

from datetime import datetime
from functools import partial

from django.http import Http404, HttpRequest
from ninja import Field, Query, Router, Schema, Status

from botfray_arena.accounts import teams
from botfray_arena.models import Account
from botfray_webui.api.callers import ANYONE, TOKEN
from botfray_webui.api.lists import Listing, Paging, listing
from botfray_webui.requests import signed_in, site_address

router = Router(tags=["teams"])


class TeamIn(Schema):
    name: str = Field(max_length=200)
    contest: str = Field("", max_length=100, description="The slug of a contest that you joined.")


class TeamOut(Schema):
    name: str = Field(description="The `owner` in owner/name.")
    title: str
    url: str
    contest: str | None
    captain: str | None
    members: list[str]


class TeamDetailsOut(TeamOut):
    invited: list[str] = Field(description="For its members.")
    deadline: datetime | None = Field(description="For its members: with any extension.")


class UserIn(Schema):
    user: str = Field(max_length=100)


class Done(Schema):
    notes: list[str] = Field(description="What it came to, in words.")


def team_out(request: HttpRequest, team: Account) -> TeamOut:
    memberships = team.memberships.all()
    return TeamOut(
        name=team.name,
        title=team.title,
        url=site_address(request) + team.get_absolute_url(),
        contest=team.contest.slug if team.contest else None,
        captain=next((each.user.username for each in memberships if each.is_captain), None),
        members=[each.user.username for each in memberships],
    )


def team_details(request: HttpRequest, team: Account) -> TeamDetailsOut:
    is_open = team.is_open_to(request.user)
    invited = team.invitations.values_list("user__username", flat=True) if is_open else []
    deadline = team.deadline if is_open else None
    return TeamDetailsOut(**dict(team_out(request, team)), invited=list(invited), deadline=deadline)


@router.get("teams", response=Listing[TeamOut], auth=TOKEN)
def list_teams(request: HttpRequest, paging: Query[Paging]) -> object:
    """Lists your teams."""
    own = Account.objects.of(request.user).filter(user=None).with_members()
    return listing(own, paging, partial(team_out, request))


@router.post("teams", response={201: TeamDetailsOut}, auth=TOKEN)
def create_team(request: HttpRequest, payload: TeamIn) -> object:
    contest = teams.find_contest(request.user, payload.contest) if payload.contest else None
    team = teams.create_team(signed_in(request), payload.name, contest)
    return Status(201, team_details(request, team))


@router.get("teams/{name}", response=TeamDetailsOut, auth=ANYONE)
def get_team(request: HttpRequest, name: str) -> TeamDetailsOut:
    return team_details(request, teams.find_team(request.user, name))


@router.post("teams/{name}/accept", response=Done, auth=TOKEN)
def accept(request: HttpRequest, name: str) -> Done:
    """Accepts an invitation. In a contest, you leave the team that you were in."""
    user = signed_in(request)
    return Done(notes=[teams.accept_invitation(user, teams.find_team(user, name))])


@router.post("teams/{name}/leave", response=Done, auth=TOKEN)
def leave_team(request: HttpRequest, name: str) -> Done:
    user = signed_in(request)
    return Done(notes=[teams.leave_team(user, teams.find_team(user, name))])


@router.post("teams/{name}/{action}", response=Done, auth=TOKEN)
def act_on_member(request: HttpRequest, name: str, action: str, payload: UserIn) -> Done:
    """`action` is invite, uninvite (which also declines your own), remove or hand-over."""
    user = signed_in(request)
    if action not in teams.MEMBER_ACTIONS:
        raise Http404(f"The actions are: accept, leave, {', '.join(teams.MEMBER_ACTIONS)}.")
    return Done(
        notes=[teams.MEMBER_ACTIONS[action](user, teams.find_team(user, name), payload.user)]
    )
