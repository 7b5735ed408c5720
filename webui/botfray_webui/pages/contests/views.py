"""The pages of contests that members and visitors use. `organising.py` has the organisers'."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError
from botfray_arena.accounts.invitations import may_sign_up
from botfray_arena.accounts.teams import chosen_entries, chosen_entry, create_team, find_contest
from botfray_arena.bots.overview import forfeits_of
from botfray_arena.contests import members
from botfray_arena.contests.deadlines import contest_ladder
from botfray_arena.errors import NotAllowedError, NotFoundError
from botfray_arena.ladders.fitting import anchor_version
from botfray_arena.ladders.standings import standings
from botfray_arena.models import Account, Contest, Entry, League, Match, Member
from botfray_webui.pages.leagues.views import league_rows
from botfray_webui.requests import number_in, requested_page, signed_in, site_address

ANNOUNCEMENTS_SHOWN = 50


def render_tab(
    request: HttpRequest, contest: Contest, tab: str, status: int = 200, **context: Any
) -> HttpResponse:
    shared = {"contest": contest, "tab": tab, "is_organiser": contest.is_run_by(request.user)}
    return render(request, f"botfray/contests/{tab}.html", shared | context, status=status)


@require_safe
def contest_list(request: HttpRequest) -> HttpResponse:
    own = Contest.objects.involving(request.user)
    others = Contest.objects.visible_to(request.user).exclude(pk__in=own)
    page = requested_page(request, others.with_running_league())
    context = {
        "own": own.with_running_league().order_by("-pk"),
        "invitations": members.invitations_of(request.user),
        "page": page,
    }
    return render(request, "botfray/contests/list.html", context)


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    contest = find_contest(request.user, slug)
    place = members.member_of(request.user, contest)
    team = place.team if place and place.status == Member.Status.JOINED else None
    leagues = League.objects.filter(contest=contest).with_latest_season().order_by("pk")
    context: dict[str, Any] = {}
    if team:
        entries = Entry.objects.filter(bot__owner=team).select_related("version__bot__owner")
        if chosen := chosen_entry(team):
            forfeits = forfeits_of(request.user, [chosen.version_id])
            context |= {"chosen": chosen, "forfeits": next(iter(forfeits.values()), None)}
        drafts = signed_in(request).drafts.filter(contest=contest).defer("files", "binary_files")
        context["draft"] = drafts.order_by("saved_at").last()
        context["latest"] = entries.order_by("pk").last()
    return render_tab(
        request,
        contest,
        "overview",
        place=place,
        team=team,
        deadline=team.deadline if team else contest.closes_at,
        is_frozen=team.is_frozen if team else contest.is_closed,
        invitation=members.invitations_of(request.user).filter(contest=contest).first(),
        organisers=Account.objects.filter(contest=contest, kind="organisers").with_members().get(),
        announcements=contest.announcements.select_related("author").order_by("-pk")[
            :ANNOUNCEMENTS_SHOWN
        ],
        leagues=league_rows(leagues),
        disclosure=members.DISCLOSURE,
        site=site_address(request),
        **context,
    )


@require_safe
def ladder(request: HttpRequest, slug: str) -> HttpResponse:
    contest, epoch = find_contest(request.user, slug), number_in(request.GET, "epoch")
    try:
        shown = contest_ladder(request.user, contest, epoch)
    except NotAllowedError as error:
        return render_tab(request, contest, "ladder", hidden=str(error))
    latest = Match.objects.visible_to(request.user).filter(
        ladder=shown, status=Match.Status.FINISHED
    )
    return render_tab(
        request,
        contest,
        "ladder",
        ladder=shown,
        epochs=contest.ladders.order_by("epoch"),
        anchor=anchor_version(shown),
        rows=standings(shown),
        matches=latest.with_players().order_by("-pk")[:10],
    )


@require_safe
def team_list(request: HttpRequest, slug: str) -> HttpResponse:
    contest = find_contest(request.user, slug)
    chosen = chosen_entries(contest.teams)
    rows = [(team, chosen.get(team.pk)) for team in contest.teams.with_members().order_by("name")]
    joined = contest.members.filter(status=Member.Status.JOINED, team=None).select_related("user")
    return render_tab(request, contest, "teams", rows=rows, loners=joined)


@login_required
@require_POST
def take_part(request: HttpRequest, slug: str) -> HttpResponse:
    """Carries out a member's own buttons: join, leave, or make a team."""
    user, action = signed_in(request), request.POST.get("action")
    contest = find_contest(user, slug)
    try:
        if action == "join":
            messages.success(request, _welcome(members.join(user, contest)))
        elif action == "team":
            return redirect(create_team(user, request.POST.get("name", ""), contest))
        elif action == "leave":
            members.leave(user, contest)
            messages.success(request, f"You have left {contest}.")
            return redirect("contests")
        else:
            raise Http404
    except BotfrayError as error:
        messages.error(request, str(error))
    return redirect(contest)


def _welcome(member: Member) -> str:
    if member.status == Member.Status.REQUESTED:
        return f"You have asked to join {member.contest}. You are told when an organiser agrees."
    return f"You are a member of {member.contest}."


@login_not_required  # The link is a secret, and on a closed site it is how a student signs up.
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Shows what a link invites to, and lets its holder accept."""
    if request.method == "POST" and not request.user.is_authenticated:
        return redirect_to_login(request.path)
    try:
        link = members.resolve_link(request.user, code)
    except NotFoundError as error:
        return render(request, "botfray/contests/join.html", {"problem": error}, status=404)
    contest, place = link.contest, members.member_of(request.user, link.contest)
    if request.method == "POST":
        try:
            place = members.join(signed_in(request), contest, code)
            messages.success(request, _welcome(place))
        except BotfrayError as error:
            messages.error(request, str(error))
            return redirect(request.path)
        return redirect(contest if place.status == Member.Status.JOINED else request.path)
    is_in = place and place.status == Member.Status.JOINED and place.accepted_at
    if is_in and link.member in (None, place):
        return redirect(contest)
    context = {
        "contest": contest,
        "invited": link.member,
        "place": place,
        "code": code,
        "may_sign_up": may_sign_up(code),
        "shows_contest": request.user.is_authenticated or not settings.BOTFRAY_REQUIRE_LOGIN,
        "disclosure": members.DISCLOSURE,
    }
    return render(request, "botfray/contests/join.html", context)
