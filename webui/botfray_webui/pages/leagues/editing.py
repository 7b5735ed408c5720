"""The pages and buttons that change a league."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from botfray.documents import validate
from botfray.errors import BotfrayError
from botfray_arena.formats.schedules import Schedule
from botfray_arena.leagues import actions, founding
from botfray_arena.leagues.entrants import enter_bot
from botfray_arena.models import League
from botfray_webui.pages.leagues.forms import LeagueForm
from botfray_webui.pages.requests import signed_in


@login_required
def edit(request: HttpRequest, league_id: int | None = None) -> HttpResponse:
    user = signed_in(request)
    league = None if league_id is None else get_object_or_404(League, pk=league_id)
    if league and not league.is_run_by(user):
        raise PermissionDenied("Only its organiser can change a league.")
    sent = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = LeagueForm(*sent, league=league, is_staff=user.is_staff)
    context: dict[str, Any] = {"form": form, "league": league}
    if "preview" in request.POST:
        context |= _preview(request, form, league)
        page = "_preview" if request.headers.get("HX-Request") else "edit"
        return render(request, f"botfray/leagues/{page}.html", context)
    if form.is_valid():
        try:
            if league is None:
                return redirect(founding.create_league(user, form.values()))
            founding.edit_league(user, league, form.values())
            messages.success(request, "Saved. It applies to the seasons to come.")
            return redirect(league)
        except BotfrayError as error:
            form.add_error(None, str(error))
    return render(request, "botfray/leagues/edit.html", context, status=400 if form.errors else 200)


def _preview(request: HttpRequest, form: LeagueForm, league: League | None) -> dict[str, Any]:
    """The starts are shown as soon as the schedule makes sense, whatever else is missing."""
    is_complete, found = form.is_valid(), dict[str, Any]()
    try:
        schedule = found["schedule"] = validate(Schedule, form.schedule(), "Schedule")
        found["starts"] = schedule.starts(timezone.now(), founding.STARTS_SHOWN)
        if is_complete:
            preview = founding.preview_league(signed_in(request), form.values(), league)
            found |= {"preview": preview, "starts": preview.starts}
    except BotfrayError as error:
        found["problem"] = error
    return found


@login_required
@require_POST
def act(request: HttpRequest, league_id: int) -> HttpResponse:
    league, user = get_object_or_404(League, pk=league_id), signed_in(request)
    action, bot, reason = (request.POST.get(key, "") for key in ("action", "bot", "reason"))
    try:
        if action in actions.ON_A_LEAGUE:
            actions.ON_A_LEAGUE[action](user, league, reason)
        elif action == "enter":
            entrant = enter_bot(user, league, bot)
            messages.success(request, f"{entrant.bot} is {entrant.status}.")
        elif action == "withdraw":
            actions.withdraw_entrant(user, league, bot, reason)
            messages.success(request, f"{bot} is withdrawn.")
        elif action == "disqualify":
            actions.disqualify_entrant(user, league, bot, reason)
            messages.success(request, f"{bot} is disqualified.")
        elif action == "void" and (match := request.POST.get("match", "")[:18]).isdecimal():
            actions.void_match(user, league, int(match), reason)
            messages.success(request, f"Match {match} is void, and will be played again.")
        else:
            raise Http404
    except BotfrayError as error:
        messages.error(request, str(error))
    if action in ("enter", "withdraw", "disqualify"):
        return redirect("league-entrants", league.pk)
    return redirect(league)
