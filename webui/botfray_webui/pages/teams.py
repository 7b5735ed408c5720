"""The pages of teams."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from botfray.errors import BotfrayError
from botfray_arena.accounts import teams
from botfray_arena.bots.overview import overview_of_bots
from botfray_arena.errors import NotFoundError
from botfray_arena.models import Account
from botfray_webui.requests import signed_in


class TeamForm(forms.Form):
    name = forms.CharField(label="A new team's name", max_length=teams.MAX_TITLE_LENGTH)


@login_required
def team_list(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), TeamForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect(teams.create_team(user, form.cleaned_data["name"]))
        except BotfrayError as error:
            form.add_error("name", str(error))
    context = {
        "form": form,
        "teams": Account.objects.of(user).filter(user=None).with_members().order_by("-pk"),
        "invitations": user.team_invitations.select_related("team__contest"),
    }
    return render(request, "botfray/teams.html", context, status=400 if form.errors else 200)


@require_safe
def team(request: HttpRequest, name: str) -> HttpResponse:
    shown = teams.find_team(request.user, name)
    memberships = list(shown.memberships.select_related("user"))
    own = next((each for each in memberships if each.user == request.user), None)
    invitations = list(shown.invitations.select_related("user"))
    is_open = shown.is_open_to(request.user)
    alone = Account.objects.visible_to(request.user).filter(pk=shown.pk)
    context = {
        "team": shown,
        "memberships": memberships,
        "own": own,
        "is_open": is_open,
        "invitations": invitations if is_open else [],
        "is_invited": any(each.user == request.user for each in invitations),
        "locked": teams.why_locked(shown),
        "awaited": shown.contest_members.filter(status="invited").count(),
        "most": teams.most_members(shown),
        "bots": overview_of_bots(request.user, alone),
    }
    return render(request, "botfray/team.html", context)


@login_required
@require_POST
def act(request: HttpRequest, name: str) -> HttpResponse:
    """Carries out the action of any button on a team's page."""
    user, action = signed_in(request), request.POST.get("action", "")
    shown = teams.find_team(user, name)
    try:
        if action == "accept":
            done = teams.accept_invitation(user, shown)
        elif action == "leave":
            done = teams.leave_team(user, shown)
        elif action in teams.MEMBER_ACTIONS:
            done = teams.MEMBER_ACTIONS[action](user, shown, request.POST.get("user", ""))
        else:
            raise Http404
        messages.success(request, done)
    except BotfrayError as error:
        messages.error(request, str(error))
    try:
        return redirect(teams.find_team(user, name))
    except NotFoundError:  # It has gone, or is no longer theirs to see.
        return redirect("teams")
